package dev.pgleap.format;

import dev.pgleap.io.ByteRuns;
import java.io.Closeable;
import java.io.IOException;

/** The large objects of one {@code BLOBS} entry, in stored order. */
public interface LargeObjects extends Closeable {
  /** Moves to the next object and returns its unsigned OID, or 0 after the last. */
  long nextOid() throws IOException;

  /** The decoded contents of the current object; close them before moving on. */
  ByteRuns contents() throws IOException;
}
