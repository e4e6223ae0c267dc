package dev.pgleap.io;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A file opened again for direct I/O or for native calls, each when first asked for. Either is
 * empty where the source, the platform or the file system does not allow it.
 */
final class ReopenedFile implements Closeable {
  private final @Nullable FileSource file;
  private final IoContext context;
  private @Nullable FileSource direct;
  private @Nullable NativeFile nativeFile;
  private boolean triedDirect;
  private boolean triedNative;

  ReopenedFile(ByteSource source, IoContext context) {
    file = NativeFile.LINUX && source instanceof FileSource regular ? regular : null;
    this.context = context;
  }

  synchronized Optional<RangeReader> direct() {
    if (!triedDirect && file != null) {
      triedDirect = true;
      try {
        direct = openDirect(file);
      } catch (IOException | UnsupportedOperationException refused) {
        return Optional.empty();
      }
    }
    return direct == null
        ? Optional.empty()
        : Optional.of(new CountingReader(direct, context.counters(), true));
  }

  synchronized Optional<NativeFile> nativeFile() {
    if (!triedNative && file != null) {
      triedNative = true;
      try {
        nativeFile = openNative(file);
      } catch (IOException gone) {
        return Optional.empty();
      }
    }
    return Optional.ofNullable(nativeFile);
  }

  @Override
  public synchronized void close() throws IOException {
    triedDirect = true;
    triedNative = true;
    if (nativeFile != null) {
      nativeFile.close();
    }
    if (direct != null) {
      direct.close();
    }
  }

  /** Some file systems take the flag and refuse the reads, and tmpfs takes both and ignores it. */
  private @Nullable FileSource openDirect(FileSource original) throws IOException {
    if (Files.getFileStore(original.path()).type().equals("tmpfs")) {
      return null;
    }
    FileSource opened = FileSource.openDirect(original.path());
    ByteBuffer page = context.buffers().take(BufferPool.PAGE);
    try {
      opened.read(0, page);
      original.checkStillAtPath();
      return opened;
    } catch (IOException e) {
      opened.close();
      throw e;
    } finally {
      context.buffers().give(page);
    }
  }

  private static @Nullable NativeFile openNative(FileSource original) throws IOException {
    NativeFile opened = NativeFile.forReading(original.path(), original.size()).orElse(null);
    if (opened == null) {
      return null;
    }
    try {
      original.checkStillAtPath();
      return opened;
    } catch (IOException e) {
      opened.close();
      throw e;
    }
  }
}
