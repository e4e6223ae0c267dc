package dev.pgleap.restore.database;

import dev.pgleap.catalog.SqlText;
import dev.pgleap.db.SqlError;
import dev.pgleap.plan.step.Plan;
import dev.pgleap.plan.step.RunSettings;
import dev.pgleap.plan.step.Step;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The tables that wait for the other tables' rows, because a check calls a function that may read
 * them. Such a table is tried in its turn, and again at the end. Where a load cannot be repeated,
 * it waits untried. Safe to share between jobs.
 */
final class PostponedLoads {
  private static final String CHECK_VIOLATION = "23514";
  private static final String RAISED_BY_FUNCTION = "P0";
  private static final Pattern QUERY = Pattern.compile("(?i)\\bfrom\\b");

  private final Toc toc;
  private final boolean repeatable;
  private final Map<Integer, Step.Load> waiting = new LinkedHashMap<>();
  private final Set<Integer> unfinished = new HashSet<>();
  private final Set<Integer> begun = new HashSet<>();

  /** The running loads that began while other rows were still to come. */
  private final Set<Integer> early = new HashSet<>();

  private int lastRoundSize = Integer.MAX_VALUE;
  private boolean lastRound;

  PostponedLoads(Plan plan, boolean forwardOnly) {
    toc = plan.toc();
    RunSettings settings = plan.settings();
    repeatable =
        !forwardOnly && !settings.transactions().explicit() && !settings.loading().salvage();
    plan.dataEntries().forEach(data -> unfinished.add(data.dumpId()));
  }

  /** Hears that it is a load's turn, and returns whether it waits instead. */
  synchronized boolean waitsUntried(Step.Load load) {
    TocEntry data = load.entry();
    waiting.remove(data.dumpId());
    boolean firstTurn = begun.add(data.dumpId());
    if (lastRound || unfinished.size() < 2 || data.kind() != EntryKind.TABLE_DATA) {
      return false;
    }
    boolean onlyOnce = !repeatable || data.copyStatement().isEmpty();
    if (data.dependencies().stream().anyMatch(waiting::containsKey)
        || (firstTurn && onlyOnce && mayReadTables(data))) {
      waiting.put(data.dumpId(), load);
      return true;
    }
    if (!onlyOnce) {
      early.add(data.dumpId());
    }
    return false;
  }

  /** Hears of a failed COPY, and returns whether it will be tried again. */
  synchronized boolean waitsAfter(TocEntry data, SqlError error) {
    String state = error.sqlState();
    boolean waits =
        early.contains(data.dumpId())
            && (state.equals(CHECK_VIOLATION) || state.startsWith(RAISED_BY_FUNCTION))
            && (tableOf(data) == null || !checkFunctions(data).isEmpty());
    if (waits) {
      waiting.put(data.dumpId(), new Step.Load(data));
    }
    return waits;
  }

  /** Hears that a load's turn is over, and returns whether it needs another. */
  synchronized boolean endTurn(Step.Load load) {
    early.remove(load.entry().dumpId());
    boolean waits = isWaiting(load);
    if (!waits) {
      unfinished.remove(load.entry().dumpId());
    }
    return waits;
  }

  synchronized boolean isWaiting(Step step) {
    return step instanceof Step.Load load && waiting.containsKey(load.entry().dumpId());
  }

  /** The loads to try now; none at the end. After a round that got nowhere, errors count. */
  synchronized List<Step.Load> nextRound() {
    lastRound = waiting.size() >= lastRoundSize;
    lastRoundSize = waiting.isEmpty() ? Integer.MAX_VALUE : waiting.size();
    return List.copyOf(waiting.values());
  }

  /** Once a table waits, any function may be reading that one through another function. */
  private boolean mayReadTables(TocEntry data) {
    return checkFunctions(data).stream()
        .anyMatch(function -> !waiting.isEmpty() || QUERY.matcher(function.definition()).find());
  }

  /** The archive's functions in the checks of a table, of its parents and of their domains. */
  private List<TocEntry> checkFunctions(TocEntry data) {
    List<TocEntry> functions = new ArrayList<>();
    Set<Integer> seen = new HashSet<>();
    Deque<TocEntry> open = new ArrayDeque<>();
    for (TocEntry user = tableOf(data); user != null; user = open.poll()) {
      int checks = user.definition().indexOf(" CHECK ");
      for (int id : user.dependencies()) {
        TocEntry used = toc.find(id);
        if (used != null && used.kind() == EntryKind.FUNCTION && checks >= 0) {
          String name = used.tag().replaceFirst("\\([^(]*\\z", "");
          if (new SqlText(toc, user.definition().substring(checks)).mentions(name)) {
            functions.add(used);
          }
        } else if (used != null
            && (used.kind() == EntryKind.TABLE || used.kind() == EntryKind.DOMAIN)
            && seen.add(id)) {
          open.add(used);
        }
      }
    }
    return functions;
  }

  private @Nullable TocEntry tableOf(TocEntry data) {
    return data.dependencies().isEmpty() ? null : toc.find(data.dependencies().get(0));
  }
}
