package dev.pgleap.catalog;

import dev.pgleap.sql.Quoting;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Resolves the name of a relation as a person typed it: the literal name in any schema, as in
 * pg_restore, or else {@code "table"} or {@code schema.table} with SQL quoting.
 */
public final class TableNames {
  private static final Set<EntryKind> KINDS =
      EnumSet.of(
          EntryKind.TABLE,
          EntryKind.TABLE_DATA,
          EntryKind.TRIGGER_SWITCH,
          EntryKind.VIEW,
          EntryKind.FOREIGN_TABLE,
          EntryKind.MATERIALIZED_VIEW,
          EntryKind.MATERIALIZED_VIEW_DATA,
          EntryKind.SEQUENCE,
          EntryKind.SEQUENCE_SET);
  private static final String QUOTED = "\"(?:[^\"]|\"\")++\"";
  private static final String PART = "(" + QUOTED + "|[^\".]++)";
  private static final Pattern QUALIFIED = Pattern.compile(PART + "\\." + PART);

  private TableNames() {}

  /** Accepts the definition and the data of each relation of that name. */
  public static Predicate<TocEntry> matcher(Toc toc, String typed) {
    Predicate<TocEntry> literal = named(toc, typed);
    Matcher parts = QUALIFIED.matcher(typed);
    boolean quoted = typed.matches(QUOTED);
    if (!(quoted || parts.matches()) || toc.entries().stream().anyMatch(literal)) {
      return literal;
    }
    if (quoted) {
      return named(toc, unquote(typed));
    }
    Optional<String> schema = toc.encoding().raw(unquote(parts.group(1)));
    return named(toc, unquote(parts.group(2)))
        .and(entry -> schema.isPresent() && schema.get().equals(entry.schema()));
  }

  /** One entry for each relation of that name: its definition, or in a data-only dump its data. */
  public static List<TocEntry> find(Toc toc, String typed) {
    return onePerRelation(toc.entries().stream().filter(matcher(toc, typed)));
  }

  /** The qualified names most like one that matched nothing; see {@link Spelling#hint}. */
  public static List<String> nearest(Toc toc, String typed) {
    List<TocEntry> relations =
        onePerRelation(toc.entries().stream().filter(entry -> KINDS.contains(entry.kind())));
    return Spelling.nearest(
            typed.replace("\"", ""),
            relations.stream(),
            entry -> toc.encoding().display(typed.contains(".") ? entry.label() : entry.tag()))
        .stream()
        .map(entry -> typeable(toc, entry))
        .toList();
  }

  /** The name that selects just this relation. */
  public static String typeable(Toc toc, TocEntry entry) {
    return toc.encoding().display(Quoting.qualified(entry.schema(), entry.tag()));
  }

  /** One part of an SQL name: quoted text as it is, anything else with ASCII in lower case. */
  private static String unquote(String part) {
    if (part.length() > 1 && part.startsWith("\"") && part.endsWith("\"")) {
      return part.substring(1, part.length() - 1).replace("\"\"", "\"");
    }
    StringBuilder folded = new StringBuilder();
    part.chars().forEach(c -> folded.append((char) (c < 0x80 ? Character.toLowerCase(c) : c)));
    return folded.toString();
  }

  private static Predicate<TocEntry> named(Toc toc, String name) {
    String raw = toc.encoding().raw(name).orElse(null);
    return entry -> KINDS.contains(entry.kind()) && Objects.equals(raw, entry.tag());
  }

  private static List<TocEntry> onePerRelation(Stream<TocEntry> entries) {
    Map<String, TocEntry> first = new LinkedHashMap<>();
    entries
        .filter(entry -> entry.kind() != EntryKind.TRIGGER_SWITCH)
        .forEach(entry -> first.putIfAbsent(Quoting.qualified(entry.schema(), entry.tag()), entry));
    return List.copyOf(first.values());
  }
}
