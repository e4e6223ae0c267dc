package dev.pgleap.db;

import java.io.IOException;
import java.nio.ByteBuffer;

/** Turns writes of any size into messages of 64 kB to 1 MB. A session reuses one buffer. */
final class SendBuffer {
  static final int SIZE = 64 * 1024;

  /** The server holds a whole message in memory before it looks at it. */
  private static final int MAX_MESSAGE = 1024 * 1024;

  /** Sends one message's worth. */
  interface Sender {
    void send(ByteBuffer data) throws IOException;
  }

  private final byte[] pending = new byte[SIZE];
  private int count;

  /** Small writes are gathered, and large ones go out with no copy. */
  void write(byte[] bytes, int offset, int length, Sender sender) throws IOException {
    if (count > 0 && length > SIZE - count) {
      sender.send(take());
    }
    if (length < SIZE) {
      System.arraycopy(bytes, offset, pending, count, length);
      count += length;
      return;
    }
    for (int sent = 0; sent < length; sent += MAX_MESSAGE) {
      sender.send(ByteBuffer.wrap(bytes, offset + sent, Math.min(MAX_MESSAGE, length - sent)));
    }
  }

  /** Drops what an abandoned COPY or large object left behind. */
  void clear() {
    count = 0;
  }

  /** Removes what has been gathered. It stays valid until the next write. */
  ByteBuffer take() {
    ByteBuffer data = ByteBuffer.wrap(pending, 0, count);
    count = 0;
    return data;
  }
}
