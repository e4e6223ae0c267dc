package dev.pgleap.compare;

import dev.pgleap.api.Comparison;
import dev.pgleap.api.PgleapException;
import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.Column;
import dev.pgleap.catalog.ObjectName;
import dev.pgleap.catalog.SqlText;
import dev.pgleap.io.ByteRuns;
import dev.pgleap.progress.Stop;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A table on both sides: where its rows are, which columns are compared, and what was read. */
final class TablePair {
  private final ObjectName name;
  private final List<Side> sides;
  private final List<List<TocEntry>> data;
  private final List<RowSet> rows;
  private final List<String> columns;

  /** If not, as with INSERTs for a table that neither side defines, a row counts as one value. */
  private final boolean hasNames;

  private final Set<String> unshared = new LinkedHashSet<>();
  private final Map<String, ValueSpelling> spellings = new HashMap<>();

  /** Takes each side's {@code TABLE DATA} entries, and a file if the rows are to be kept. */
  TablePair(
      ObjectName name, List<Side> sides, List<List<TocEntry>> data, @Nullable RecordFile kept) {
    this.name = name;
    this.sides = sides;
    this.data = data;
    rows = List.of(new RowSet(kept), new RowSet(kept));
    List<String> shared = null;
    for (int side = 0; side < 2; side++) {
      for (TocEntry entry : data.get(side)) {
        List<String> fields = sides.get(side).fields(entry);
        if (fields != null) {
          unshared.addAll(fields);
          shared = shared == null ? new ArrayList<>(fields) : shared;
          shared.retainAll(new HashSet<>(fields));
        }
      }
      addSpellings(sides.get(side).catalog());
    }
    hasNames = shared != null;
    columns = shared == null ? List.of("row") : shared;
    columns.forEach(unshared::remove);
  }

  /** From any thread. */
  void read(int side, TocEntry entry, int job, Stop stop) throws IOException {
    Side source = sides.get(side);
    RowSet.Writer out = rows.get(side).writer();
    Side.Text text =
        source.open(entry, Objects.requireNonNullElse(source.fields(entry), columns), job);
    try (ByteRuns runs = text.rows()) {
      List<String> wanted = hasNames ? columns : text.fields();
      if (!text.fields().containsAll(wanted)
          || (source.fields(entry) == null && text.fields().size() > wanted.size())) {
        throw new PgleapException(
            "the INSERT statements of %s have other columns than its definition"
                .formatted(name.display(toc())),
            "leave the table out with --exclude-table-data");
      }
      CanonicalRows canonical = new CanonicalRows(text.fields(), wanted, spellings, out);
      for (ByteBuffer run; (run = runs.next()) != null; ) {
        stop.check();
        canonical.add(run);
      }
    } catch (CharacterCodingException e) {
      throw new PgleapException(
          "the rows of " + name.display(toc()) + " have bytes that cannot be converted to UTF-8",
          "dump both sides in one encoding, with pg_dump -E",
          e);
    }
    out.finish();
  }

  Comparison.Table result() {
    boolean equal = hasEqualRows() && unshared.isEmpty() && exists(0) && exists(1);
    return new Comparison.Table(
        name.display(toc()),
        equal,
        summary(0),
        summary(1),
        unshared.stream().map(toc().encoding()::display).toList());
  }

  /** Only if the rows were kept. */
  void visitRows(Comparison.Visitor visitor, Stop stop) throws IOException {
    if (!hasEqualRows()) {
      new RowDiff(columns, key(), toc().encoding(), visitor).run(rows, stop);
    }
  }

  private boolean hasEqualRows() {
    return rows.get(0).summary().equals(rows.get(1).summary());
  }

  private boolean exists(int side) {
    return !data.get(side).isEmpty() || sides.get(side).catalog().find(name) != null;
  }

  private Comparison.@Nullable Rows summary(int side) {
    return data.get(side).isEmpty() ? null : rows.get(side).summary();
  }

  private Toc toc() {
    return sides.get(0).catalog().toc();
  }

  private void addSpellings(Catalog catalog) {
    TocEntry table = catalog.find(name);
    if (table != null && Catalog.isTable(table)) {
      boolean floats = sides.get(0).hasLongFloats() != sides.get(1).hasLongFloats();
      for (Column column : catalog.columns(table)) {
        ValueSpelling spelling = ValueSpelling.of(catalog, table, column.type(), floats);
        if (spelling != null) {
          spellings.putIfAbsent(column.name(), spelling);
        }
      }
    }
  }

  /** The primary key of either side, or else a unique key; or none. */
  private List<String> key() {
    for (String kind : List.of("primary", "unique")) {
      for (Side side : sides) {
        Catalog catalog = side.catalog();
        TocEntry table = catalog.find(name);
        for (TocEntry part : table == null ? List.<TocEntry>of() : catalog.parts(table)) {
          if (part.kind() == EntryKind.CONSTRAINT || part.kind() == EntryKind.INDEX) {
            SqlText sql = SqlText.of(catalog.toc(), part);
            List<Integer> list = sql.nameList(sql.after("("));
            List<String> key = list.stream().map(at -> sql.get(at).value()).toList();
            if (sql.after(kind) >= 0 && !key.isEmpty() && columns.containsAll(key)) {
              return key;
            }
          }
        }
      }
    }
    return List.of();
  }
}
