package dev.pgleap.basebackup;

import dev.pgleap.api.CombineOptions.CopyMethod;
import dev.pgleap.api.CombineOptions.SyncMethod;
import dev.pgleap.api.ManifestChecksum;
import dev.pgleap.api.PgleapException;
import dev.pgleap.basebackup.Manifest.Listed;
import dev.pgleap.io.ByteSource;
import dev.pgleap.io.Cursor;
import dev.pgleap.io.Failures;
import dev.pgleap.io.Input;
import dev.pgleap.io.OutputFile;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One file of the output. Each of its bytes is written once, in one of several passes, each of
 * which goes forwards. For one thread at a time.
 */
final class CombinedFile {
  /** The disk is set to work after this much, rather than by the sync at the end. */
  private static final int WRITEBACK_BYTES = 8 << 20;

  private final OutputTree tree;
  private final String path;
  private final long length;
  private final ManifestChecksum algorithm;
  private @Nullable ScatteredCrc crc;
  private boolean created;

  CombinedFile(OutputTree tree, String path, long length) {
    this.tree = tree;
    this.path = path;
    this.length = length;
    algorithm = tree.algorithmFor(path);
    crc = algorithm == ManifestChecksum.CRC32C ? new ScatteredCrc(length) : null;
  }

  /** Makes all of this file a copy of another, which lends it its checksum if that fits. */
  void copy(BackupFile source) throws IOException {
    Optional<Listed> known =
        source.listed().filter(file -> file.algorithm() == algorithm && file.size() == length);
    if (known.isPresent()) {
      crc = null;
    }
    try (Pass pass = new Pass(true, shareWhole(source))) {
      pass.take(source, 0, length);
      pass.end();
    }
    source.finish();
    tree.written(path, known.isPresent() ? known.get() : listing());
  }

  /** Makes all of this file these bytes. */
  void write(byte[] bytes) throws IOException {
    try (Pass pass = new Pass(true, false)) {
      pass.roomAt(0, bytes.length).put(bytes);
      pass.end();
    }
    finish();
  }

  Pass begin(boolean last) throws IOException {
    return new Pass(last, false);
  }

  /** To be called once the last pass is closed. */
  void finish() throws IOException {
    tree.written(path, listing());
  }

  private Listed listing() throws IOException {
    if (algorithm == ManifestChecksum.NONE || tree.options.dryRun()) {
      return Listed.withoutChecksum(length);
    }
    if (crc != null) {
      return new Listed(length, algorithm, FileChecksum.hexOfCrc(crc.value()));
    }
    // A digest needs the bytes in order, which only the finished file has.
    FileChecksum digest = new FileChecksum(algorithm);
    try (Input input = tree.run.io.open(ByteSource.open(tree.place(path)));
        Cursor cursor = input.cursor(0)) {
      for (ByteBuffer bytes; (bytes = cursor.nextRun(length)) != null; ) {
        digest.update(bytes);
      }
    }
    return new Listed(length, algorithm, digest.hex());
  }

  /** Links or clones the file if that was asked for, and returns whether it did. */
  private boolean shareWhole(BackupFile source) throws IOException {
    CopyMethod method = tree.options.copyMethod();
    boolean asked = method == CopyMethod.LINK || method == CopyMethod.CLONE;
    Input local = asked && !tree.options.dryRun() ? source.local().orElse(null) : null;
    if (local == null) {
      return false;
    }
    Path place = tree.place(path);
    try {
      if (method == CopyMethod.LINK) {
        Files.createLink(place, local.path().orElseThrow());
      } else {
        try (OutputFile out = tree.modes.createFile(place)) {
          out.reflink(local);
        }
      }
      return true;
    } catch (IOException e) {
      throw new PgleapException(
          "could not %s \"%s\": %s"
              .formatted(method.name().toLowerCase(Locale.ROOT), local.name(), Failures.reason(e)),
          "that needs the backups and the output on one file system that offers it; or use --copy",
          e);
    }
  }

  /** Gathers neighbouring blocks, from whatever source, into large writes. */
  final class Pass implements Closeable {
    private final boolean last;

    /** Null if nothing is to be written. */
    private final @Nullable OutputFile out;

    private final ByteBuffer buffer = tree.run.io.buffers().take();
    private long bufferStart;
    private long sinceWriteback;

    private Pass(boolean last, boolean shared) throws IOException {
      this.last = last;
      if (shared || tree.options.dryRun()) {
        out = null;
      } else if (created) {
        out = OutputFile.reopen(tree.place(path));
      } else {
        out = tree.modes.createFile(tree.place(path));
        created = true;
        if (!last && length >= WRITEBACK_BYTES && tree.options.copyMethod() != CopyMethod.CLONE) {
          out.reserve(length);
        }
      }
    }

    /** Takes so many bytes of a source, from the start of a block on, to the same place here. */
    void take(BackupFile source, int firstBlock, long bytes) throws IOException {
      long start = (long) firstBlock * Pages.BYTES;
      Input local =
          out != null && tree.copiesRanges(source.backup) ? source.local().orElse(null) : null;
      boolean inPlace =
          out == null
              || (local != null && out.copy(local, source.offsetOf(firstBlock), start, bytes));
      if (inPlace && crc == null && !source.isChecked()) {
        return;
      }
      if (inPlace) {
        flush(true);
      }
      for (long done = 0; done < bytes; ) {
        ByteBuffer room = roomAt(start + done, bytes - done);
        int block = firstBlock + (int) (done / Pages.BYTES);
        done += room.remaining();
        source.read(block, room);
        if (inPlace) {
          flush(false);
        }
      }
    }

    void zeros(int firstBlock, int blocks) throws IOException {
      byte[] page = new byte[Pages.BYTES];
      for (long block = firstBlock; block < firstBlock + blocks; block++) {
        roomAt(block * Pages.BYTES, Pages.BYTES).put(page);
      }
    }

    void end() throws IOException {
      flush(true);
    }

    @Override
    public void close() throws IOException {
      tree.run.io.buffers().give(buffer);
      if (out != null) {
        out.close();
      }
    }

    /** The part of the buffer that the caller must fill with the bytes from a position on. */
    private ByteBuffer roomAt(long position, long most) throws IOException {
      if (position != bufferStart + buffer.position() || !buffer.hasRemaining()) {
        flush(true);
        bufferStart = position;
      }
      int at = buffer.position();
      int count = (int) Math.min(most, buffer.remaining());
      return buffer.position(at + count).slice(at, count);
    }

    private void flush(boolean write) throws IOException {
      int count = buffer.flip().remaining();
      if (crc != null && count > 0) {
        crc.add(bufferStart, buffer);
      }
      if (write && out != null) {
        out.write(bufferStart, buffer);
        sinceWriteback += count;
        if (last
            && sinceWriteback >= WRITEBACK_BYTES
            && tree.options.syncMethod() != SyncMethod.NONE) {
          out.startWriteback(bufferStart + count, tree.run.io.background());
          sinceWriteback = 0;
        }
      }
      bufferStart += count;
      buffer.clear();
    }
  }
}
