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
import java.util.Optional;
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

  public Toc toc() {
    return toc;
  }

  /** Makes sure of the table of contents, which a plain dump in a pipe has only once it is read. */
  public void readToc() throws IOException {}

  /** False for an instalment of a plain dump in a pipe, if more follow. */
  public boolean hasAllEntries() {
    return true;
  }

  /** Refuses the output of pg_dumpall, unless one of its databases was chosen. */
  public void requireOneDatabase() throws IOException {}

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
      readToc();
      List<CorruptArchiveException> found =
          new ArrayList<>(DataEntries.contradictions(toc(), name()));
      found.replaceAll(file::explain);
      Optional.ofNullable(damageAtEnd()).ifPresent(found::add);
      tocDamage = List.copyOf(found);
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

  /** What shows that entries are missing behind the last one. */
  protected @Nullable CorruptArchiveException damageAtEnd() throws IOException {
    String problem =
        "the table of contents may have lost entries: unknown bytes follow the %s that it counts"
            .formatted(toc.entries().size());
    return tocEnd.isSound()
        ? null
        : file.explain(new CorruptArchiveException(name(), toc.layout().end(), problem));
  }

  protected void closeInput() throws IOException {
    file.input().close();
  }
}
