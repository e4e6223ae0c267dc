package dev.pgleap.io;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.pgleap.api.PgleapException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;

/**
 * A temporary file that only its owner can open. On Unix it loses its name at once, so not even
 * {@code kill -9} leaves it behind. Any thread may read while another appends.
 */
public final class Spool implements ByteSource {
  private final SharedFile file;
  private final String name;
  private volatile long size;

  /** Creates an empty spool for bytes that messages say came from {@code name}. */
  public Spool(String name) throws IOException {
    this.name = name;
    try {
      file = new SharedFile(Files.createTempFile("pgleap", ".spool"), READ, WRITE, DELETE_ON_CLOSE);
    } catch (IOException e) {
      throw cannotWrite(e);
    }
  }

  /** Consumes all of {@code bytes}, and returns the position that they were written at. */
  public synchronized long append(ByteBuffer bytes) throws IOException {
    long start = size;
    long end = start;
    try {
      while (bytes.hasRemaining()) {
        end += file.write(end, bytes);
      }
    } catch (IOException e) {
      throw cannotWrite(e);
    }
    size = end;
    return start;
  }

  /** Frees the disk space, once nothing will read what was written. */
  public synchronized void clear() throws IOException {
    file.truncate();
    size = 0;
  }

  @Override
  public String name() {
    return name;
  }

  /** The bytes appended so far. */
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

  private static PgleapException cannotWrite(IOException cause) {
    return new PgleapException(
        "could not write a temporary file in \"%s\": %s"
            .formatted(System.getProperty("java.io.tmpdir"), Failures.reason(cause)),
        "set TMPDIR to a folder with more room, or save the archive to a file first",
        cause);
  }
}
