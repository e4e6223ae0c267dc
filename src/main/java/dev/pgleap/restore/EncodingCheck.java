package dev.pgleap.restore;

import dev.pgleap.io.ByteRuns;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CodingErrorAction;
import org.jspecify.annotations.Nullable;

/** Passes bytes on unchanged, and tells once if they are not valid in a character set. */
final class EncodingCheck implements ByteRuns {
  private static final int PIECE = 16 * 1024;

  private final ByteRuns runs;
  private final CharsetDecoder decoder;
  private final Runnable whenInvalid;

  /** Keeps the start of a character that the next run completes. */
  private final ByteBuffer undecoded = ByteBuffer.allocate(PIECE);

  private final CharBuffer decoded = CharBuffer.allocate(PIECE);
  private boolean invalid;

  EncodingCheck(ByteRuns runs, Charset charset, Runnable whenInvalid) {
    this.runs = runs;
    decoder = charset.newDecoder().onUnmappableCharacter(CodingErrorAction.IGNORE);
    this.whenInvalid = whenInvalid;
  }

  @Override
  public @Nullable ByteBuffer next() throws IOException {
    ByteBuffer run = runs.next();
    if (run == null) {
      return null;
    }
    for (int at = run.position(); at < run.limit() && !invalid; ) {
      int length = Math.min(run.limit() - at, undecoded.remaining());
      undecoded.put(run.slice(at, length)).flip();
      at += length;
      invalid = decoder.decode(undecoded, decoded.clear(), false).isMalformed();
      undecoded.compact();
      if (invalid) {
        whenInvalid.run();
      }
    }
    return run;
  }

  @Override
  public void close() throws IOException {
    runs.close();
  }
}
