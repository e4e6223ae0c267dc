package dev.pgleap.format;

import dev.pgleap.api.CorruptArchiveException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** What a check found outside the entries' data, without the damage that is already known. */
public final class LayoutFindings {
  private final List<CorruptArchiveException> known;
  private final List<CorruptArchiveException> damage = new ArrayList<>();
  private final List<String> warnings = new ArrayList<>();
  private final boolean checksummed;

  LayoutFindings(List<CorruptArchiveException> known, boolean checksummed) {
    this.known = known;
    this.checksummed = checksummed;
  }

  /** Damage at the place of the first one quoted, whose message includes theirs. */
  public static CorruptArchiveException quoting(String problem, CorruptArchiveException... quoted) {
    var damage = new CorruptArchiveException(quoted[0].file(), quoted[0].offset(), problem);
    Stream.of(quoted).forEach(damage::addSuppressed);
    return quoted[0].place().map(at -> damage.in(at.entryId(), at.kind())).orElse(damage);
  }

  public void add(CorruptArchiveException found) {
    if (Stream.concat(known.stream(), damage.stream()).noneMatch(old -> tellsOf(old, found))) {
      damage.add(found);
    }
  }

  public void anotherDumpAt(long offset) {
    warnings.add(
        "more dumps follow in this file, from byte %s on; only the first is checked and restored"
                .formatted(offset)
            + " (tail -c +%s FILE gives the rest)".formatted(offset + 1));
  }

  public List<CorruptArchiveException> damage() {
    return List.copyOf(damage);
  }

  public List<String> warnings() {
    return List.copyOf(warnings);
  }

  /** Whether a checksum covered all data that was read. */
  public boolean checksummed() {
    return checksummed;
  }

  private static boolean tellsOf(Throwable report, CorruptArchiveException found) {
    return report.equals(found)
        || (report instanceof CorruptArchiveException old
            && old.place().isPresent()
            && old.place().equals(found.place()))
        || Stream.of(report.getSuppressed()).anyMatch(quoted -> tellsOf(quoted, found));
  }
}
