package dev.pgleap.format;

import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.format.custom.locate.Purpose;
import dev.pgleap.toc.TocEntry;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;

/**
 * How one format keeps entries' bytes. {@link Container} describes the methods of the same name.
 */
interface Storage extends Closeable {
  boolean forwardOnly();

  void expect(List<TocEntry> entries, Purpose purpose) throws IOException;

  void allowRereading();

  default long size() {
    return -1;
  }

  StoredEntry open(TocEntry entry) throws IOException;

  long storedSize(TocEntry entry) throws IOException;

  long storedBytesRead();

  default long knownOffset(TocEntry entry) throws IOException {
    return 0;
  }

  /** Adds what is wrong or odd outside the entries' data, which has all been read. */
  void checkLayout(List<CorruptArchiveException> damage, List<String> warnings) throws IOException;
}
