package dev.pgleap.export;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.pgleap.api.ColumnType;
import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.api.PgleapException;
import dev.pgleap.api.RowReader;
import dev.pgleap.rows.CopyField;
import dev.pgleap.rows.RowCursor;
import dev.pgleap.rows.Utf8Text;
import dev.pgleap.rows.value.ValueText;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.CharacterCodingException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Steps through the rows of a table and of its partitions, with columns in the table's order. */
final class TableReader implements RowReader {
  private static final ByteBuffer NULL_TEXT =
      ByteBuffer.wrap(new byte[] {'\\', 'N'}).order(ByteOrder.LITTLE_ENDIAN);

  private final RowSource source;
  private final String archive;
  private final String encoding;
  private final List<String> columns;
  private final List<ColumnType> types;
  private final CopyField absent = new CopyField();
  private final FieldText texts = new FieldText();
  private final JavaValues values = new JavaValues();

  private RowSource.@Nullable Part open;
  private RowCursor cursor = new RowCursor(0);

  /** For each column its place in the current part's rows, or -1. */
  private int[] places = new int[0];

  /** How many rows of the current part have been stepped onto. */
  private long rowOfPart;

  private boolean onRow;

  /** Set by a failure or by closing: going on would pass over rows, and then report a sound end. */
  private boolean broken;

  /** Takes the names of the archive and of its encoding for messages. */
  TableReader(
      RowSource source,
      String archive,
      String encoding,
      List<String> columns,
      List<ColumnType> types) {
    this.source = source;
    this.archive = archive;
    this.encoding = encoding;
    this.columns = columns;
    this.types = types;
  }

  @Override
  public List<String> columns() {
    return columns;
  }

  @Override
  public List<ColumnType> types() {
    return types;
  }

  @Override
  public boolean next() throws IOException {
    onRow = false;
    if (!cursor.next() && !(nextRun() && cursor.next())) {
      return false;
    }
    rowOfPart++;
    if (places.length == 0 && storedLength() > 0) {
      throw new PgleapException(
          describeRow() + " has values, but the archive does not name their columns",
          Utf8Text.RAW_BYTES_HINT);
    }
    onRow = true;
    return true;
  }

  /** A field of the current row. Each call reuses the same view. */
  CopyField field(int column) {
    int place = places[column];
    return place < 0 ? absent.view(NULL_TEXT, 0, 2) : cursor.field(place);
  }

  /** The size of the current row's text. */
  int storedLength() {
    return cursor.length();
  }

  String describeRow() {
    return describeRow(rowOfPart);
  }

  private String describeRow(long row) {
    return "%s: row %s of %s".formatted(archive, row, open == null ? "the table" : open.name());
  }

  @Override
  public @Nullable String get(int column) {
    ValueText text = text(column);
    return text == null ? null : new String(text.bytes(), 0, text.remaining(), UTF_8);
  }

  @Override
  public @Nullable String get(String column) {
    return get(indexOf(column));
  }

  @Override
  public @Nullable Object value(int column) throws IOException {
    ValueText text = text(column);
    if (text == null) {
      return null;
    }
    Object value = values.parse(text, types.get(column));
    if (!text.isAccepted()) {
      throw new PgleapException(Misfit.describe(this, column, "Java"), "read the column as text");
    }
    return value;
  }

  @Override
  public @Nullable Object value(String column) throws IOException {
    return value(indexOf(column));
  }

  private @Nullable ValueText text(int column) {
    if (!onRow) {
      throw new IllegalStateException("there is no current row");
    }
    CopyField field = field(column);
    return field.isNull() ? null : texts.of(field);
  }

  private int indexOf(String column) {
    int index = columns.indexOf(column);
    if (index < 0) {
      throw new IllegalArgumentException("no column \"" + column + "\" among " + columns);
    }
    return index;
  }

  @Override
  public void close() throws IOException {
    broken = true;
    onRow = false;
    try (source) {
      closePart();
    }
  }

  private void closePart() throws IOException {
    cursor = new RowCursor(0);
    rowOfPart = 0;
    RowSource.Part closing = open;
    open = null;
    if (closing != null) {
      closing.rows().close();
    }
  }

  private boolean nextRun() throws IOException {
    if (broken) {
      throw new PgleapException("the row reader has failed or is closed", null);
    }
    broken = true;
    boolean found = readRun();
    broken = false;
    return found;
  }

  private boolean readRun() throws IOException {
    while (true) {
      source.check();
      try {
        RowSource.Part part = open == null ? openPart() : open;
        if (part == null) {
          return false;
        }
        ByteBuffer rows = part.rows().next();
        if (rows != null) {
          cursor.start(rows);
          return true;
        }
      } catch (CorruptArchiveException e) {
        source.damaged(e, rowOfPart);
      } catch (CharacterCodingException e) {
        throw new PgleapException(
            "%s has bytes that cannot be converted from %s to UTF-8"
                .formatted(describeRow(rowOfPart + 1), encoding),
            Utf8Text.RAW_BYTES_HINT,
            e);
      }
      closePart();
    }
  }

  private RowSource.@Nullable Part openPart() throws IOException {
    RowSource.Part part = source.next();
    open = part;
    if (part != null) {
      places = part.places().stream().mapToInt(Integer::intValue).toArray();
      cursor = new RowCursor(part.width());
    }
    return part;
  }
}
