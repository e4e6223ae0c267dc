package dev.pgleap.check;

import dev.pgleap.api.ArchiveFormat;
import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.api.Damage;
import dev.pgleap.api.Verification;
import dev.pgleap.format.Container;
import dev.pgleap.format.LayoutReport;
import dev.pgleap.format.custom.locate.Purpose;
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
    List<EntryCheck> checks = checkPastDamage(container, entries);
    List<Damage> damage = new ArrayList<>(damageOf(checks));
    LayoutReport layout = container.checkLayout();
    for (CorruptArchiveException problem : layout.damage()) {
      if (damage.stream().noneMatch(known -> known.problem().contains(problem.problem()))) {
        damage.add(new FoundDamage(Optional.empty(), problem, 0));
      }
    }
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
   * Checks entries that the caller has announced with {@link Container#expect}.
   *
   * @param cancelled polled between buffers; once true, an {@link InterruptedIOException} follows
   * @return the damage, in the order of the table of contents
   */
  public static List<FoundDamage> verify(
      Container container, List<TocEntry> entries, BooleanSupplier cancelled) throws IOException {
    List<TocEntry> inStoredOrder = new ArrayList<>(entries);
    inStoredOrder.sort(Comparator.comparingInt(entry -> container.toc().indexOf(entry.dumpId())));
    List<FoundDamage> damage = damageOf(run(container, inStoredOrder, cancelled));
    try {
      container.checkWrapping();
    } catch (CorruptArchiveException e) {
      damage.add(new FoundDamage(Optional.empty(), e, 0));
    }
    return damage;
  }

  /** Salvage finds all blocks before it reads any, so without offsets it waits for damage. */
  private static List<EntryCheck> checkPastDamage(Container container, List<TocEntry> entries)
      throws IOException {
    List<EntryCheck> checks = new ArrayList<>();
    if (container.format() == ArchiveFormat.CUSTOM) {
      boolean pipe = container.forwardOnly();
      container.expect(entries, Purpose.EXACT);
      if (container.custom("verify").area().mustWalkFor(entries)) {
        List<EntryCheck> exact = run(container, entries, () -> false);
        int sound = (int) exact.stream().takeWhile(check -> check.damage() == null).count();
        // To go back, all of a pipe would have to be spooled.
        if (pipe || sound == entries.size()) {
          return exact;
        }
        // The cause may be where the last sound block ended.
        checks.addAll(exact.subList(0, Math.max(0, sound - 1)));
      }
    }
    container.expect(entries, Purpose.SALVAGE);
    checks.addAll(run(container, entries.subList(checks.size(), entries.size()), () -> false));
    return checks;
  }

  private static List<EntryCheck> run(
      Container container, List<TocEntry> entries, BooleanSupplier cancelled) throws IOException {
    // A second reader of a pipe would only push the first one's data into a temporary file.
    int processors = container.forwardOnly() ? 1 : Runtime.getRuntime().availableProcessors();
    ExecutorService threads = Executors.newFixedThreadPool(Math.min(processors, MAX_THREADS));
    BooleanSupplier stopped = () -> threads.isShutdown() || cancelled.getAsBoolean();
    try {
      List<Future<EntryCheck>> pending = new ArrayList<>();
      for (TocEntry entry : entries) {
        Callable<EntryCheck> check = () -> new EntryCheck(container, entry, stopped).run();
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
