package dev.pgleap.restore;

import dev.pgleap.api.ArchiveFormat;
import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.api.IncompleteRestoreException;
import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.api.PgleapException;
import dev.pgleap.check.FoundDamage;
import dev.pgleap.check.Verifier;
import dev.pgleap.db.SqlError;
import dev.pgleap.format.Container;
import dev.pgleap.format.LargeObjects;
import dev.pgleap.format.custom.locate.Purpose;
import dev.pgleap.io.ByteRuns;
import dev.pgleap.plan.step.Plan;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The data that a plan reads. Damage is fatal, or under salvage is noted and passed over. */
public final class ArchiveData {
  private final Container container;
  private final Plan plan;
  private final MessageListener messages;
  private final @Nullable Salvage salvage;

  public interface LargeObjectHandler {
    void accept(long oid, DataReader contents) throws IOException;
  }

  public ArchiveData(Container container, Plan plan, Purpose purpose, MessageListener messages)
      throws IOException {
    this.container = container;
    this.plan = plan;
    this.messages = messages;
    salvage = plan.settings().loading().salvage() ? new Salvage(container) : null;
    container.expect(plan.dataEntries(), salvage == null ? purpose : Purpose.SALVAGE);
    if (salvage != null) {
      container.allowRereading();
    }
  }

  /**
   * Checks the data first where damage found later could not be undone: before drops, and before a
   * journal records rows whose only checksum lies at the very end of the archive.
   */
  public void verifyIfIrreversible(Stop stop) throws IOException {
    boolean rollsBackAnyway =
        container.forwardOnly() && plan.settings().transactions().single() && salvage == null;
    boolean drops = !plan.drops().isEmpty() && !rollsBackAnyway;
    boolean journalsBlindly = plan.settings().resumes() && container.checksummedOnlyAtEnd();
    if (!(drops || journalsBlindly) || !verifies()) {
      return;
    }
    messages.report(Message.verbose("verifying the data before changing anything"));
    container.allowRereading();
    List<FoundDamage> damage = Verifier.verify(container, plan.dataEntries(), stop::isRequested);
    damage.forEach(found -> messages.report(Message.error(found.toString(), null)));
    if (!damage.isEmpty()) {
      throw new PgleapException(
          "the archive is damaged, so nothing was dropped or restored",
          "get a whole copy, or use --salvage into an empty database; --no-verify goes ahead",
          damage.get(0).cause());
    }
  }

  public ByteRuns rows(TocEntry entry) throws IOException {
    return salvage != null && entry.kind() == EntryKind.TABLE_DATA
        ? salvage.rows(entry)
        : container.openRows(entry);
  }

  /** Whether a table whose COPY failed should be loaded again, with fewer rows. */
  public boolean retriesAfter(TocEntry entry, SqlError refusal) throws IOException {
    return salvage != null && salvage.stopBefore(entry, refusal);
  }

  public void forEachLargeObject(TocEntry entry, LargeObjectHandler handler) throws IOException {
    long oid = 0;
    try (LargeObjects objects = container.openLargeObjects(entry)) {
      for (long next; (next = objects.nextOid()) != 0; ) {
        oid = next;
        try (DataReader contents = new DataReader(objects.contents())) {
          handler.accept(oid, contents);
        } catch (CorruptArchiveException damage) {
          salvageOrThrow(damage).loseEndOfLargeObject(entry, oid, damage);
          // Only in a directory does the next object not lie behind the damage.
          if (container.format() != ArchiveFormat.DIRECTORY) {
            throw damage;
          }
        }
      }
    } catch (CorruptArchiveException damage) {
      salvageOrThrow(damage).loseLargeObjects(entry, oid, damage);
    }
  }

  /** Makes the checks that can only follow the last entry. */
  public void finish() throws IOException {
    try {
      container.finish();
      if (!plan.drops().isEmpty() && plan.settings().transactions().single() && verifies()) {
        container.checkWrapping();
      }
    } catch (CorruptArchiveException damage) {
      if (salvage == null) {
        throw new CorruptArchiveException(
            damage.file(),
            damage.offset(),
            damage.problem(),
            "any row restored from this file may be wrong; restore again from a whole copy");
      }
      salvage.loseFinalChecksum(damage);
    }
  }

  /** Lists what salvage lost, and fails if there were losses or ignored errors. */
  public void conclude(int errors, @Nullable Throwable firstError)
      throws IncompleteRestoreException {
    List<String> losses = salvage == null ? List.of() : salvage.losses();
    losses.forEach(loss -> messages.report(Message.error(loss, null)));
    if (errors > 0 || !losses.isEmpty()) {
      throw new IncompleteRestoreException(errors, losses, firstError);
    }
  }

  private boolean verifies() {
    return plan.settings().loading().verifies();
  }

  private Salvage salvageOrThrow(CorruptArchiveException damage) throws CorruptArchiveException {
    if (salvage == null) {
      throw damage;
    }
    return salvage;
  }
}
