package dev.pgleap.basebackup;

import static java.util.Objects.requireNonNull;

import dev.pgleap.api.SkipStrategy;
import dev.pgleap.basebackup.Manifest.Listed;
import dev.pgleap.io.ByteSource;
import dev.pgleap.io.Cursor;
import dev.pgleap.io.Input;
import dev.pgleap.io.Ranges;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.Optional;
import org.apache.commons.io.function.IOSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One file of a backup, which is read forwards and checked on the way. Either all of it passes
 * through its checksum, or only some blocks are read, and their own checksums vouch for them. For
 * one thread at a time.
 */
final class BackupFile implements Closeable {
  final Backup backup;
  final String path;
  final long size;

  private final Run run;
  private final @Nullable IOSupplier<ByteSource> source;
  private final PageCheck pages;
  private @Nullable Input input;
  private @Nullable Cursor cursor;
  private @Nullable FileChecksum checksum;
  private @Nullable WalCheck wal;
  private @Nullable IncrementalHeader header;

  /** Null while all of the file is to be read. */
  private @Nullable Ranges wanted;

  private long position;

  /** A file of a folder, which is opened if it comes to be read. */
  BackupFile(Backup backup, String path, long size, @Nullable IOSupplier<ByteSource> source) {
    this.backup = backup;
    this.path = path;
    this.size = size;
    this.source = source;
    run = backup.run;
    pages = new PageCheck(backup, path);
    checksum = backup.audit.checksumFor(path);
  }

  /** The member at whose data the tar stands. */
  BackupFile(Backup backup, String path, long size, TarStream tar) throws IOException {
    this(backup, path, size, (IOSupplier<ByteSource>) null);
    input = tar.input;
    cursor = tar.cursor;
    wal = backup.audit.walThatWants(path, size);
  }

  boolean isIncremental() {
    return Names.isIncremental(path);
  }

  /** What the manifest says, unless the file may have been changed behind its back. */
  Optional<Listed> listed() {
    return backup.audit.listed(path);
  }

  /** The open file, if it is a local one whose blocks the kernel could share. */
  Optional<Input> local() throws IOException {
    return source == null
        ? Optional.empty()
        : Optional.of(input()).filter(open -> open.path().isPresent());
  }

  /** Whether reading the file would check anything. */
  boolean isChecked() {
    return backup.audit.checksContents(path);
  }

  /** Of an incremental file, before anything else is read. */
  IncrementalHeader header() throws IOException {
    if (header == null) {
      IncrementalHeader.Bytes next =
          count -> {
            ByteBuffer bytes = ByteBuffer.allocate(count);
            pass(position + count, bytes);
            return bytes.flip();
          };
      header = backup.parse(path, () -> IncrementalHeader.read(next, size));
    }
    return header;
  }

  /**
   * Says, before any is read, that only these blocks will be. It changes nothing for an incremental
   * file, since only the file's checksum covers its header.
   */
  void willRead(BitSet blocks) throws IOException {
    boolean part = (long) blocks.cardinality() * Pages.BYTES < size;
    if (source != null && part && !isIncremental() && (checksum == null || pages.isOn())) {
      wanted = blocks.isEmpty() ? null : Reading.plan(input(), blocks, run.skip);
    }
  }

  /** Where a block lies in this file. */
  long offsetOf(int block) {
    return header == null ? (long) block * Pages.BYTES : header.offsetOf(block);
  }

  /** Fills the buffer with consecutive blocks, of which only the file's last may be partial. */
  void read(int firstBlock, ByteBuffer into) throws IOException {
    run.stop.check();
    long offset = offsetOf(firstBlock);
    if (wanted == null) {
      pass(offset, null);
    } else {
      skipTo(offset, wanted);
    }
    int start = into.position();
    pass(offset + into.remaining(), into);
    pages.check(into.slice(start, into.position() - start), firstBlock);
  }

  /** Reads and checks everything, for no other end. */
  void check() throws IOException {
    if (isChecked() && pages.isOn()) {
      BitSet blocks = isIncremental() ? header().blocks() : new BitSet();
      blocks.set(0, isIncremental() ? 0 : (int) Math.min(size / Pages.BYTES, Pages.PER_SEGMENT));
      ByteBuffer buffer = run.io.buffers().take();
      try {
        for (int end = 0, block; (block = blocks.nextSetBit(end)) >= 0; ) {
          end = Math.min(blocks.nextClearBit(block), block + buffer.capacity() / Pages.BYTES);
          read(block, buffer.clear().limit((end - block) * Pages.BYTES));
        }
      } finally {
        run.io.buffers().give(buffer);
      }
    } else if (isChecked() && isIncremental()) {
      header();
    }
    finish(true);
  }

  /** Completes the checks of what was read. A folder's file that was not needed is left alone. */
  void finish() throws IOException {
    finish(source == null || cursor != null);
  }

  @Override
  public void close() throws IOException {
    run.bytesPassed.add(size - position);
    position = size;
    if (source != null) {
      closeSource();
    }
  }

  private void finish(boolean used) throws IOException {
    if (used && wanted != null && checksum != null && pages.needsFileChecksum()) {
      startAgain();
    }
    boolean inFull = used && wanted == null;
    if (inFull && (checksum != null || wal != null)) {
      pass(size, null);
    }
    String mismatch =
        inFull && checksum != null ? backup.audit.mismatch(path, size, checksum) : null;
    if (mismatch != null) {
      pages.blame(mismatch);
    } else {
      pages.leaveToAudit();
    }
  }

  private void startAgain() throws IOException {
    closeSource();
    run.bytesPassed.add(-position);
    position = 0;
    wanted = null;
  }

  private void skipTo(long offset, Ranges plan) throws IOException {
    Cursor at = cursor();
    long endOfRun = plan.endOfRunAt(offset);
    if (plan.endOfRunAt(position) == endOfRun) {
      at.wantUpTo(endOfRun);
      at.moveTo(offset, SkipStrategy.Move.READ);
    } else {
      at.moveTo(offset);
      at.wantUpTo(endOfRun);
    }
    run.bytesPassed.add(offset - position);
    position = offset;
  }

  /** Reads on to a position, through the checks, and into the buffer if there is one. */
  private void pass(long end, @Nullable ByteBuffer into) throws IOException {
    Cursor at = cursor();
    while (position < end) {
      ByteBuffer bytes = at.nextRun(end - position);
      if (bytes == null) {
        throw TarStream.endsInside(input(), at, path);
      }
      position += bytes.remaining();
      run.bytesPassed.add(bytes.remaining());
      if (checksum != null && wanted == null) {
        checksum.update(bytes);
      }
      if (wal != null) {
        wal.accept(bytes);
      }
      if (into != null) {
        into.put(bytes);
      } else {
        run.stop.check();
      }
    }
  }

  private Input input() throws IOException {
    if (input == null) {
      input = run.io.open(requireNonNull(source).get());
      if (input.size() != size) {
        throw backup.damaged(path, "its size changed while the backup was being read");
      }
    }
    return input;
  }

  private Cursor cursor() throws IOException {
    if (cursor == null) {
      cursor = Reading.cursor(input(), wanted, run.jobs);
    }
    return cursor;
  }

  private void closeSource() throws IOException {
    try (Input opened = input;
        Cursor reading = cursor) {
      input = null;
      cursor = null;
    }
  }
}
