package dev.pgleap.io;

import dev.pgleap.api.CorruptArchiveException;

/** Bytes of one entry, which know where they come from. */
public interface EntryData extends ByteRuns {
  /** Describes damage found in these bytes, adding the file, the offset reached and the entry. */
  CorruptArchiveException damaged(String problem);
}
