package dev.pgleap.check;

import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.api.Damage;
import dev.pgleap.api.Verification;
import dev.pgleap.format.Container;
import dev.pgleap.format.LayoutFindings;
import dev.pgleap.format.ReadPurpose;
import dev.pgleap.format.ReadSession;
import dev.pgleap.io.Failures;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;

/** Decodes and checks the data of many entries, on all processors. */
public final class Verifier {
  private static final int MAX_THREADS = 16;

  private Verifier() {}

  private record Report(
      List<Damage> damage,
      boolean checksummed,
      List<String> warnings,
      int tables,
      long rows,
      long largeObjects,
      long bytes)
      implements Verification {}

  /** Checks all data, and the container around it. */
  public static Verification verifyAll(Container container) throws IOException {
    List<TocEntry> entries = container.toc().entries().stream().filter(TocEntry::hasData).toList();
    List<EntryCheck> checks = new ArrayList<>();
    // Salvage finds all blocks before it reads any, so without offsets it waits for damage.
    try (ReadSession session = container.begin(entries, ReadPurpose.EXACT)) {
      if (session.mustWalk()) {
        List<EntryCheck> exact = run(session, entries, () -> false);
        int sound = (int) exact.stream().takeWhile(check -> check.damage() == null).count();
        // To go back, all of a pipe would have to be spooled.
        if (container.forwardOnly() || sound == entries.size()) {
          return report(session, exact);
        }
        // The cause may be where the last sound block ended.
        checks.addAll(exact.subList(0, Math.max(0, sound - 1)));
      }
    }
    try (ReadSession session = container.begin(entries, ReadPurpose.SALVAGE)) {
      checks.addAll(run(session, entries.subList(checks.size(), entries.size()), () -> false));
      return report(session, checks);
    }
  }

  private static Verification report(ReadSession session, List<EntryCheck> checks)
      throws IOException {
    List<FoundDamage> inEntries = damageOf(checks);
    LayoutFindings layout =
        session.checkLayout(inEntries.stream().map(FoundDamage::cause).toList());
    List<Damage> damage = new ArrayList<>(inEntries);
    layout.damage().forEach(problem -> damage.add(new FoundDamage(Optional.empty(), problem, 0)));
    List<EntryCheck> sound = checks.stream().filter(check -> check.damage() == null).toList();
    List<EntryCheck> tables = ofKind(sound, EntryKind.TABLE_DATA);
    return new Report(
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
    damage.add(new FoundDamage(Optional.empty(), problem, 0));
    return new Report(
        List.copyOf(damage),
        found.checksummed(),
        found.warnings(),
        found.tables(),
        found.rows(),
        found.largeObjects(),
        found.bytes());
  }

  /**
   * Checks entries that the session was begun for.
   *
   * @param cancelled polled between buffers; once true, an {@link InterruptedIOException} follows
   * @return the damage, in the order of the table of contents
   */
  public static List<FoundDamage> verify(
      ReadSession session, List<TocEntry> entries, BooleanSupplier cancelled) throws IOException {
    List<TocEntry> inStoredOrder = new ArrayList<>(entries);
    inStoredOrder.sort(Comparator.comparingInt(entry -> session.toc().indexOf(entry.dumpId())));
    List<FoundDamage> damage = damageOf(run(session, inStoredOrder, cancelled));
    try {
      session.checkWrapping();
    } catch (CorruptArchiveException e) {
      damage.add(new FoundDamage(Optional.empty(), e, 0));
    }
    return damage;
  }

  private static List<EntryCheck> run(
      ReadSession session, List<TocEntry> entries, BooleanSupplier cancelled) throws IOException {
    // A second reader of a pipe would only push the first one's data into a temporary file.
    int processors = session.forwardOnly() ? 1 : Runtime.getRuntime().availableProcessors();
    ExecutorService threads = Executors.newFixedThreadPool(Math.min(processors, MAX_THREADS));
    BooleanSupplier stopped = () -> threads.isShutdown() || cancelled.getAsBoolean();
    try {
      List<Future<EntryCheck>> pending = new ArrayList<>();
      for (TocEntry entry : entries) {
        Callable<EntryCheck> check = () -> new EntryCheck(session, entry, stopped).run();
        pending.add(threads.submit(check));
      }
      List<EntryCheck> checks = new ArrayList<>();
      for (Future<EntryCheck> check : pending) {
        checks.add(Failures.await(check));
      }
      return checks;
    } finally {
      threads.shutdown();
    }
  }

  private static List<FoundDamage> damageOf(List<EntryCheck> checks) {
    List<FoundDamage> found = new ArrayList<>();
    for (EntryCheck check : checks) {
      FoundDamage damage = check.damage();
      if (damage != null) {
        found.add(damage);
      }
    }
    return found;
  }

  private static List<EntryCheck> ofKind(List<EntryCheck> checks, EntryKind kind) {
    return checks.stream().filter(check -> check.entry().kind() == kind).toList();
  }
}
