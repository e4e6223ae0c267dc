package dev.pgleap.plan;

import dev.pgleap.api.Section;
import dev.pgleap.toc.DataLocation;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes the entries that a plan has and its archive does not. */
public final class Entries {
  /** The description of made-up SQL that looks at the target, and creates and drops nothing. */
  public static final String CHECK = "CHECK";

  /** That of SQL that creates a role, even if it runs among the drops. */
  public static final String ROLE = "ROLE";

  /** That of SQL that runs among the grants. */
  public static final String ACL = "ACL";

  private int lastId;

  /** Gives each entry that it makes up a dump ID beyond the archive's. */
  public Entries(Toc toc) {
    lastId = toc.highestDumpId();
  }

  public static TocEntry withDefinition(TocEntry entry, String definition) {
    return withSql(entry, entry.kind(), definition, entry.dropStatement(), entry.copyStatement());
  }

  public static TocEntry withSql(
      TocEntry entry, EntryKind kind, String definition, @Nullable String drop, String copy) {
    return copy(
        entry,
        entry.dumpId(),
        entry.schema(),
        entry.tag(),
        kind,
        definition,
        drop,
        copy,
        entry.dependencies());
  }

  public static TocEntry withName(TocEntry entry, @Nullable String schema, String tag) {
    return copy(
        entry,
        entry.dumpId(),
        schema,
        tag,
        entry.kind(),
        entry.definition(),
        entry.dropStatement(),
        entry.copyStatement(),
        entry.dependencies());
  }

  /** The entry with further dependencies, for which parallel jobs wait. */
  public static TocEntry after(TocEntry entry, List<Integer> dumpIds) {
    return copy(
        entry,
        entry.dumpId(),
        entry.schema(),
        entry.tag(),
        entry.kind(),
        entry.definition(),
        entry.dropStatement(),
        entry.copyStatement(),
        Stream.concat(entry.dependencies().stream(), dumpIds.stream()).toList());
  }

  /** A new entry that is to one table what this part is to the table above it. */
  public TocEntry inherited(
      TocEntry part, TocEntry above, TocEntry table, String name, String definition) {
    return copy(
        part,
        ++lastId,
        table.schema(),
        table.tag() + ' ' + name,
        part.kind(),
        definition,
        null,
        "",
        part.dependencies().stream()
            .map(id -> id == above.dumpId() ? table.dumpId() : id)
            .toList());
  }

  /** A step that just runs SQL: among the definitions, or as an {@link #ACL} among the grants. */
  public Step step(String description, @Nullable String schema, String tag, String sql) {
    return new Step(madeUp(description, schema, tag, sql, null), true, false, false);
  }

  /** SQL to run among the drops. It starts with a comment, which {@code --if-exists} leaves be. */
  public TocEntry drop(String description, String tag, String sql) {
    return madeUp(description, null, tag, "", "--\n" + sql);
  }

  private TocEntry madeUp(
      String description, @Nullable String schema, String tag, String sql, @Nullable String drop) {
    EntryKind kind = description.equals(ACL) ? EntryKind.ACL : EntryKind.OTHER;
    return new TocEntry(
        ++lastId,
        false,
        0,
        0,
        tag,
        description,
        kind,
        Section.NONE,
        sql,
        drop,
        "",
        schema,
        null,
        null,
        false,
        null,
        List.of(),
        DataLocation.NONE);
  }

  private static TocEntry copy(
      TocEntry entry,
      int dumpId,
      @Nullable String schema,
      String tag,
      EntryKind kind,
      String definition,
      @Nullable String drop,
      String copy,
      List<Integer> dependencies) {
    return new TocEntry(
        dumpId,
        entry.hasData(),
        entry.tableOid(),
        entry.oid(),
        tag,
        entry.description(),
        kind,
        entry.section(),
        definition,
        drop,
        copy,
        schema,
        entry.tablespace(),
        entry.accessMethod(),
        entry.partitioned(),
        entry.owner(),
        dependencies,
        entry.location());
  }
}
