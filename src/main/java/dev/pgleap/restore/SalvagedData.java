package dev.pgleap.restore;

import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.db.SqlError;
import dev.pgleap.format.ReadSession;
import dev.pgleap.io.ByteRuns;
import dev.pgleap.rows.FoundDamage;
import dev.pgleap.rows.SalvagedRows;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Keeps the rows in front of damage, and the list of what is lost. Safe to share between jobs. */
final class SalvagedData {
  private final ReadSession session;
  private final Map<Place, String> losses =
      new ConcurrentSkipListMap<>(
          Comparator.comparingInt(Place::dumpId).thenComparingLong(Place::oid));
  private final Map<Integer, Long> rowLimits = new ConcurrentHashMap<>();

  private record Place(int dumpId, long oid) {}

  SalvagedData(ReadSession session) throws IOException {
    this.session = session;
    session.allowRereading();
    for (CorruptArchiveException damage : session.container().tocDamage()) {
      lose(0, 1 + losses.size(), "the table of contents", "whatever the damage hides", damage);
    }
  }

  /** Well-formed text up to the damage, which goes on the list. */
  ByteRuns rows(TocEntry entry) {
    return new SalvagedRows(
        session,
        entry,
        rowLimits.getOrDefault(entry.dumpId(), Long.MAX_VALUE),
        damage -> loseRows(entry, damage.rowsBefore(), damage.cause()));
  }

  /**
   * Damaged compressed data can decode to rows that have the right shape and nonsense in them. If
   * the server refused a row of a damaged table, the next reading ends before that row.
   *
   * @return whether loading the table again is worthwhile
   */
  boolean stopBefore(TocEntry entry, SqlError refusal) throws IOException {
    OptionalLong line = refusal.copyLine();
    FoundDamage damage = line.isPresent() ? damageOf(entry) : null;
    if (damage == null) {
      return false;
    }
    long kept = line.getAsLong() - 1;
    if (kept >= rowLimits.getOrDefault(entry.dumpId(), damage.rowsBefore())) {
      return false;
    }
    rowLimits.put(entry.dumpId(), kept);
    loseRows(entry, kept, damage.cause());
    return true;
  }

  void loseEndOfLargeObject(TocEntry entry, long oid, CorruptArchiveException damage) {
    lose(entry.dumpId(), oid, "large object " + oid, "its end; the rest is unverified", damage);
  }

  /** Gives up a group's objects behind the last one reached, which is 0 if there was none. */
  void loseLargeObjects(TocEntry entry, long lastOid, CorruptArchiveException damage) {
    lose(
        entry.dumpId(),
        Long.MAX_VALUE,
        "large objects " + session.toc().displayName(entry),
        lastOid == 0 ? "the contents of all" : "the contents of any stored after " + lastOid,
        damage);
  }

  void loseFinalChecksum(CorruptArchiveException damage) {
    lose(0, 0, "the archive as a whole", "its checksum, so all rows are unverified", damage);
  }

  List<String> losses() {
    return List.copyOf(losses.values());
  }

  /** Gives each loss with its entry, which is null for the archive as a whole. */
  void forEachLoss(BiConsumer<@Nullable TocEntry, String> action) {
    losses.forEach((place, text) -> action.accept(session.toc().find(place.dumpId()), text));
  }

  private @Nullable FoundDamage damageOf(TocEntry entry) throws IOException {
    List<FoundDamage> found = new ArrayList<>();
    try (ByteRuns rows = new SalvagedRows(session, entry, Long.MAX_VALUE, found::add)) {
      while (rows.next() != null) {}
    }
    return found.isEmpty() ? null : found.get(0);
  }

  private void loseRows(TocEntry entry, long kept, CorruptArchiveException damage) {
    lose(
        entry.dumpId(),
        0,
        "table " + session.toc().displayName(entry),
        kept == 0 ? "all rows" : "all rows after the first " + kept + ", which are unverified",
        damage);
  }

  private void lose(
      int dumpId, long oid, String owner, String what, CorruptArchiveException damage) {
    losses.put(
        new Place(dumpId, oid),
        "lost from " + owner + ": " + what + " (" + damage.getMessage() + ")");
  }
}
