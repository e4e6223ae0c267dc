package dev.pgleap.db;

import dev.pgleap.sql.Encoding;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A message from the server. Reading from it moves through its body. */
record Packet(char type, ByteBuffer body) {
  Packet(char type, byte[] body) {
    this(type, ByteBuffer.wrap(body));
  }

  /** The length on the wire counts its own four bytes. */
  static int bodyLength(int length) throws IOException {
    if (length < Integer.BYTES) {
      throw new IOException("the server sent a message of impossible length");
    }
    return length - Integer.BYTES;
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
