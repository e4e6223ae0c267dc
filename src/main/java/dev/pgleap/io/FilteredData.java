package dev.pgleap.io;

import dev.pgleap.api.CorruptArchiveException;
import java.io.IOException;

/** A layer on top of an entry's bytes, which leaves it to them to say where damage lies. */
public abstract class FilteredData implements EntryData {
  protected final EntryData source;

  protected FilteredData(EntryData source) {
    this.source = source;
  }

  @Override
  public final CorruptArchiveException damaged(String problem) {
    return source.damaged(problem);
  }

  @Override
  public void close() throws IOException {
    source.close();
  }
}
