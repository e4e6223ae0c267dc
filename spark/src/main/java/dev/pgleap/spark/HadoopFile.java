package dev.pgleap.spark;

import dev.pgleap.api.SeekableSource;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.AccessDeniedException;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/** A file of one of Hadoop's file systems, which is opened at the first read. */
final class HadoopFile implements SeekableSource {
  private static final int MAX_READ = 1 << 20;

  private final FileSystem system;
  private final FileStatus status;
  private @Nullable FSDataInputStream stream;
  private byte[] bytes = new byte[0];
  private boolean closed;

  private HadoopFile(FileSystem system, Path path) throws IOException {
    this.system = system;
    status = system.getFileStatus(path);
  }

  static HadoopFile at(Path path, Configuration settings) throws IOException {
    FileSystem system = path.getFileSystem(settings);
    // Hadoop's checksum files lie only beside what Hadoop wrote, and may be older than the dump.
    return new HadoopFile(system instanceof LocalFileSystem local ? local.getRaw() : system, path);
  }

  long modified() {
    return status.getModificationTime();
  }

  @Override
  public String name() {
    return nameOf(status.getPath());
  }

  /** Without a password that the path may have. */
  static String nameOf(Path path) {
    return path.toString().replaceFirst("^([^/]*//[^/:]*):[^/]*@", "$1@");
  }

  @Override
  public long size() {
    return status.getLen();
  }

  /** Seeking, unlike a positioned read, lets an object store go on with the request it has open. */
  @Override
  public synchronized int read(long position, ByteBuffer into) throws IOException {
    if (closed) {
      throw new IOException(name() + " is closed");
    }
    if (stream == null) {
      stream = system.open(status.getPath());
    }
    int wanted = Math.min(into.remaining(), MAX_READ);
    if (bytes.length < wanted) {
      bytes = new byte[wanted];
    }
    stream.seek(position);
    int count = stream.readNBytes(bytes, 0, wanted);
    into.put(bytes, 0, count);
    return count == 0 ? -1 : count;
  }

  @Override
  public Optional<SeekableSource> sibling(String name) throws IOException {
    try {
      Path folder = status.getPath().getParent();
      return Optional.of(
          new HadoopFile(system, new Path(folder, new Path(null, null, "./" + name))));
    } catch (FileNotFoundException missing) {
      return Optional.empty();
    } catch (AccessDeniedException denied) {
      // A bucket that may not be listed answers so for an index that is not there.
      if (name.endsWith(Dumps.INDEX_SUFFIX)) {
        return Optional.empty();
      }
      throw denied;
    }
  }

  @Override
  public synchronized void close() throws IOException {
    closed = true;
    if (stream != null) {
      stream.close();
      stream = null;
    }
  }
}
