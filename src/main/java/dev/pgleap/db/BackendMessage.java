package dev.pgleap.db;

import dev.pgleap.db.transport.Transport;
import dev.pgleap.sql.Encoding;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A message from the server. Reading from it moves through its body. */
record BackendMessage(char type, ByteBuffer body) {
  static BackendMessage read(ServerConnection server, int maxLength) throws IOException {
    ByteBuffer header = ByteBuffer.wrap(server.read(1 + Integer.BYTES));
    int length = header.getInt(1) - Integer.BYTES; // The length counts its own four bytes.
    if (length < 0 || length > maxLength) {
      throw Transport.notPostgres();
    }
    return new BackendMessage((char) header.get(), ByteBuffer.wrap(server.read(length)));
  }

  /** All that has not been read, raw. */
  String rest() {
    return text(body.position(), body.remaining());
  }

  /** The next NUL-terminated string, raw. */
  String string() {
    int start = body.position();
    int length = 0;
    while (body.hasRemaining() && body.get() != 0) {
      length++;
    }
    return text(start, length);
  }

  /** The values of a DataRow, raw. */
  List<@Nullable String> columns() {
    List<@Nullable String> columns = new ArrayList<>();
    for (int left = body.getShort(); left > 0; left--) {
      int length = body.getInt();
      if (length < 0) {
        columns.add(null);
      } else {
        columns.add(text(body.position(), length));
        body.position(body.position() + length);
      }
    }
    return columns;
  }

  private String text(int start, int length) {
    return new String(body.array(), body.arrayOffset() + start, length, Encoding.RAW);
  }
}
