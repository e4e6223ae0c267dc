package dev.pgleap.plan.table;

import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.ObjectClass;
import dev.pgleap.catalog.ObjectName;
import dev.pgleap.catalog.SqlText;
import dev.pgleap.sql.Token;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Finds what would still reach an old schema after {@code --rename-schema}. A routine's body is a
 * string, which is not rewritten, and a live object outside the copy keeps its old definition.
 */
final class LiveReach {
  private static final Set<String> BEFORE_TABLE =
      Set.of("from", "join", "into", "update", "table", "truncate", "only", "using", "copy");

  private final Catalog catalog;
  private final Toc toc;
  private final SchemaRenaming renaming;
  private final Predicate<ObjectName> mayExist;

  /** Routines, relations and sequences with their old names, by those without schema. */
  private final Map<String, List<TocEntry>> byName = new HashMap<>();

  /** By dump ID: the entries that run it. */
  private final Map<Integer, List<TocEntry>> users = new HashMap<>();

  /** By dump ID: the entry, perhaps itself, whose SQL names an old schema. */
  private final Map<Integer, TocEntry> sources = new HashMap<>();

  /**
   * @param isLive whether an entry stands for the target's own object, which is not restored
   * @param mayExist whether the target may have an object
   */
  LiveReach(
      Catalog catalog,
      SchemaRenaming renaming,
      Predicate<TocEntry> isLive,
      Predicate<ObjectName> mayExist) {
    this.catalog = catalog;
    toc = catalog.toc();
    this.renaming = renaming;
    this.mayExist = mayExist;
    for (TocEntry entry : renaming.original().entries()) {
      if (isRoutine(entry) || Catalog.isRelation(entry) || entry.kind() == EntryKind.SEQUENCE) {
        String name = isRoutine(entry) ? entry.tag().split("[(]", 2)[0] : entry.tag();
        byName.computeIfAbsent(name, key -> new ArrayList<>(1)).add(entry);
      }
    }
    Deque<TocEntry> unexamined = new ArrayDeque<>();
    for (TocEntry entry : toc.entries()) {
      boolean live = isLive.test(entry);
      link(entry, live);
      if (namesOldSchema(entry) || (live && runsOldDefinition(entry))) {
        sources.put(entry.dumpId(), entry);
        unexamined.add(entry);
      }
    }
    for (TocEntry used; (used = unexamined.poll()) != null; ) {
      for (TocEntry user : users.getOrDefault(used.dumpId(), List.of())) {
        if (sources.putIfAbsent(user.dumpId(), sources.get(used.dumpId())) == null) {
          unexamined.add(user);
        }
      }
    }
  }

  /** The entry by which this one reaches an old schema, perhaps itself; null if it does not. */
  @Nullable TocEntry sourceOf(TocEntry entry) {
    return sources.get(entry.dumpId());
  }

  /** Whether a trigger's function is neither built in, nor the archive's or an extension's. */
  boolean callsUnknown(TocEntry trigger) {
    SqlText sql = SqlText.of(toc, trigger);
    int keyword = sql.after("execute");
    List<String> function = keyword < 0 ? List.of() : sql.name(keyword + 1);
    return function.size() == 2
        && !function.get(0).equals("pg_catalog")
        && catalog.dependencies(trigger).stream()
            .noneMatch(used -> isRoutine(used) || used.kind() == EntryKind.EXTENSION);
  }

  private static boolean isRoutine(TocEntry entry) {
    return ObjectClass.of(entry) == ObjectClass.ROUTINE;
  }

  /** A table passes nothing on to its parts, or one default would cost it all its triggers. */
  private void link(TocEntry entry, boolean live) {
    for (TocEntry used : catalog.dependencies(entry)) {
      if (!Catalog.isTable(used) || !renaming.isCopy(used)) {
        addUser(used, entry);
      }
    }
    TocEntry whole = catalog.whole(entry);
    if (whole != null && entry.kind() == EntryKind.MATERIALIZED_VIEW_DATA) {
      addUser(whole, entry);
    } else if (whole != null && (catalog.isBodyOfView(entry) || (live && fires(entry)))) {
      addUser(entry, whole);
    }
  }

  private void addUser(TocEntry used, TocEntry user) {
    users.computeIfAbsent(used.dumpId(), id -> new ArrayList<>(1)).add(user);
  }

  private static boolean fires(TocEntry entry) {
    return entry.kind() == EntryKind.TRIGGER || entry.kind() == EntryKind.RULE;
  }

  private boolean runsOldDefinition(TocEntry entry) {
    return (isRoutine(entry) || fires(entry) || entry.kind() == EntryKind.VIEW)
        && !entry.definition().equals(renaming.archived(entry).definition());
  }

  private boolean namesOldSchema(TocEntry entry) {
    if (!isRoutine(entry) && !fires(entry)) {
      return false;
    }
    SqlText sql = SqlText.of(toc, entry);
    if (entry.kind() == EntryKind.FUNCTION || entry.kind() == EntryKind.PROCEDURE) {
      Token body = sql.get(sql.after("as"));
      boolean isString =
          body.kind() == Token.Kind.STRING || body.kind() == Token.Kind.DOLLAR_STRING;
      return isString && bodyNamesOldSchema(entry, sql, body.value());
    }
    // The arguments of a trigger often name the table that its function writes to.
    boolean passesName =
        entry.kind() == EntryKind.TRIGGER
            && catalog.dependencies(entry).stream().anyMatch(LiveReach::isRoutine)
            && sql.tokens().subList(Math.max(0, sql.after("execute")), sql.size()).stream()
                .anyMatch(
                    token ->
                        token.kind() == Token.Kind.STRING
                            && (renaming.newNames().containsKey(token.value())
                                || spellsOldSchema(token.value(), false)));
    return passesName || !renaming.leftBehind(entry).isEmpty();
  }

  private boolean bodyNamesOldSchema(TocEntry routine, SqlText header, String body) {
    boolean isSql = header.get(header.after("language")).value().matches("sql|plpgsql");
    SqlText code = new SqlText(toc, isSql ? body : body.replaceAll("[\"'#]", " "));
    boolean isDynamic = !isSql || code.mentions("execute");
    boolean hasPath = header.mentions("search_path");
    boolean found = linkNames(routine, code, hasPath);
    StringBuilder withoutComments = new StringBuilder();
    for (int at = 0; at < code.size(); at++) {
      Token token = code.get(at);
      withoutComments.append(code.sql(), token.start(), token.end()).append(' ');
      if (token.kind() == Token.Kind.STRING || token.kind() == Token.Kind.DOLLAR_STRING) {
        boolean isSequence = code.get(at - 2).value().matches("(next|set)val");
        String text = (isSequence ? "table " : "") + token.value().replaceAll("['$]", " ");
        found |= (isDynamic || isSequence) && linkNames(routine, new SqlText(toc, text), hasPath);
      }
    }
    return found || spellsOldSchema(isSql ? withoutComments.toString() : body, isDynamic);
  }

  /**
   * Notes what the code uses, and says whether a name without a schema may mean an old object.
   * Which does is up to the caller's search path, unless the routine has its own.
   */
  private boolean linkNames(TocEntry routine, SqlText code, boolean hasPath) {
    boolean found = false;
    for (int at = 0; at < code.size(); at++) {
      List<String> name = code.startsName(at) ? code.name(at) : List.of();
      if (name.isEmpty()) {
        continue;
      }
      boolean isCall = code.is(code.nameEnd(at), "(");
      boolean isTable = BEFORE_TABLE.contains(code.get(at - 1).value());
      for (TocEntry used : byName.getOrDefault(name.get(name.size() - 1), List.of())) {
        if ((isRoutine(used) ? isCall : isTable)
            && (name.size() == 1 || name.get(0).equals(used.schema()))) {
          addUser(used, routine);
          found |=
              !hasPath
                  && renaming.isCopy(used)
                  && mayExist.test(
                      Objects.requireNonNull(ObjectClass.of(used))
                          .named(used.schema(), used.tag()));
        }
      }
    }
    return found;
  }

  /** By pattern, since a name may be in a string, at any depth, or in another language. */
  private boolean spellsOldSchema(String text, boolean isDynamic) {
    for (String schema : renaming.newNames().keySet()) {
      String quoted = Pattern.quote(schema.replace("\"", "\"\"")).replace("'", "\\E'+\\Q");
      String word = "(?<![\\w$])(?i:" + quoted + ")(?![\\w$])";
      if (Pattern.compile("(?i:search_path)[^;]*" + word).matcher(text).find()
          || (isDynamic && Pattern.compile("['\"]" + word + "\"?'").matcher(text).find())) {
        return true;
      }
      // Such a name also qualifies columns.
      boolean isAmbiguous = schema.matches("old|new") || byName.containsKey(schema);
      Matcher qualified = Pattern.compile(word + "\"?\\s*[.]\\s*(\\w*)").matcher(text);
      while (qualified.find()) {
        String name = qualified.group(1).toLowerCase(Locale.ROOT);
        if (!isAmbiguous || name.isEmpty() || renaming.knows(schema, name)) {
          return true;
        }
      }
    }
    return false;
  }
}
