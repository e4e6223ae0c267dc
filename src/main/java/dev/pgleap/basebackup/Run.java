package dev.pgleap.basebackup;

import dev.pgleap.api.BackupChecks;
import dev.pgleap.api.BackupDamage;
import dev.pgleap.api.CorruptBackupException;
import dev.pgleap.api.Message;
import dev.pgleap.api.ReadOptions;
import dev.pgleap.api.SkipStrategy;
import dev.pgleap.codec.Decoders;
import dev.pgleap.io.IoContext;
import dev.pgleap.progress.Observers;
import dev.pgleap.progress.ProgressMeter;
import dev.pgleap.progress.Stop;
import dev.pgleap.progress.Work;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import org.apache.commons.io.function.IOConsumer;
import org.jspecify.annotations.Nullable;

/** What the threads of one operation on backups share, and what they have found. Thread-safe. */
public final class Run implements AutoCloseable {
  private static final int MOST_FINDINGS = 10_000;

  final IoContext io;
  final Decoders decoders;
  final Stop stop;
  final Observers observers;
  final Optional<SkipStrategy> skip;
  final int jobs;

  /** Null if the backups are taken on trust. */
  final @Nullable BackupChecks checks;

  final LongAdder bytesPassed = new LongAdder();
  final LongAdder pagesChecked = new LongAdder();
  final LongAdder walRecords = new LongAdder();

  private final List<BackupDamage> damage = new ArrayList<>();
  private final Set<String> warnings = new LinkedHashSet<>();
  private boolean collecting;

  /** To be made and closed on the thread that asked for the work. */
  public Run(IoContext io, ReadOptions options, int jobs, @Nullable BackupChecks checks) {
    this.io = io;
    this.jobs = jobs;
    this.checks = checks;
    decoders = new Decoders(io);
    observers = Observers.of(options);
    stop = new Stop(observers);
    skip = options.skip();
  }

  /** From now on damage is noted, and the work goes on. */
  synchronized void collectDamage() {
    collecting = true;
  }

  /** Throws the damage, unless it is being collected. */
  synchronized void found(CorruptBackupException found) throws CorruptBackupException {
    if (!collecting) {
      throw found;
    }
    if (damage.size() < MOST_FINDINGS) {
      damage.add(found.damage());
    }
  }

  /** Does a piece of work that damage ends, and returns whether it was done. */
  boolean attempt(Work work) throws IOException {
    try {
      work.run();
      return true;
    } catch (CorruptBackupException e) {
      found(e);
      return false;
    }
  }

  synchronized void warn(String text, @Nullable String hint) {
    if (warnings.add(text)) {
      observers.messages().report(Message.warning(text, hint));
    }
  }

  synchronized List<BackupDamage> damage() {
    return List.copyOf(damage);
  }

  synchronized List<String> warnings() {
    return List.copyOf(warnings);
  }

  /** Counts backups as entries, and their files' bytes whether they are read or passed over. */
  ProgressMeter meter(List<Backup> backups) {
    ProgressMeter meter = new ProgressMeter(observers, 1, backups.size());
    List<Manifest> manifests = backups.stream().flatMap(each -> each.manifest().stream()).toList();
    long total = manifests.stream().mapToLong(Manifest::bytes).sum();
    boolean known = manifests.size() == backups.size();
    meter.follow(bytesPassed::sum, known ? OptionalLong.of(total) : OptionalLong.empty());
    return meter;
  }

  /** Starts the items in order. No thread is still at work when this returns or throws. */
  <T> void inParallel(List<T> items, int threads, IOConsumer<T> action) throws IOException {
    AtomicInteger next = new AtomicInteger();
    Work worker =
        () -> {
          for (int at; !stop.isRequested() && (at = next.getAndIncrement()) < items.size(); ) {
            action.accept(items.get(at));
          }
        };
    List<Thread> started = new ArrayList<>();
    while (started.size() < Math.min(threads, items.size())) {
      started.add(stop.spawn("backup", worker));
    }
    for (Thread thread : started) {
      while (thread.isAlive()) {
        stop.join(thread);
      }
    }
    stop.check();
  }

  @Override
  public void close() {
    decoders.close();
    stop.close();
  }
}
