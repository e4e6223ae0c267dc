package dev.pgleap.format.plain.entries;

import dev.pgleap.api.Section;
import dev.pgleap.sql.Encoding;
import dev.pgleap.sql.Tokens;
import dev.pgleap.toc.DataLocation;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.TocEntry;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/** The entries of one database of a script, or of a cluster's roles and tablespaces. */
public final class DatabaseEntries {
  /** What a restore has to know of the script's other statements. */
  public enum Trait {
    DROPS,
    DROPS_IF_EXISTS,
    CONNECTS,
    TRANSACTION,
    /** A statement that someone added sets something for the rest of its connection. */
    SESSION_STATE
  }

  private final IntSupplier ids;
  private final List<Draft> drafts = new ArrayList<>();
  private final List<Draft> drops = new ArrayList<>();
  private final Set<ObjectRef.Key> tablesWithData = new HashSet<>();
  private final List<Integer> barriers = new ArrayList<>();
  private @Nullable List<TocEntry> finished;
  private Section reached = Section.PRE_DATA;
  private boolean barrierDue;

  /** Whether keys or triggers may be in place while rows are loaded. */
  private boolean rowsMayInteract;

  private boolean lastTableUndefined;

  final Set<Trait> traits = EnumSet.noneOf(Trait.class);
  References references = new References();
  final ScriptSettings settings = new ScriptSettings();
  @Nullable String name;
  @Nullable String serverVersion;
  @Nullable String dumpVersion;
  Encoding encoding;
  boolean standardStrings = true;

  /** The entry that the next statement may continue. */
  @Nullable Draft current;

  /** Whether any entry so far lies inside the database. */
  boolean hasContents;

  DatabaseEntries(IntSupplier ids, Encoding encoding) {
    this.ids = ids;
    this.encoding = encoding;
  }

  /** Raw; null if the script does not say, and for a cluster's roles. */
  public @Nullable String name() {
    return name;
  }

  public @Nullable String serverVersion() {
    return serverVersion;
  }

  public @Nullable String dumpVersion() {
    return dumpVersion;
  }

  public boolean has(Trait trait) {
    return traits.contains(trait);
  }

  /** The three entries that say how to read the others. */
  public List<TocEntry> settingEntries() {
    List<Draft> entries = new ArrayList<>();
    entries.add(setting(1, "ENCODING", "SET client_encoding = '" + encoding.name() + "';"));
    String on = standardStrings ? "'on';" : "'off';";
    entries.add(setting(2, "STDSTRINGS", "SET standard_conforming_strings = " + on));
    if (settings.searchedSchema == null) {
      String path = Objects.requireNonNullElse(settings.searchPath, "RESET search_path;");
      entries.add(setting(3, "SEARCHPATH", path.strip()));
    }
    return entries.stream().map(Draft::toEntry).toList();
  }

  /** The entries so far, in the file's order. */
  public List<TocEntry> entries() {
    return finished != null ? finished : drafts.stream().map(Draft::toEntry).toList();
  }

  /** Once the script has ended: its drops of what it does not create. */
  public List<TocEntry> otherDrops() {
    return drops.stream().map(Draft::toEntry).toList();
  }

  /** The IDs of the entries that must wait for all before them, ascending. */
  public List<Integer> barriers() {
    return List.copyOf(barriers);
  }

  /** Turns the drafts into entries, and frees all else, which takes more heap than they do. */
  void finish() {
    drops.removeIf(drop -> references.find(drop.subject) != null);
    references = new References();
    tablesWithData.clear();
    finished = entries();
    drafts.clear();
    current = null;
  }

  boolean isEmpty() {
    return drafts.isEmpty();
  }

  /** Takes a DROP, which only {@code --clean} runs. */
  void addDrop(Draft drop, Tokens sql) {
    drop.id = ids.getAsInt();
    drop.drop = sql.sql() + '\n';
    drop.append("-- a DROP, which only --clean runs");
    drops.add(drop);
    if (drop.subject != null && sql.follows(sql.size(), "cascade", ";")) {
      references.cascading.add(drop.subject.key());
    }
  }

  /** Takes a new entry with its first statement, which is its definition unless it has data. */
  void add(Draft draft, Tokens sql) {
    draft.id = ids.getAsInt();
    redefine(draft);
    references.link(draft);
    if (draft.location instanceof DataLocation.None) {
      extend(draft, sql);
    }
    references.register(draft, sql);
    applySettings(draft);
    order(draft, sql);
    if (draft.barrier) {
      barriers.add(draft.id);
    }
    if (draft.kind == EntryKind.SEQUENCE_OWNED_BY && draft.whole != null) {
      ownSequence(draft.whole, draft.dependencies);
    }
    hasContents |= draft.kind != EntryKind.DATABASE && draft.kind != EntryKind.DATABASE_PROPERTIES;
    if (current != null) {
      current.complete();
    }
    drafts.add(draft);
    current = draft;
  }

  void extend(Draft draft, Tokens sql) {
    if (draft.partitioned && sql.follows(sql.size() - 2, "set", "access", "method")) {
      draft.accessMethod = sql.get(sql.size() - 2).value();
    } else {
      draft.append(sql.sql());
    }
    boolean namesOthers =
        switch (draft.kind) {
          case ACL,
              COMMENT,
              SECURITY_LABEL,
              STATEMENT,
              DEFAULT_ACL,
              ROLE,
              ROLE_MEMBERSHIP,
              SCHEMA ->
              false;
          default -> draft.section != Section.DATA;
        };
    if (namesOthers) {
      references.addNamed(draft, sql, settings.searchPath != null, encoding);
    }
  }

  /** A base type is created twice, and so needs CASCADE to be dropped. */
  private void redefine(Draft draft) {
    Draft earlier = references.find(draft.object);
    boolean cascades =
        (earlier != null && earlier.kind == EntryKind.SHELL_TYPE)
            || (draft.object != null && references.cascading.contains(draft.object.key()));
    if (cascades && draft.drop != null && draft.drop.startsWith("DROP ")) {
      draft.drop = draft.drop.replaceFirst(";\n$", " CASCADE;\n");
    }
    if (earlier != null) {
      draft.dependencies.add(earlier);
    }
  }

  private void applySettings(Draft draft) {
    switch (draft.kind) {
      case TABLE, MATERIALIZED_VIEW -> {
        draft.tablespace = settings.tablespace;
        draft.accessMethod = draft.partitioned ? null : settings.accessMethod;
        if (draft.accessMethod != null) {
          References.depend(
              draft, references.find(ObjectRef.of("ACCESS METHOD", null, draft.accessMethod)));
        }
      }
      case INDEX, CONSTRAINT -> draft.tablespace = settings.tablespace;
      default -> {}
    }
    if (draft.takesOwner()) {
      draft.owner = settings.user;
    }
  }

  /** Keeps the file's order wherever the dependencies may not tell all. */
  private void order(Draft draft, Tokens sql) {
    boolean alone =
        switch (draft.kind) {
          case STATEMENT, TRIGGER_SWITCH, MATERIALIZED_VIEW_DATA -> true;
          default -> draft.barrier;
        };
    draft.barrier = alone || barrierDue;
    barrierDue = alone;
    if (draft.kind == EntryKind.TABLE_DATA) {
      boolean repeated = !tablesWithData.add(Objects.requireNonNull(draft.subject).key());
      draft.barrier |= repeated || rowsMayInteract || (draft.whole == null && lastTableUndefined);
      lastTableUndefined = draft.whole == null;
    }
    rowsMayInteract |=
        draft.section == Section.POST_DATA
            || (draft.section != Section.DATA
                && (sql.contains("references") || sql.is(1, "trigger")));
    switch (draft.kind) {
      // These stand in different sections in different releases.
      case SEQUENCE_SET, BLOB -> {}
      case STATISTICS_DATA -> {
        draft.section = reached == Section.POST_DATA ? reached : Section.DATA;
      }
      default -> enterSection(draft);
    }
  }

  private void enterSection(Draft draft) {
    if (draft.section == Section.NONE) {
      return;
    }
    if (draft.section.compareTo(reached) < 0) {
      draft.barrier = true;
      // pg_dump postpones what needs a key, such as a materialized view that groups by one.
      if (reached == Section.POST_DATA && draft.kind == EntryKind.MATERIALIZED_VIEW) {
        draft.section = reached;
      }
    }
    reached = draft.section;
  }

  /** As in an archive, a sequence depends on the table that owns it. */
  private static void ownSequence(Draft sequence, List<Draft> named) {
    for (Draft table : named) {
      if (table.kind == EntryKind.TABLE || table.kind == EntryKind.FOREIGN_TABLE) {
        table.dependencies.removeIf(sequence::equals);
        sequence.dependencies.add(table);
      }
    }
  }

  private static Draft setting(int id, String description, String sql) {
    Draft draft = new Draft(description, null, description);
    draft.id = id;
    draft.append(sql);
    return draft;
  }
}
