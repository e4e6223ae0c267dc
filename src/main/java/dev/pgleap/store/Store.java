package dev.pgleap.store;

import dev.pgleap.io.ByteSource;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOSupplier;

/** A folder of files, wherever it lies. Callers pass only plain file names. Thread-safe. */
public interface Store {
  long MISSING = -1;

  /** The folder's name for messages, free of secrets. */
  String name();

  /** The name for messages of a file, which need not exist. */
  String nameOf(String file);

  /** A file's length, or {@link #MISSING}. */
  long size(String file) throws IOException;

  ByteSource open(String file) throws IOException;

  /** For a file that is read once from start to end; the source need not seek. */
  default ByteSource openInOrder(String file) throws IOException {
    return open(file);
  }

  /** Whether opening a file takes a slow request. */
  default boolean isRemote() {
    return false;
  }

  /** The names of the files and folders. The caller closes the stream. */
  Stream<String> list() throws IOException;

  /**
   * What {@link #walk} finds.
   *
   * @param path with slashes, and one at its end for a folder. In a bucket it may be any text, so
   *     check it before making a local path of it
   */
  record File(String path, long size, IOSupplier<ByteSource> source) {}

  /** The files at any depth, in no order. A store need not list the folders. */
  default List<File> walk() throws IOException {
    List<File> files = new ArrayList<>();
    try (Stream<String> names = list()) {
      for (String name : names.toList()) {
        files.add(new File(name, size(name), () -> open(name)));
      }
    }
    return files;
  }
}
