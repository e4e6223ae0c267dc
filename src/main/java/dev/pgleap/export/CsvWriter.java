package dev.pgleap.export;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.pgleap.rows.CopyField;
import dev.pgleap.sql.Words;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;

/** Writes CSV with the server's quoting: NULL is nothing, and the empty string is {@code ""}. */
final class CsvWriter implements RowWriter {
  private static final String FORMULA_STARTS = "=+-@\t\r\n";

  private final OutputBuffer out;
  private final ValueKind[] kinds;
  private final boolean spreadsheet;
  private final byte[] piece = new byte[OutputBuffer.MAX_PIECE];

  CsvWriter(OutputStream out, StoredTable table, boolean spreadsheet) throws IOException {
    this.out = new OutputBuffer(out);
    this.kinds = table.kinds().toArray(ValueKind[]::new);
    this.spreadsheet = spreadsheet;
    writeHeader(table.columns());
  }

  private void writeHeader(List<String> names) throws IOException {
    for (int column = 0; column < kinds.length; column++) {
      byte[] escaped = names.get(column).replace("\\", "\\\\").getBytes(UTF_8);
      ByteBuffer name = ByteBuffer.wrap(escaped).order(ByteOrder.LITTLE_ENDIAN);
      if (column > 0) {
        out.put(',');
      }
      writeWithCare(new CopyField().view(name, 0, escaped.length), ValueKind.TEXT);
    }
    out.put('\n');
  }

  @Override
  public void write(TableReader row) throws IOException {
    for (int column = 0; column < kinds.length; column++) {
      if (column > 0) {
        out.put(',');
      }
      CopyField value = row.field(column);
      boolean mayBePlain = !spreadsheet && value.storedLength() > 0;
      if (!value.isNull() && !(mayBePlain && out.putIfFreeOf(',', '"', value))) {
        writeWithCare(value, kinds[column]);
      }
    }
    out.put('\n');
  }

  @Override
  public void flush() throws IOException {
    out.flush();
  }

  private void writeWithCare(CopyField value, ValueKind kind) throws IOException {
    int length = readPiece(value);
    boolean quoted = length <= 0 || hasSpecial(length) || isEndMarker(length);
    if (!quoted && length == piece.length) {
      quoted = restHasSpecial(value);
      value.rewind();
      length = readPiece(value);
    }
    if (quoted) {
      out.put('"');
    }
    if (spreadsheet && length > 0 && startsLikeFormula(kind, length)) {
      out.put('\'');
    }
    for (; length > 0; length = readPiece(value)) {
      if (quoted) {
        out.putDoublingQuotes(piece, length);
      } else {
        out.put(piece, length);
      }
    }
    if (quoted) {
      out.put('"');
    }
  }

  private int readPiece(CopyField value) {
    return value.read(piece, 0, piece.length);
  }

  private boolean restHasSpecial(CopyField value) {
    for (int length; (length = readPiece(value)) > 0; ) {
      if (hasSpecial(length)) {
        return true;
      }
    }
    return false;
  }

  private boolean hasSpecial(int length) {
    for (int at = 0; at < length; at += Long.BYTES) {
      long word = Words.at(piece, at);
      long found = Words.firstOf(word, ',', '"') | Words.firstOf(word, '\n', '\r');
      if (found != 0) {
        return at + Words.first(found) < length;
      }
    }
    return false;
  }

  /** Alone on a line, {@code \.} would end a COPY. */
  private boolean isEndMarker(int length) {
    return kinds.length == 1 && length == 2 && piece[0] == '\\' && piece[1] == '.';
  }

  private boolean startsLikeFormula(ValueKind kind, int length) {
    return FORMULA_STARTS.indexOf(piece[0]) >= 0
        && !(kind == ValueKind.NUMBER && ValueKind.isFinite(piece, length));
  }
}
