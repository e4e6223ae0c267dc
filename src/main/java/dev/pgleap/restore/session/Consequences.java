package dev.pgleap.restore.session;

import dev.pgleap.db.SqlError;
import dev.pgleap.plan.step.Step;
import dev.pgleap.plan.target.Cause;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Traces an error back to the failure that it follows from. That takes a dependency in the archive,
 * and an error of the sort that the failure explains.
 */
final class Consequences {
  /** Something undefined; a foreign key with no key to point at; a view that is not populated. */
  private static final Set<String> OF_ABSENCE =
      Set.of("42704", "42883", "42P01", "42703", "3F000", "3D000", "42830", "55000");

  /** A second primary key or identity; rows that are there already. */
  private static final Set<String> OF_PRESENCE = Set.of("42P16", "55000", "23505");

  private static final Set<Cause> NEVER_CONSEQUENCES =
      Set.of(Cause.ROLE_MISSING, Cause.TABLESPACE_MISSING, Cause.NOTHING_TO_DROP);

  private final Toc toc;

  // By dump ID, the first entry to blame for an object that is absent, in the way, or has no rows.
  private final Map<Integer, TocEntry> absent = new HashMap<>();
  private final Map<Integer, TocEntry> present = new HashMap<>();
  private final Map<Integer, TocEntry> empty = new HashMap<>();

  Consequences(Toc toc) {
    this.toc = toc;
  }

  /** Takes each error in turn. Returns the entry that failed first, or null if the error is new. */
  @Nullable TocEntry trace(Step.OfEntry step, SqlError error, Cause cause) {
    TocEntry entry = step.entry();
    boolean inTheWay =
        step instanceof Step.Drop ? cause != Cause.NOTHING_TO_DROP : cause == Cause.ALREADY_EXISTS;
    TocEntry origin = null;
    if (!(step instanceof Step.Drop) && !NEVER_CONSEQUENCES.contains(cause)) {
      if (inTheWay || OF_PRESENCE.contains(error.sqlState())) {
        origin = search(entry, present);
        inTheWay |= origin != null;
      }
      if (origin == null && OF_ABSENCE.contains(error.sqlState())) {
        origin = search(entry, absent);
      }
      if (cause == Cause.ORPHAN_ROWS) {
        origin = search(entry, empty);
      }
    }
    TocEntry blamed = origin == null ? entry : origin;
    if (inTheWay) {
      // A schema that exists says nothing of what is in it.
      if (entry.kind() != EntryKind.SCHEMA) {
        present.putIfAbsent(entry.dumpId(), blamed);
      }
    } else if (step instanceof Step.Load && !entry.dependencies().isEmpty()) {
      empty.putIfAbsent(entry.dependencies().get(0), blamed);
    } else if (step instanceof Step.Define && failedInDefinition(entry, error)) {
      absent.putIfAbsent(entry.dumpId(), blamed);
    }
    return origin;
  }

  /** As opposed to the setting of its tablespace or owner, which leaves the object there. */
  private static boolean failedInDefinition(TocEntry entry, SqlError error) {
    return !entry.definition().isBlank() && error.statement().contains(entry.definition().strip());
  }

  /** Looks at the entry, and then at all that it depends on, nearest first. */
  private @Nullable TocEntry search(TocEntry entry, Map<Integer, TocEntry> failures) {
    if (failures.isEmpty()) {
      return null;
    }
    Set<Integer> seen = new HashSet<>();
    Deque<TocEntry> queue = new ArrayDeque<>();
    for (TocEntry next = entry; next != null; next = queue.poll()) {
      if (failures.containsKey(next.dumpId())) {
        return failures.get(next.dumpId());
      }
      for (int id : next.dependencies()) {
        TocEntry dependency = toc.find(id);
        if (dependency != null && seen.add(id)) {
          queue.add(dependency);
        }
      }
    }
    return null;
  }
}
