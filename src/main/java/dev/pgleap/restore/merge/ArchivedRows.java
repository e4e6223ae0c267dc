package dev.pgleap.restore.merge;

import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.Column;
import dev.pgleap.db.Session;
import dev.pgleap.format.ReadSession;
import dev.pgleap.io.EntryData;
import dev.pgleap.io.RunsStream;
import dev.pgleap.rows.CopyField;
import dev.pgleap.rows.CopyScanner;
import dev.pgleap.rows.InsertRows;
import dev.pgleap.rows.RowCursor;
import dev.pgleap.rows.WholeRows;
import dev.pgleap.sql.ColumnList;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The archive's rows of one table and its partitions, numbered from 1 as lines. Some columns of
 * some lines can be sent to a temporary table, any number of times.
 */
final class ArchivedRows {
  static final String LINE = "pgleap_line";

  private static final int LINES_PER_FETCH = 20_000;

  private final Transaction transaction;
  private final ReadSession archive;

  /** The fields of each entry; partitions may differ in their order. */
  private final Map<TocEntry, List<String>> fields = new LinkedHashMap<>();

  private boolean matchedByPosition;

  ArchivedRows(
      Transaction transaction,
      ReadSession archive,
      Catalog catalog,
      List<TocEntry> entries,
      LiveTable live)
      throws IOException {
    this.transaction = transaction;
    this.archive = archive;
    for (TocEntry entry : entries) {
      List<String> names =
          entry.copyStatement().isEmpty()
              ? fieldsOfInserts(catalog, entry, live)
              : ColumnList.ofCopy(entry.copyStatement(), archive.toc().encoding());
      if (!names.isEmpty()) {
        fields.put(entry, names);
      }
    }
  }

  /** Whether it is known without reading that there are no rows. */
  boolean isEmpty() {
    return fields.isEmpty();
  }

  /** Those that all the entries have values of. */
  List<String> columns() {
    List<String> common = new ArrayList<>(fields.values().iterator().next());
    fields.values().forEach(common::retainAll);
    return common;
  }

  /** Whether the archive does not name the columns, so that the live table's were assumed. */
  boolean matchedByPosition() {
    return matchedByPosition;
  }

  /** Sends the lines whose numbers a query gives, or without one all. */
  void send(String table, List<String> columns, @Nullable String lines) throws IOException {
    if (lines == null) {
      send(new Sender(table, columns, false));
      return;
    }
    transaction.execute("DECLARE pgleap_lines NO SCROLL CURSOR FOR " + lines + " ORDER BY 1");
    send(new Sender(table, columns, true));
    transaction.execute("CLOSE pgleap_lines");
  }

  private void send(Sender sender) throws IOException {
    long line = 0;
    long wanted = sender.nextLine(line);
    for (Map.Entry<TocEntry, List<String>> entry : fields.entrySet()) {
      if (wanted < 0) {
        break;
      }
      int width = entry.getValue().size();
      int[] places = sender.columns.stream().mapToInt(entry.getValue()::indexOf).toArray();
      RowCursor row = new RowCursor(width);
      EntryData text = archive.openRowsAhead(entry.getKey(), 0);
      boolean inserts = entry.getKey().copyStatement().isEmpty();
      try (WholeRows rows =
          new WholeRows(
              inserts ? new InsertRows(text, archive.toc()) : text, new CopyScanner(width))) {
        // An entry is read to its end, where its checksum is.
        for (ByteBuffer run; (run = rows.next()) != null; ) {
          transaction.session(); // Fails once the work is cancelled.
          row.start(run);
          while (wanted > 0 && row.next()) {
            if (++line == wanted) {
              sender.add(line, row, places);
              wanted = sender.nextLine(line);
            }
          }
        }
      }
    }
    sender.endCopy();
  }

  private List<String> fieldsOfInserts(Catalog catalog, TocEntry data, LiveTable live)
      throws IOException {
    int width = 1;
    try (InsertRows rows = new InsertRows(archive.openRows(data), archive.toc())) {
      if (!rows.columns().isEmpty()) {
        return rows.columns();
      }
      TocEntry table = catalog.whole(data);
      if (table != null) {
        return catalog.columns(table).stream()
            .filter(column -> !column.generated())
            .map(Column::name)
            .toList();
      }
      RunsStream text = new RunsStream(rows);
      int next = text.read();
      if (next == '\\' && (next = text.read()) == '.') {
        return List.of();
      }
      for (; next >= 0 && next != '\n'; next = text.read()) {
        width += next == '\t' ? 1 : 0;
      }
    }
    matchedByPosition = true;
    return live.fields().stream()
        .filter(field -> !field.generated())
        .map(LiveTable.Field::name)
        .limit(width)
        .toList();
  }

  /** Writes rows into a COPY, which has to pause while more of the wanted lines are fetched. */
  private final class Sender {
    private final String statement;
    private final List<String> columns;
    private final boolean selective;
    private final byte[] buffer = new byte[64 << 10];
    private int length;
    private Session.@Nullable Copy copy;
    private List<List<String>> fetched = List.of();
    private int taken;

    Sender(String table, List<String> columns, boolean selective) {
      this.columns = columns;
      this.selective = selective;
      String names = LINE + (columns.isEmpty() ? "" : ", ") + Match.list("", columns);
      statement = "COPY %s (%s) FROM stdin".formatted(table, names);
    }

    /** The wanted line after this one, or -1. */
    long nextLine(long line) throws IOException {
      if (!selective) {
        return line + 1;
      }
      if (taken == fetched.size()) {
        endCopy();
        fetched = transaction.rows("FETCH " + LINES_PER_FETCH + " FROM pgleap_lines");
        taken = 0;
      }
      return fetched.isEmpty() ? -1 : Long.parseLong(fetched.get(taken++).get(0));
    }

    void add(long line, RowCursor row, int[] places) throws IOException {
      String number = Long.toString(line);
      for (int at = 0; at < number.length(); at++) {
        put(number.charAt(at));
      }
      for (int place : places) {
        put('\t');
        CopyField field = row.field(place);
        while ((length += field.readStored(buffer, length, buffer.length - length))
            == buffer.length) {
          flush();
        }
      }
      put('\n');
    }

    void endCopy() throws IOException {
      if (length > 0) {
        flush();
      }
      if (copy != null) {
        copy.finish();
        copy = null;
      }
    }

    private void put(char ascii) throws IOException {
      if (length == buffer.length) {
        flush();
      }
      buffer[length++] = (byte) ascii;
    }

    private void flush() throws IOException {
      if (copy == null) {
        copy = transaction.session().copy(statement);
      }
      copy.write(buffer, 0, length);
      length = 0;
    }
  }
}
