package dev.pgleap.format.custom.locate;

import dev.pgleap.format.Block;
import dev.pgleap.format.ReadPurpose;
import dev.pgleap.io.Cursor;
import dev.pgleap.io.Input;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * The blocks of a custom archive. Many threads may read different blocks at once, in any order, and
 * no byte is walked twice. Damage is a {@link dev.pgleap.api.CorruptArchiveException} that names
 * the entry. Closing it closes the input and ends all waiting.
 */
public interface DataArea extends Closeable {
  /** Takes charge of the input and of the cursor that has just read its table of contents. */
  static DataArea open(Input input, Cursor afterToc, Toc toc) {
    if (input.forwardOnly()) {
      return new PipedArea(input, afterToc, toc, (block, start) -> {});
    }
    return input.remote()
        ? new RemoteArea(input, afterToc, toc)
        : new SeekableArea(input, afterToc, toc);
  }

  /**
   * Announces the entries that will be opened; those without data are ignored. From a pipe, only
   * these are kept when they are passed.
   */
  void expect(List<TocEntry> entries, ReadPurpose purpose) throws IOException;

  /** Whether blocks are best opened in order, and have no sizes. Ask after {@link #expect}. */
  boolean forwardOnly();

  /** Whether nothing short of a walk finds the entries. Ask after {@link #expect}. */
  boolean mustWalkFor(List<TocEntry> entries);

  /** Whether a block, a second table of contents, another dump or the end follows the first. */
  boolean followsToc() throws IOException;

  /** Lets the expected blocks of a pipe be opened more than once. Call it before opening any. */
  void allowRereading();

  Block open(TocEntry entry) throws IOException;

  /** The block's length with its framing, or -1 in a pipe. It may have to walk the block. */
  long storedSize(TocEntry entry) throws IOException;

  /** Where the block starts, checked against its header. A pipe is read up to there. */
  long offset(TocEntry entry) throws IOException;

  /**
   * Finds the end of the last block and looks at what follows it. A pipe is read up to there. Stray
   * bytes between two blocks, which salvage steps over, are damage here.
   */
  TrailingBytes trailingBytes() throws IOException;

  /** Finds every block by exact means and saves the offsets: see formats/index.md. */
  void writeIndex(Path file) throws IOException;

  /** Archive bytes, framing included, that readers of blocks have consumed so far. */
  long storedBytesRead();

  /** Where later runs look for an archive's index. */
  static Path indexBeside(Path archive) {
    return archive.resolveSibling(archive.getFileName() + ".pgleap-index");
  }
}
