package dev.pgleap.format;

import dev.pgleap.api.ArchiveFormat;
import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.toc.DataEntries;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An open archive of any format. Its data is read in a {@link ReadSession}. */
public abstract class Container implements Closeable {
  protected final ArchiveFile file;
  protected final Toc toc;
  private final ArchiveFormat format;
  private final TocEnd tocEnd;
  private @Nullable List<CorruptArchiveException> tocDamage;

  /** Tells whether the last entry is followed by what the format calls for. A pipe may block. */
  public interface TocEnd {
    boolean isSound() throws IOException;
  }

  protected Container(ArchiveFormat format, ArchiveFile file, Toc toc, TocEnd tocEnd) {
    this.format = format;
    this.file = file;
    this.toc = toc;
    this.tocEnd = tocEnd;
  }

  /** Starts one operation, which will open these entries, probably in this order. */
  public abstract ReadSession begin(List<TocEntry> entries, ReadPurpose purpose) throws IOException;

  /** The archive's name for messages, free of secrets. */
  public String name() {
    return file.input().name();
  }

  public final ArchiveFormat format() {
    return format;
  }

  public final Toc toc() {
    return toc;
  }

  /** The length of the file; -1 for a pipe, a compressed file or a directory. */
  public long size() {
    return file.input().size();
  }

  /** Whether this is a pipe or a compressed file, where no session can go back. */
  public boolean forwardOnly() {
    return file.input().forwardOnly();
  }

  /**
   * What shows, without reading any data, that the table of contents has lost entries or has
   * changed where it describes data.
   */
  public final synchronized List<CorruptArchiveException> tocDamage() throws IOException {
    if (tocDamage == null) {
      List<CorruptArchiveException> found =
          new ArrayList<>(DataEntries.contradictions(toc, name()));
      if (!tocEnd.isSound()) {
        String problem =
            "the table of contents may have lost entries: unknown bytes follow the %s that it counts"
                .formatted(toc.entries().size());
        found.add(new CorruptArchiveException(name(), toc.layout().end(), problem));
      }
      tocDamage = found.stream().map(file::explain).toList();
    }
    return tocDamage;
  }

  /** Ends all sessions, and any waiting in them. */
  @Override
  public final void close() throws IOException {
    try {
      closeInput();
    } finally {
      file.decoders().close();
    }
  }

  protected void closeInput() throws IOException {
    file.input().close();
  }
}
