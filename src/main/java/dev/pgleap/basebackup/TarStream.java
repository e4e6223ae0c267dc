package dev.pgleap.basebackup;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.codec.Codec;
import dev.pgleap.codec.Unwrapped;
import dev.pgleap.format.StoredFile;
import dev.pgleap.format.tar.TarFormat;
import dev.pgleap.format.tar.TarReader;
import dev.pgleap.io.ByteSource;
import dev.pgleap.io.Cursor;
import dev.pgleap.io.Input;
import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** One tar of a backup, read from its start, whatever its compression. For one thread at a time. */
final class TarStream implements Closeable {
  /** Enough to tell a tar from the compression around one. */
  static final int HEAD_BYTES = 512;

  final Codec codec;
  final Input input;
  final Cursor cursor;
  private final @Nullable Unwrapped wrapping;
  private final TarReader reader;

  /** Takes charge of the source. */
  TarStream(ByteSource source, Run run) throws IOException {
    Input stored = run.io.open(source);
    Cursor start;
    byte[] head;
    try {
      start = Reading.cursor(stored, null, run.jobs);
      head = start.peek(HEAD_BYTES);
    } catch (IOException e) {
      stored.close();
      throw e;
    }
    codec = isTar(head) ? Codec.NONE : Codec.ofFile(head);
    wrapping =
        codec == Codec.NONE
            ? null
            : new Unwrapped(
                stored, run.decoders.decodeAhead(codec, new StoredFile(stored, start), false, 0));
    input = wrapping == null ? stored : run.io.open(wrapping);
    cursor = wrapping == null ? start : input.cursor(0);
    reader = new TarReader(input, cursor);
  }

  static boolean isTar(byte[] head) {
    return TarFormat.recognises(new String(head, ISO_8859_1));
  }

  /** Leaves the cursor at the next member's data; null once the whole tar has proved sound. */
  TarReader.@Nullable Header next() throws IOException {
    TarReader.Header header = reader.next();
    if (header == null && wrapping != null) {
      wrapping.finish();
    }
    return header;
  }

  /** The member's bytes, or one more than the most, without moving. */
  byte[] peek(TarReader.Header member, int most) throws IOException {
    int wanted = (int) Math.min(member.size(), most + 1L);
    byte[] bytes = cursor.peek(wanted);
    if (bytes.length < wanted) {
      throw endsInside(input, cursor, member.name());
    }
    return bytes;
  }

  static CorruptArchiveException endsInside(Input tar, Cursor cursor, String path) {
    return new CorruptArchiveException(
        tar.name(),
        cursor.position(),
        "it ends inside \"" + Names.text(path) + "\", so it is truncated");
  }

  /** Damage to the compression reads as an early end, and is the better explanation of one. */
  String explain(CorruptArchiveException damage) {
    CorruptArchiveException cause = wrapping == null ? null : wrapping.damage();
    return cause == null
        ? damage.problem() + " (byte " + damage.offset() + " of the tar)"
        : cause.problem() + " (byte " + cause.offset() + ')';
  }

  @Override
  public void close() throws IOException {
    cursor.close();
    input.close();
  }
}
