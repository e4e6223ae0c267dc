package dev.pgleap.restore.script;

import dev.pgleap.api.PgleapException;
import dev.pgleap.rows.CopyScanner;
import dev.pgleap.sql.Encoding;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.WritableByteChannel;

/**
 * Buffers a script or listing. Until {@link #flush} it keeps back the last few bytes, so that a
 * COPY terminator never leaves before the data in front of it has passed its checks.
 */
final class ScriptOutput {
  private static final int BUFFER_BYTES = 256 * 1024;
  private static final int KEPT_BACK = CopyScanner.TERMINATOR.length();

  /** So much is cheaper to write from where it lies than to copy. */
  private static final int WORTH_A_CALL = 128 * 1024;

  private final OutputStream stream;
  private final WritableByteChannel channel;
  private final ByteBuffer buffer = ByteBuffer.allocateDirect(BUFFER_BYTES + KEPT_BACK);

  ScriptOutput(OutputStream stream) {
    this.stream = stream;
    channel = Channels.newChannel(stream);
  }

  void write(String raw) throws IOException {
    write(ByteBuffer.wrap(raw.getBytes(Encoding.RAW)));
  }

  void write(ByteBuffer bytes) throws IOException {
    if (bytes.remaining() >= WORTH_A_CALL && bytes.isDirect()) {
      int keptFrom = bytes.limit() - KEPT_BACK;
      drain(0);
      send(bytes.slice(bytes.position(), keptFrom - bytes.position()));
      bytes.position(keptFrom);
    }
    while (bytes.hasRemaining()) {
      if (!buffer.hasRemaining()) {
        drain(KEPT_BACK);
      }
      int count = Math.min(bytes.remaining(), buffer.remaining());
      buffer.put(bytes.slice(bytes.position(), count));
      bytes.position(bytes.position() + count);
    }
  }

  /** Takes back a COPY terminator, or as much of one as the output ends in. */
  void retractTerminator() {
    byte[] tail = new byte[Math.min(KEPT_BACK, buffer.position())];
    int start = buffer.position() - tail.length;
    buffer.get(start, tail);
    String text = new String(tail, Encoding.RAW);
    for (int at = 0; at < text.length(); at++) {
      if (CopyScanner.TERMINATOR.startsWith(text.substring(at))) {
        buffer.position(start + at);
        return;
      }
    }
  }

  void flush() throws IOException {
    drain(0);
  }

  private void drain(int keep) throws IOException {
    int end = buffer.position();
    send(buffer.position(0).limit(end - keep));
    buffer.limit(end).compact();
  }

  private void send(ByteBuffer bytes) throws IOException {
    try {
      while (bytes.hasRemaining()) {
        channel.write(bytes);
      }
      stream.flush();
    } catch (IOException e) {
      buffer.clear();
      throw new PgleapException(
          "could not write to output file: " + e.getMessage(),
          "the output is incomplete; make room or choose another place, and run again",
          e);
    }
  }
}
