package dev.pgleap.restore.database;

import dev.pgleap.db.Session;
import dev.pgleap.db.SqlError;
import dev.pgleap.rows.CopyScanner;
import dev.pgleap.rows.binary.BinaryRows;
import dev.pgleap.rows.binary.RowEncoder;
import dev.pgleap.sql.Encoding;
import java.io.IOException;

/**
 * Takes COPY text, and sends its rows in binary. From a row that cannot be converted, a stretch
 * goes as text. Each change of format is a new COPY statement, so the caller must hold a
 * transaction open.
 */
final class BinaryCopy implements Session.Copy {
  /** The signature, no flags and no header extension. */
  private static final byte[] HEADER = "PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0\0".getBytes(Encoding.RAW);

  private static final byte[] TRAILER = {-1, -1};
  private static final int MAX_ROW_BYTES = 512 * 1024;

  /** Small enough to stay in the processor's cache while it is converted and sent. */
  private static final int PIECE_BYTES = 64 * 1024;

  private final Session session;
  private final CopyCommand command;
  private final RowEncoder encoder;
  private final BinaryRows rows = new BinaryRows();
  private final byte[] pending = new byte[MAX_ROW_BYTES + RowEncoder.PADDING];
  private int pendingBytes;

  private Session.Copy copy;
  private boolean copyIsBinary = true;
  private long rowsInEarlierCopies;
  private long rowsInCopy;
  private long rowsStored;

  private long bytesSinceText;
  private long lastStretchBytes;

  /** While positive, text is passed on; it then stays at 1 until a row ends. */
  private long stretchBytesLeft;

  private boolean afterBackslash;

  BinaryCopy(Session session, CopyCommand command, RowEncoder encoder) throws IOException {
    this.session = session;
    this.command = command;
    this.encoder = encoder;
    copy = start(true);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    try {
      for (int at = offset, end = offset + length; at < end; ) {
        at = stretchBytesLeft > 0 ? passOn(bytes, at, end) : convert(bytes, at, end);
      }
    } catch (SqlError e) {
      throw e.afterCopyLines(rowsInEarlierCopies);
    }
  }

  @Override
  public void finish() throws IOException {
    try {
      if (pendingBytes > 0 && !(pendingBytes >= "\\.\n".length() && isTerminatorSoFar())) {
        startStretch();
      }
      endCopy();
    } catch (SqlError e) {
      throw e.afterCopyLines(rowsInEarlierCopies);
    }
  }

  @Override
  public void abort() throws IOException {
    copy.abort();
  }

  @Override
  public long rows() {
    return rowsStored;
  }

  /** Takes a piece of the text, sends the rows that it completes, and returns where it ends. */
  private int convert(byte[] bytes, int from, int to) throws IOException {
    int count = Math.min(Math.min(to - from, PIECE_BYTES), MAX_ROW_BYTES - pendingBytes);
    System.arraycopy(bytes, from, pending, pendingBytes, count);
    pendingBytes += count;
    int wholeRows = pendingBytes;
    while (wholeRows > pendingBytes - count && pending[wholeRows - 1] != '\n') {
      wholeRows--;
    }
    boolean refused = wholeRows > pendingBytes - count && !sendRows(wholeRows);
    if (pendingBytes == MAX_ROW_BYTES || (refused && !isTerminatorSoFar())) {
      startStretch();
    }
    return from + count;
  }

  /** Sends pending rows up to the first that is refused, and returns whether there was none. */
  private boolean sendRows(int end) throws IOException {
    int at = 0;
    int count = 0;
    rows.truncate(0);
    for (int next; at < end && (next = encoder.encode(pending, at, rows)) >= 0; count++) {
      at = next;
    }
    if (count > 0) {
      use(true);
      rowsInCopy += count;
      copy.write(rows.bytes(), 0, rows.size());
    }
    bytesSinceText += at;
    pendingBytes -= at;
    System.arraycopy(pending, at, pending, 0, pendingBytes);
    return at == end;
  }

  /** The stretches grow while refusals come close together, since each costs two statements. */
  private void startStretch() throws IOException {
    boolean soon = bytesSinceText < 16 * PIECE_BYTES;
    lastStretchBytes = Math.max(pendingBytes, soon ? 2 * lastStretchBytes : 0);
    stretchBytesLeft = lastStretchBytes;
    bytesSinceText = 0;
    command.noteTextStretch();
    use(false);
    passOn(pending, 0, pendingBytes);
    pendingBytes = 0;
  }

  /** Sends text as it is until the stretch ends, and returns where that was. */
  private int passOn(byte[] bytes, int from, int to) throws IOException {
    int at = from;
    while (at < to && stretchBytesLeft > 0) {
      byte next = bytes[at++];
      if (next == '\r' || (afterBackslash && (next == '.' || next == '\n'))) {
        // These change where the server sees rows or the data end, so it must see all the rest.
        stretchBytesLeft = Long.MAX_VALUE;
      }
      afterBackslash = next == '\\' && !afterBackslash;
      rowsInCopy += next == '\n' ? 1 : 0;
      stretchBytesLeft -= stretchBytesLeft > 1 || next == '\n' ? 1 : 0;
    }
    copy.write(bytes, from, at - from);
    return at;
  }

  private boolean isTerminatorSoFar() {
    return pendingBytes <= CopyScanner.TERMINATOR.length()
        && CopyScanner.TERMINATOR.startsWith(new String(pending, 0, pendingBytes, Encoding.RAW));
  }

  private void use(boolean binary) throws IOException {
    if (binary != copyIsBinary) {
      endCopy();
      rowsInEarlierCopies += rowsInCopy;
      rowsInCopy = 0;
      copy = start(binary);
      copyIsBinary = binary;
    }
  }

  private Session.Copy start(boolean binary) throws IOException {
    Session.Copy started = session.copy(command.sql(binary));
    if (binary) {
      started.write(HEADER, 0, HEADER.length);
    }
    return started;
  }

  private void endCopy() throws IOException {
    if (copyIsBinary) {
      copy.write(TRAILER, 0, TRAILER.length);
    }
    copy.finish();
    rowsStored += copy.rows();
  }
}
