package dev.pgleap.format.custom.locate;

import static java.util.Objects.requireNonNull;

import dev.pgleap.api.PgleapException;
import dev.pgleap.api.ReadOptions;
import dev.pgleap.format.Block;
import dev.pgleap.format.ReadPurpose;
import dev.pgleap.io.Cursor;
import dev.pgleap.io.Input;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The blocks of a custom archive. Many threads may read different blocks at once, in any order, and
 * no byte is walked twice. Damage is a {@link dev.pgleap.api.CorruptArchiveException} that names
 * the entry. Closing it closes the input and ends all waiting.
 *
 * <p>A file is read by position and a pipe in one pass, with two exceptions. To salvage a pipe, it
 * is copied to a file. And since a walk over a URL is a download, a restore that needs one makes it
 * once, and takes its blocks from that pass.
 */
public final class DataArea implements Closeable {
  public static final String INDEX_SUFFIX = ".pgleap-index";

  /** With {@link #hasStandardFraming}. */
  public static final int BLOCK_HEADER_BYTES = Framing.HEADER_BYTES;

  private final Input input;
  private final Framing framing;
  private final ReadOptions options;
  private final AtomicLong consumed = new AtomicLong();

  // At least one of these two is present, and a pass comes first.
  private volatile @Nullable PipedBlocks pass;
  private volatile @Nullable SeekableBlocks seekable;

  /** Takes charge of the input and of the cursor that has just read its table of contents. */
  public DataArea(Input input, Cursor afterToc, Toc toc, ReadOptions options) {
    this.input = input;
    this.options = options;
    framing = new Framing(input.name(), toc);
    if (input.forwardOnly()) {
      pass = new PipedBlocks(input, afterToc, framing, options, consumed, null);
    } else {
      seekable = new SeekableBlocks(input, afterToc, framing, options, consumed);
    }
  }

  /** Where later runs look for an archive's index. */
  public static Path indexBeside(Path archive) {
    return archive.resolveSibling(archive.getFileName() + INDEX_SUFFIX);
  }

  /**
   * Starts an operation, and announces the entries that it will open; those without data are
   * ignored. From a pipe, only these are kept when they are passed. Offsets that an earlier
   * operation found by means that this one may not use are forgotten.
   */
  public synchronized void expect(List<TocEntry> entries, ReadPurpose purpose) throws IOException {
    BitSet blocks = framing.blocksOf(entries);
    if (seekable == null && purpose == ReadPurpose.SALVAGE) {
      seekable = requireNonNull(pass).spoolIfUnread();
    }
    SeekableBlocks file = seekable;
    if (file == null) {
      requireNonNull(pass).expect(blocks);
      return;
    }
    try (PipedBlocks ended = pass) {
      pass = null;
    }
    file = file.suitedTo(purpose);
    seekable = file;
    file.expect(blocks, purpose);
    boolean anyOrder = purpose == ReadPurpose.DATABASE || purpose == ReadPurpose.EXACT;
    if (input.remote() && anyOrder && file.mustWalkFor(blocks)) {
      Cursor download = input.cursor(framing.toc().layout().end());
      PipedBlocks fresh = new PipedBlocks(input, download, framing, options, consumed, file);
      fresh.expect(blocks);
      pass = fresh;
    }
  }

  /** Whether the layout is that of every release since 7.1. */
  public boolean hasStandardFraming() {
    return framing.standard();
  }

  /** Whether blocks are best opened in order, and have no sizes. Ask after {@link #expect}. */
  public boolean forwardOnly() {
    return input.forwardOnly() || pass != null;
  }

  /** Whether nothing short of a walk finds the entries. Ask after {@link #expect}. */
  public boolean mustWalkFor(List<TocEntry> entries) {
    return input.forwardOnly() || seekable().mustWalkFor(framing.blocksOf(entries));
  }

  /** Whether a block, a second table of contents, another dump or the end follows the first. */
  public boolean followsToc() throws IOException {
    if (framing.count() == 0) {
      return trailingBytes().sound();
    }
    return seekable == null ? requireNonNull(pass).startsWithBlock() : seekable().startsWithBlock();
  }

  /** Lets the expected blocks of a pipe be opened more than once. Call it before opening any. */
  public void allowRereading() {
    if (seekable == null) {
      requireNonNull(pass).allowRereading();
    }
  }

  public Block open(TocEntry entry) throws IOException {
    int block = framing.blockOf(entry);
    PipedBlocks current = pass;
    return current == null ? seekable().open(block) : current.open(block);
  }

  /** The block's length with its framing, or -1 in a pipe. It may have to walk the block. */
  public long storedSize(TocEntry entry) throws IOException {
    return forwardOnly() ? -1 : seekable().size(framing.blockOf(entry));
  }

  /** Where the block starts, checked against its header. A pipe is read up to there. */
  public long offset(TocEntry entry) throws IOException {
    int block = framing.blockOf(entry);
    PipedBlocks current = pass;
    return current == null ? seekable().start(block) : current.start(block);
  }

  /**
   * Finds the end of the last block and looks at what follows it. A pipe is read up to there. Stray
   * bytes between two blocks, which salvage steps over, are damage here.
   */
  public TrailingBytes trailingBytes() throws IOException {
    PipedBlocks current = pass;
    return current == null ? seekable().trailingBytes() : current.trailingBytes();
  }

  /** Finds every block by exact means and saves the offsets: see formats/index.md. */
  public void writeIndex(Path file) throws IOException {
    if (input.forwardOnly()) {
      throw new PgleapException(
          input.name() + " cannot seek, so an index would be of no use",
          "save the archive to a file, without outer compression, and index that");
    }
    OffsetIndex.write(file, input, framing, seekable().exactStarts());
  }

  /** Archive bytes, framing included, that readers of blocks have consumed so far. */
  public long storedBytesRead() {
    return consumed.get();
  }

  @Override
  public void close() throws IOException {
    try (input;
        PipedBlocks piped = pass;
        SeekableBlocks file = seekable) {
      // Closes those that are present.
    }
  }

  private SeekableBlocks seekable() {
    return requireNonNull(seekable);
  }
}
