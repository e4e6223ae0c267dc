package dev.pgleap.check;

import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.api.Damage;
import dev.pgleap.api.Verification;
import dev.pgleap.format.Container;
import dev.pgleap.format.LayoutFindings;
import dev.pgleap.format.ReadPurpose;
import dev.pgleap.format.ReadSession;
import dev.pgleap.progress.Observers;
import dev.pgleap.progress.ProgressMeter;
import dev.pgleap.progress.Stop;
import dev.pgleap.rows.DataCheck;
import dev.pgleap.rows.EntryCheck;
import dev.pgleap.rows.FoundDamage;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Checks a whole archive, carrying on past damage. */
public final class Verifier {
  private Verifier() {}

  private record Outcome(
      List<Damage> damage,
      boolean checksummed,
      List<String> warnings,
      int tables,
      long rows,
      long largeObjects,
      long bytes)
      implements Verification {}

  /** Checks all data, and the container around it. */
  public static Verification verifyAll(Container container, Observers observers)
      throws IOException {
    List<TocEntry> entries = container.toc().entries().stream().filter(TocEntry::hasData).toList();
    List<EntryCheck> checks = new ArrayList<>();
    int jobs = DataCheck.threads(container.forwardOnly());
    try (Stop stop = new Stop(observers);
        ProgressMeter progress = new ProgressMeter(observers, jobs, entries.size())) {
      // A salvage session locates all blocks before it reads any. Without offsets that is a second
      // pass over the file, so such an archive gets one only after a plain read has met damage.
      try (ReadSession session = container.begin(entries, ReadPurpose.EXACT)) {
        if (session.mustWalk()) {
          List<EntryCheck> exact = DataCheck.run(session, entries, stop, progress);
          int sound = (int) exact.stream().takeWhile(check -> check.damage() == null).count();
          // To go back, all of a pipe would have to be spooled.
          if (container.forwardOnly() || sound == entries.size()) {
            return report(session, exact);
          }
          // The last sound block is checked again, since a wrong length in it may be the cause.
          checks.addAll(exact.subList(0, Math.max(0, sound - 1)));
          progress.countDone(checks.size() - entries.size());
        }
      }
      try (ReadSession session = container.begin(entries, ReadPurpose.SALVAGE)) {
        List<TocEntry> rest = entries.subList(checks.size(), entries.size());
        checks.addAll(DataCheck.run(session, rest, stop, progress));
        return report(session, checks);
      }
    }
  }

  private static Verification report(ReadSession session, List<EntryCheck> checks)
      throws IOException {
    List<FoundDamage> inEntries = DataCheck.damage(checks);
    LayoutFindings layout =
        session.checkLayout(inEntries.stream().map(FoundDamage::cause).toList());
    List<Damage> damage = new ArrayList<>(inEntries);
    layout.damage().forEach(problem -> damage.add(FoundDamage.outsideData(problem)));
    List<EntryCheck> sound = checks.stream().filter(check -> check.damage() == null).toList();
    List<EntryCheck> tables = ofKind(sound, EntryKind.TABLE_DATA);
    return new Outcome(
        List.copyOf(damage),
        layout.checksummed(),
        layout.warnings(),
        tables.size(),
        tables.stream().mapToLong(EntryCheck::rows).sum(),
        ofKind(sound, EntryKind.BLOBS).stream().mapToLong(EntryCheck::rows).sum(),
        sound.stream().mapToLong(EntryCheck::bytes).sum());
  }

  /** The findings, with damage that lies outside all data. */
  public static Verification adding(Verification found, CorruptArchiveException problem) {
    List<Damage> damage = new ArrayList<>(found.damage());
    damage.add(FoundDamage.outsideData(problem));
    return new Outcome(
        List.copyOf(damage),
        found.checksummed(),
        found.warnings(),
        found.tables(),
        found.rows(),
        found.largeObjects(),
        found.bytes());
  }

  private static List<EntryCheck> ofKind(List<EntryCheck> checks, EntryKind kind) {
    return checks.stream().filter(check -> check.entry().kind() == kind).toList();
  }
}
