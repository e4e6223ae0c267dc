package dev.pgleap.restore;

import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.api.IncompleteRestoreException;
import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.api.PgleapException;
import dev.pgleap.api.RestoreFlag;
import dev.pgleap.archive.Container;
import dev.pgleap.archive.LargeObjects;
import dev.pgleap.check.FoundDamage;
import dev.pgleap.check.SalvagedRows;
import dev.pgleap.check.Verifier;
import dev.pgleap.io.ByteRuns;
import dev.pgleap.locate.Purpose;
import dev.pgleap.plan.Plan;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The data that a plan reads. Damage is fatal, or under salvage is noted and passed over. */
final class ArchiveData {
  private final Container container;
  private final Plan plan;
  private final MessageListener messages;
  private final boolean salvage;
  private final List<String> losses = Collections.synchronizedList(new ArrayList<>());

  interface LargeObjectHandler {
    void accept(long oid, DataReader contents) throws IOException;
  }

  ArchiveData(Container container, Plan plan, Purpose purpose, MessageListener messages)
      throws IOException {
    this.container = container;
    this.plan = plan;
    this.messages = messages;
    salvage = plan.has(RestoreFlag.SALVAGE);
    container.expect(plan.dataEntries(), salvage ? Purpose.SALVAGE : purpose);
  }

  /** Makes sure that the data can replace what the plan drops, before anything is dropped. */
  void verifyBeforeDrops(Stop stop) throws IOException {
    boolean rollsBackAnyway = container.forwardOnly() && plan.has(RestoreFlag.SINGLE_TRANSACTION);
    if (plan.drops().isEmpty()
        || plan.has(RestoreFlag.NO_VERIFY)
        || (rollsBackAnyway && !salvage)) {
      return;
    }
    messages.report(Message.verbose("verifying the data before dropping anything"));
    container.allowRereading();
    List<FoundDamage> damage = Verifier.verify(container, plan.dataEntries(), stop::isRequested);
    damage.forEach(found -> messages.report(Message.error(found.toString(), null)));
    if (!damage.isEmpty()) {
      throw new PgleapException(
          "the archive is damaged, so nothing was dropped or restored",
          "get a whole copy, or use --salvage into an empty database; --no-verify drops anyway",
          damage.get(0).cause());
    }
  }

  ByteRuns rows(TocEntry entry) throws IOException {
    if (!salvage || entry.kind() != EntryKind.TABLE_DATA) {
      return container.openRows(entry);
    }
    SalvagedRows rows = new SalvagedRows(container, entry);
    return new ByteRuns() {
      @Override
      public @Nullable ByteBuffer next() throws IOException {
        return rows.next();
      }

      @Override
      public void close() throws IOException {
        FoundDamage damage = rows.damage();
        if (damage != null) {
          long kept = damage.rowsBefore();
          lose(
              "table " + plan.toc().displayName(entry),
              kept == 0
                  ? "all rows"
                  : "all rows after the first " + kept + ", which are unverified",
              damage.cause());
        }
        rows.close();
      }
    };
  }

  void forEachLargeObject(TocEntry entry, LargeObjectHandler handler) throws IOException {
    long whole = 0;
    try (LargeObjects objects = container.openLargeObjects(entry)) {
      for (long oid; (oid = objects.nextOid()) != 0; whole = oid) {
        try (DataReader contents = new DataReader(objects.contents())) {
          handler.accept(oid, contents);
        }
      }
    } catch (CorruptArchiveException damage) {
      if (!salvage) {
        throw damage;
      }
      lose(
          "large objects " + plan.toc().displayName(entry),
          whole == 0 ? "the contents of all" : "the contents of those after " + whole,
          damage);
    }
  }

  /** Makes the checks that can only follow the last entry. */
  void finish() throws IOException {
    try {
      container.finish();
    } catch (CorruptArchiveException damage) {
      if (!salvage) {
        throw damage;
      }
      lose("the archive as a whole", "its checksum, so all rows are unverified", damage);
    }
  }

  /** Lists what salvage lost, and fails if there were losses or ignored errors. */
  void conclude(int errors, @Nullable Throwable firstError) throws IncompleteRestoreException {
    losses.forEach(loss -> messages.report(Message.error(loss, null)));
    if (errors > 0 || !losses.isEmpty()) {
      throw new IncompleteRestoreException(errors, losses, firstError);
    }
  }

  private void lose(String owner, String what, CorruptArchiveException damage) {
    losses.add("lost from " + owner + ": " + what + " (" + damage.getMessage() + ")");
  }
}
