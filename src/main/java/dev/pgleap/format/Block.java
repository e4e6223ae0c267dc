package dev.pgleap.format;

import dev.pgleap.io.ByteRuns;
import java.io.IOException;

/**
 * One entry's stored bytes, still compressed, without their framing. A table has one stream. Large
 * objects have one each: call {@link #nextOid}, then {@link #next} until it gives null. Read to the
 * very end, since the last checks are made there and the next block is found for free.
 */
public interface Block extends ByteRuns {
  /** Moves to the next large object and returns its unsigned OID, or 0 after the last. */
  long nextOid() throws IOException;

  /** How far into the archive the reading has come. */
  long position();
}
