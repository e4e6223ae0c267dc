package dev.pgleap.plan;

import dev.pgleap.api.RestoreFlag;
import dev.pgleap.api.RestoreOptions;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.Comparator;
import java.util.List;

/**
 * Everything that a restore will do, for a script and a database alike. Entries may be rewritten
 * copies of the archive's or made up; stored data is found by dump ID.
 *
 * @param drops the entries to drop first, in the order of dropping
 * @param steps in the order of a serial restore: by pass, then as given
 * @param disablesTriggers whether triggers are off while rows load
 */
public record Plan(
    Toc toc,
    RestoreOptions options,
    List<TocEntry> drops,
    List<Step> steps,
    boolean disablesTriggers) {
  public Plan {
    drops = List.copyOf(drops);
    steps = steps.stream().sorted(Comparator.comparing(step -> Pass.of(step.entry()))).toList();
  }

  /** Turns triggers off, if asked to, only around rows that arrive without any schema. */
  public Plan(Toc toc, RestoreOptions options, List<TocEntry> drops, List<Step> steps) {
    this(
        toc,
        options,
        drops,
        steps,
        options.has(RestoreFlag.DISABLE_TRIGGERS) && steps.stream().noneMatch(Step::schema));
  }

  /** A part of this plan, to be carried out just as it would have been within the whole. */
  public Plan with(List<TocEntry> someDrops, List<Step> someSteps) {
    return new Plan(toc, options, someDrops, someSteps, disablesTriggers);
  }

  public boolean has(RestoreFlag flag) {
    return options.has(flag);
  }

  /** Whether the planner added the entry, which the archive does not have. */
  public boolean isMadeUp(TocEntry entry) {
    return toc.find(entry.dumpId()) == null;
  }

  /** The entries whose stored data is read. */
  public List<TocEntry> dataEntries() {
    return steps.stream().filter(Step::readsData).map(Step::entry).toList();
  }

  /** Whether the user set the transactions, which also makes every error fatal. */
  public boolean explicitTransactions() {
    return has(RestoreFlag.SINGLE_TRANSACTION) || options.transactionSize() > 0;
  }

  /** Whether sessions may run as another user than the one who logged in. */
  public boolean switchesUser() {
    return has(RestoreFlag.USE_SET_SESSION_AUTHORIZATION) || has(RestoreFlag.DISABLE_TRIGGERS);
  }
}
