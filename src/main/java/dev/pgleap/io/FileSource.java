package dev.pgleap.io;

import com.sun.nio.file.ExtendedOpenOption;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A regular file. */
final class FileSource implements ByteSource {
  private final Path path;
  private final SharedFile file;
  private final long size;
  private final @Nullable Object identity;

  private FileSource(Path path, OpenOption... options) throws IOException {
    this.path = path;
    identity = identityOf(path);
    file = new SharedFile(path, options);
    size = file.size();
  }

  static FileSource open(Path path) throws IOException {
    return new FileSource(path, StandardOpenOption.READ);
  }

  /** Opens the file for reads that bypass the page cache, all of which must be page-aligned. */
  static FileSource openDirect(Path path) throws IOException {
    return new FileSource(path, StandardOpenOption.READ, ExtendedOpenOption.DIRECT);
  }

  Path path() {
    return path;
  }

  /** Fails unless the path still names this file, which tonight's backup may have replaced. */
  void checkStillAtPath() throws IOException {
    if (!Objects.equals(identity, identityOf(path))) {
      throw new IOException(path + " has been replaced");
    }
  }

  @Override
  public String name() {
    return path.toString();
  }

  @Override
  public Access access() {
    return Access.LOCAL;
  }

  @Override
  public long size() {
    return size;
  }

  @Override
  public int read(long position, ByteBuffer into) throws IOException {
    return file.read(position, into);
  }

  @Override
  public void close() throws IOException {
    file.close();
  }

  private static @Nullable Object identityOf(Path path) throws IOException {
    return Files.readAttributes(path, BasicFileAttributes.class).fileKey();
  }
}
