package dev.pgleap.format;

import dev.pgleap.api.ArchiveFormat;
import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.api.PgleapException;
import dev.pgleap.format.custom.locate.Purpose;
import dev.pgleap.io.EntryData;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;

/**
 * An open archive of any format. Entries are told apart by dump ID alone. Several threads may read
 * different entries at once, in any order; damage is a {@link CorruptArchiveException} that names
 * the entry.
 */
public interface Container extends Closeable {
  /** The archive's name for messages, free of secrets. */
  String name();

  ArchiveFormat format();

  Toc toc();

  /**
   * What shows, without reading any data, that the table of contents has lost entries or has
   * changed where it describes data.
   */
  List<CorruptArchiveException> tocDamage() throws IOException;

  /** The length of the file; -1 for a pipe, a compressed file or a directory. */
  long size();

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
  EntryData openRows(TocEntry entry) throws IOException;

  LargeObjects openLargeObjects(TocEntry entry) throws IOException;

  /**
   * The entry's size as stored, or -1 where input that only goes forward cannot tell. Waits for the
   * locator if it has to, and ends promptly once the container is closed.
   */
  long storedSize(TocEntry entry) throws IOException;

  /** As {@link #storedSize}, but input that only goes forward is read through the entry to tell. */
  long measure(TocEntry entry) throws IOException;

  /** Stored bytes that readers of entries have consumed so far; for progress, from any thread. */
  long storedBytesRead();

  /**
   * The offset of the entry's block as pg_restore would know it by now, for its "Data Pos": the
   * recorded one, or that of a block passed on the way to one opened earlier, or else 0.
   */
  long knownOffset(TocEntry entry) throws IOException;

  /**
   * Makes the last check on the data read, once all expected entries have been. Where only the
   * compression around an archive has a checksum, this reads to the end of the input.
   */
  void finish() throws IOException;

  /**
   * Reads any compression around the archive to its end, even if the data has checksums of its own:
   * no other checksum covers the table of contents.
   */
  void checkWrapping() throws IOException;

  /** Whether the data has no checksum but the one that {@link #finish} checks. */
  boolean checksummedOnlyAtEnd();

  /** Checks all that is not an entry's data, once every entry has been read. */
  LayoutReport checkLayout() throws IOException;

  /** The blocks of a custom archive. {@code action} is the verb for refusing another format. */
  CustomStorage custom(String action) throws PgleapException;
}
