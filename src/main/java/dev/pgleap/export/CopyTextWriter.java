package dev.pgleap.export;

import dev.pgleap.rows.CopyField;
import java.io.IOException;
import java.io.OutputStream;

/** Writes fields as they are stored, in the order of the table's columns. */
final class CopyTextWriter implements RowWriter {
  private final OutputBuffer out;
  private final int columns;
  private final byte[] piece = new byte[OutputBuffer.MAX_PIECE];

  CopyTextWriter(OutputStream out, StoredTable table) {
    this.out = new OutputBuffer(out);
    this.columns = table.columns().size();
  }

  @Override
  public void write(TableReader row) throws IOException {
    for (int column = 0; column < columns; column++) {
      if (column > 0) {
        out.put('\t');
      }
      CopyField field = row.field(column);
      for (int length; (length = field.readStored(piece, 0, piece.length)) > 0; ) {
        out.put(piece, length);
      }
    }
    out.put('\n');
  }

  @Override
  public void flush() throws IOException {
    out.flush();
  }
}
