package dev.pgleap.store;

import dev.pgleap.io.ByteSource;
import java.io.IOException;
import java.util.stream.Stream;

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

  /** The names of the files. The caller closes the stream. */
  Stream<String> list() throws IOException;
}
