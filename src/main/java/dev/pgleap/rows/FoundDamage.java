package dev.pgleap.rows;

import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.api.Damage;
import dev.pgleap.api.Entry;
import dev.pgleap.toc.EntryView;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.Optional;

/** Damage as the public API shows it. */
public record FoundDamage(Optional<Entry> entry, CorruptArchiveException cause, long rowsBefore)
    implements Damage {

  public static FoundDamage in(
      Toc toc, TocEntry entry, CorruptArchiveException cause, long rowsBefore) {
    return new FoundDamage(Optional.of(new EntryView(entry, toc.encoding())), cause, rowsBefore);
  }

  /** Damage that lies in no entry's data. */
  public static FoundDamage outsideData(CorruptArchiveException cause) {
    return new FoundDamage(Optional.empty(), cause, 0);
  }

  @Override
  public String file() {
    return cause.file();
  }

  @Override
  public long offset() {
    return cause.offset();
  }

  @Override
  public String problem() {
    return cause.problem();
  }

  @Override
  public String toString() {
    return String.valueOf(cause.getMessage());
  }
}
