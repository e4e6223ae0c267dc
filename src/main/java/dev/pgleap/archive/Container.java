package dev.pgleap.archive;

import dev.pgleap.api.ArchiveFormat;
import dev.pgleap.io.ByteRuns;
import dev.pgleap.locate.Purpose;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;

/**
 * An open archive of any format. Entries are told apart by dump ID alone. Several threads may read
 * different entries at once, in any order; damage is a {@link
 * dev.pgleap.api.CorruptArchiveException} that names the entry.
 */
public interface Container extends Closeable {
  /** The archive's name for messages, free of secrets. */
  String name();

  ArchiveFormat format();

  Toc toc();

  /**
   * Whether the input only goes forward. Then an expected entry that is passed, or is still being
   * read when a later one is opened, waits in a temporary file.
   */
  boolean forwardOnly();

  /** Announces the entries whose data will be opened, in the likely order, before opening any. */
  void expect(List<TocEntry> entries, Purpose purpose) throws IOException;

  /** Lets the expected entries be opened more than once, spooling them if the input is a pipe. */
  void allowRereading() throws IOException;

  /** Decoded COPY or INSERT text, verbatim. A missing COPY terminator is damage. */
  ByteRuns openRows(TocEntry entry) throws IOException;

  LargeObjects openLargeObjects(TocEntry entry) throws IOException;

  /**
   * The entry's size as stored, or -1 where input that only goes forward cannot tell. Waits for the
   * locator if it has to, and ends promptly once the container is closed.
   */
  long storedSize(TocEntry entry) throws IOException;

  /** Stored bytes that readers of entries have consumed so far; for progress, from any thread. */
  long storedBytesRead();
}
