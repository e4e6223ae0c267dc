package dev.pgleap.io;

import com.sun.nio.file.ExtendedOpenOption;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Objects;
import java.util.Optional;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * A regular file. It is opened again for direct I/O or for native calls when either is first asked
 * for; both are empty where the platform or the file system does not allow them.
 */
final class FileSource implements ByteSource {
  private final Path path;
  private final SharedFile file;
  private final long size;
  private final @Nullable Object identity;
  private @Nullable SharedFile direct;
  private @Nullable NativeFile nativeFile;
  private boolean triedDirect = !NativeFile.LINUX;
  private boolean triedNative;

  FileSource(Path path) throws IOException {
    this.path = path;
    identity = identityOf(path);
    file = new SharedFile(path, StandardOpenOption.READ);
    size = file.size();
  }

  Path path() {
    return path;
  }

  @Override
  public String name() {
    return path.toString();
  }

  @Override
  public long size() {
    return size;
  }

  @Override
  public int read(long position, ByteBuffer into) throws IOException {
    return file.read(position, into);
  }

  /** For reads that bypass the page cache, all of which must be page-aligned. */
  synchronized Optional<RangeReader> direct() {
    if (!triedDirect) {
      triedDirect = true;
      try {
        // Some file systems take the flag and refuse the reads; tmpfs takes both and ignores it.
        if (!Files.getFileStore(path).type().equals("tmpfs")) {
          direct = new SharedFile(path, StandardOpenOption.READ, ExtendedOpenOption.DIRECT);
          direct.read(0, BufferPool.allocate(BufferPool.PAGE));
          checkStillAtPath();
        }
      } catch (IOException | UnsupportedOperationException refused) {
        IOUtils.closeQuietly(direct);
        direct = null;
      }
    }
    return Optional.ofNullable(direct);
  }

  synchronized Optional<NativeFile> nativeFile() {
    if (!triedNative) {
      triedNative = true;
      nativeFile = NativeFile.open(path, Libc.O_RDONLY).orElse(null);
      try {
        checkStillAtPath();
      } catch (IOException gone) {
        IOUtils.closeQuietly(nativeFile);
        nativeFile = null;
      }
    }
    return Optional.ofNullable(nativeFile);
  }

  @Override
  public synchronized void close() throws IOException {
    triedDirect = true;
    triedNative = true;
    try (file;
        SharedFile second = direct;
        NativeFile third = nativeFile) {
      // Closes those that were opened.
    }
  }

  /** Fails unless the path still names this file, which a newer backup may have replaced. */
  private void checkStillAtPath() throws IOException {
    if (!Objects.equals(identity, identityOf(path))) {
      throw new IOException(path + " has been replaced");
    }
  }

  private static @Nullable Object identityOf(Path path) throws IOException {
    return Files.readAttributes(path, BasicFileAttributes.class).fileKey();
  }
}
