package dev.pgleap.restore.merge;

import static dev.pgleap.restore.merge.ArchivedRows.LINE;
import static dev.pgleap.restore.merge.Match.list;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.pgleap.api.PgleapException;
import dev.pgleap.catalog.Catalog;
import dev.pgleap.db.SqlError;
import dev.pgleap.plan.step.RowCondition;
import dev.pgleap.plan.target.Cause;
import dev.pgleap.plan.target.KnownFailure;
import dev.pgleap.sql.Quoting;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One table's archived rows in temporary tables, where the server compares them with the live ones.
 * Parsing every value costs as much as a restore, so at first only the columns are sent that decide
 * which rows are wanted, and then those rows alone. In its SQL, {@code s} is a staged row and
 * {@code l} a live one.
 */
final class StagedTable {
  private static final int SAMPLES = 5;

  private final Transaction transaction;
  private final MergedTable table;
  private final LiveTable live;
  private final ArchivedRows archived;
  private final MergedColumns columns;

  /** Null only for a table that a cascade leads to. */
  private final LiveTable.@Nullable Key key;

  /** Every line, with the deciding columns. */
  private final String lines;

  /** Those whose key no live row has; {@code pgleap_chosen} marks the ones to insert. */
  private final String absent;

  /** The numbers of the lines that meet the condition. */
  private final String selected;

  /** The numbers of the lines that are to replace a live row. */
  private final String changed;

  /** The wanted lines, with all columns. */
  private String rows;

  private boolean filtered;
  private boolean overwrites;
  private long inserts;
  private long updates;

  StagedTable(Transaction transaction, MergedTable table, ArchivedRows archived)
      throws IOException {
    this.transaction = transaction;
    this.table = table;
    this.archived = archived;
    live = table.live();
    columns = new MergedColumns(live, archived.columns());
    String prefix = "pg_temp.pgleap_" + Integer.toUnsignedString(table.entry().dumpId());
    lines = prefix + "_lines";
    absent = prefix + "_absent";
    selected = prefix + "_selected";
    changed = prefix + "_changed";
    rows = prefix + "_rows";
    key =
        live.keys().stream()
            .filter(each -> columns.knows(each.match().keyColumns()))
            .findFirst()
            .orElse(null);
    if (key == null && table.named()) {
      throw keyless(Cause.KEY_MISSING.cure());
    }
  }

  MergedTable table() {
    return table;
  }

  MergedColumns columns() {
    return columns;
  }

  /** For people. */
  String name() {
    return live.name().display(transaction.toc());
  }

  long inserts() {
    return inserts;
  }

  long updates() {
    return updates;
  }

  /**
   * Finds the absent rows, and in a named table chooses those that meet the condition.
   *
   * @param linking the columns by which a cascade may be followed
   */
  void select(Set<String> linking, @Nullable RowCondition condition, boolean overwrite)
      throws IOException {
    filtered = condition != null;
    overwrites = overwrite;
    Set<String> wanted = new HashSet<>(linking);
    wanted.addAll(key == null ? List.of() : keyColumns());
    List<String> deciding =
        columns.known().stream()
            .filter(
                name ->
                    wanted.contains(name)
                        || (condition != null && condition.mayRead(live.name().name(), name)))
            .toList();
    List<String> computed =
        deciding.stream().filter(name -> !archived.columns().contains(name)).toList();
    List<String> sent =
        computed.isEmpty() && (filtered || !overwrites) ? deciding : archived.columns();
    rows = sent.containsAll(columns.written()) ? lines : rows;
    load(lines, sent, computed, null);
    transaction.keep(
        absent,
        "SELECT %s AS pgleap_chosen, %s FROM %s s WHERE NOT EXISTS (SELECT FROM %s l WHERE %s)"
            .formatted(
                table.named() && !filtered,
                list("s.", Stream.concat(Stream.of(LINE), deciding.stream()).toList()),
                lines,
                live.sql(),
                key == null ? "false" : sameKey()));
    if (condition != null) {
      apply(condition);
    }
    inserts = transaction.count(absent + " WHERE pgleap_chosen");
  }

  /** Chooses the absent rows that refer to chosen rows of the parent; false if none is new. */
  boolean follow(ForeignKey link, StagedTable parent) throws IOException {
    long more =
        transaction.update(
            "UPDATE %s s SET pgleap_chosen = true WHERE NOT s.pgleap_chosen AND %s"
                .formatted(absent, parent.isReferredToBy(link)));
    if (more > 0 && key == null) {
      throw keyless(
          "some of its rows refer to restored ones: add such a key, or leave them out"
              + " with --exclude-table-data-and-children");
    }
    inserts += more;
    return more > 0;
  }

  /** Gets the whole of each chosen row, and of each that may replace a live one. */
  void complete(Catalog catalog) throws IOException {
    if (key == null || (inserts == 0 && !table.named())) {
      return;
    }
    requireDistinctKeys(catalog, key);
    if (!rows.equals(lines)) {
      String wanted = "SELECT %s FROM %s WHERE pgleap_chosen".formatted(LINE, absent);
      load(
          rows,
          columns.written(),
          List.of(),
          wanted + (overwrites ? " UNION TABLE " + selected : ""));
    }
    if (overwrites) {
      transaction.keep(
          changed,
          "SELECT s.%s FROM %s s JOIN %s l ON %s WHERE %s%s"
              .formatted(
                  LINE,
                  rows,
                  live.sql(),
                  sameKey(),
                  filtered ? "s.%s IN (TABLE %s) AND ".formatted(LINE, selected) : "",
                  differs(columns.written())));
      updates = transaction.count(changed);
    }
  }

  /** The statement that adds the chosen rows, once a condition holds. */
  String insertion(String gate) {
    return """
    INSERT INTO %s (%s) OVERRIDING SYSTEM VALUE SELECT %s FROM %s s JOIN %s k USING (%s)
    WHERE k.pgleap_chosen AND %s ORDER BY %s\
    """
        .formatted(
            live.name().sql(),
            list("", columns.written()),
            list("s.", columns.written()),
            rows,
            absent,
            LINE,
            gate,
            list("k.", keyColumns()));
  }

  /** The statement that resets the rows that differ, once a condition holds. */
  String update(String gate) {
    return "UPDATE %s l SET %s FROM %s s WHERE %s AND %s"
        .formatted(live.sql(), assignments(columns.updatable()), rows, isChanged(), gate);
  }

  /** How many updates change one of these columns, and meet a further condition. */
  long updatesOf(List<String> some, String condition) throws IOException {
    List<String> written = some.stream().filter(columns.written()::contains).toList();
    boolean generated = some.stream().anyMatch(columns::isGenerated);
    if (updates == 0 || (written.isEmpty() && !generated)) {
      return 0;
    }
    return transaction.count(
        "%s s, %s l WHERE %s AND %s AND %s"
            .formatted(
                rows, live.sql(), isChanged(), generated ? "true" : differs(written), condition));
  }

  /**
   * The live rows that lost their reference to a chosen row of the parent, and that no update
   * resets; null if they cannot be found.
   */
  @Nullable Unlinked unlinked(ForeignKey link, StagedTable parent) {
    if (key == null) {
      return null;
    }
    List<String> referring = link.match().referringColumns();
    String lost =
        link.onDelete() == ForeignKey.Action.SET_NULL
            ? "pg_catalog.num_nulls(%s) > 0".formatted(list("l.", referring))
            : differs(referring);
    String condition = "%s AND %s AND %s".formatted(sameKey(), parent.isReferredToBy(link), lost);
    if (updates > 0) {
      condition +=
          " AND NOT EXISTS (SELECT FROM %s c WHERE c.%s = s.%2$s)".formatted(changed, LINE);
    }
    return new Unlinked(
        "%s s, %s l WHERE %s".formatted(lines, live.sql(), condition),
        "UPDATE %s l SET %s FROM %s s WHERE %s"
            .formatted(live.sql(), assignments(referring), lines, condition));
  }

  /** What follows FROM for some live rows, and the UPDATE that gives them their reference back. */
  record Unlinked(String rows, String update) {}

  /** What follows FROM for the chosen rows. */
  String chosenRows() {
    return "%s s JOIN %s k USING (%s) WHERE k.pgleap_chosen".formatted(rows, absent, LINE);
  }

  /** Such as {@code (id) = (7), (8), ...}, for people. */
  String sampleKeys(boolean ofUpdates) throws IOException {
    String source =
        ofUpdates
            ? "%s k JOIN %s USING (%s)".formatted(lines, changed, LINE)
            : absent + " k WHERE pgleap_chosen";
    String names = list("k.", keyColumns());
    String keys =
        transaction
            .rows("SELECT %s FROM %s ORDER BY %1$s LIMIT %s".formatted(names, source, SAMPLES))
            .stream()
            .map(values -> "(" + String.join(", ", values) + ")")
            .collect(joining(", "));
    String more = (ofUpdates ? updates : inserts) > SAMPLES ? ", ..." : "";
    return transaction
        .toc()
        .encoding()
        .display("(" + list("", keyColumns()) + ") = " + keys + more);
  }

  private void apply(RowCondition condition) throws IOException {
    String alias = Quoting.identifier(live.name().name());
    try {
      String query =
          "SELECT %s FROM %s AS %s WHERE %s"
              .formatted(LINE, overwrites ? lines : absent, alias, condition.sql());
      transaction.withUsersPath(() -> transaction.keep(selected, query));
    } catch (SqlError e) {
      throw Refusals.of(e, "could not apply --where to " + name(), "correct the condition");
    }
    transaction.execute(
        "UPDATE %s SET pgleap_chosen = true WHERE %s IN (TABLE %s)"
            .formatted(absent, LINE, selected));
  }

  /** A key that is newer than the archive need not hold for its rows. */
  private void requireDistinctKeys(Catalog catalog, LiveTable.Key used) throws IOException {
    boolean archivedToo =
        catalog.parts(catalog.outermost(table.entry())).stream()
            .map(TocEntry::tag)
            .anyMatch(tag -> tag.equals(used.index()) || tag.endsWith(' ' + used.index()));
    String repeated = "(SELECT FROM %s GROUP BY %s HAVING pg_catalog.count(*) > 1) keys";
    if (!archivedToo && transaction.count(repeated.formatted(lines, list("", keyColumns()))) > 0) {
      throw new KnownFailure(
          Cause.DUPLICATE_ROWS,
          "cannot merge %s: several archived rows have the same value of key %s"
              .formatted(name(), transaction.display(used.index())),
          "restore a copy of the table with --rename-table, and pick the rows there",
          null);
    }
  }

  private void load(String into, List<String> sent, List<String> computed, @Nullable String wanted)
      throws IOException {
    List<String> definitions = new ArrayList<>(List.of(LINE + " pg_catalog.int8"));
    sent.forEach(name -> definitions.add(columns.definition(name, false)));
    computed.forEach(name -> definitions.add(columns.definition(name, true)));
    transaction.execute(
        "CREATE TEMP TABLE %s (%s) ON COMMIT DROP".formatted(into, String.join(", ", definitions)));
    try {
      transaction.withUsersPath(() -> archived.send(into, sent, wanted));
    } catch (SqlError e) {
      throw Refusals.of(
          e,
          "could not read the archived rows of " + name(),
          e.sqlState().startsWith("2")
              ? "a live column's type no longer takes the old values:"
                  + " restore a copy of the table into another database"
              : null);
    }
    List<String> joined = new ArrayList<>(List.of(LINE));
    joined.addAll(key != null && into.equals(lines) ? keyColumns() : List.of());
    transaction.execute("ANALYZE %s (%s)".formatted(into, list("", joined)));
  }

  private String isChanged() {
    return "%s AND s.%s IN (TABLE %s)".formatted(sameKey(), LINE, changed);
  }

  private String isReferredToBy(ForeignKey link) {
    return "EXISTS (SELECT FROM %s p WHERE p.pgleap_chosen AND %s)"
        .formatted(absent, link.match().sql("p", "s"));
  }

  private String sameKey() {
    return requireNonNull(key).match().sql("l", "s");
  }

  private List<String> keyColumns() {
    return requireNonNull(key).match().keyColumns();
  }

  /**
   * Many types have no equality, or one that takes 1.0 for 1.00. Comparing the stored bytes is
   * quick, but one value may be stored in two ways, so the text has the last word.
   */
  private static String differs(List<String> names) {
    return """
    pg_catalog.record_image_ne(ROW(%s), ROW(%s))
    AND ROW(%1$s)::pg_catalog.text <> ROW(%2$s)::pg_catalog.text\
    """
        .formatted(list("l.", names), list("s.", names));
  }

  private static String assignments(List<String> names) {
    return names.stream()
        .map(Quoting::identifier)
        .map(name -> name + " = s." + name)
        .collect(joining(", "));
  }

  private PgleapException keyless(String hint) {
    return new KnownFailure(
        Cause.KEY_MISSING,
        "cannot merge %s: it has no primary key, nor a unique key on NOT NULL columns%s"
            .formatted(name(), live.keys().isEmpty() ? "" : ", of which the archive has values"),
        hint,
        null);
  }
}
