package dev.pgleap.restore;

import dev.pgleap.api.ArchiveFormat;
import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.api.Finding;
import dev.pgleap.api.IncompleteRestoreException;
import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.api.PgleapException;
import dev.pgleap.catalog.SchemaNames;
import dev.pgleap.db.Session;
import dev.pgleap.db.SqlError;
import dev.pgleap.format.Container;
import dev.pgleap.format.LargeObjects;
import dev.pgleap.format.ReadPurpose;
import dev.pgleap.format.ReadSession;
import dev.pgleap.io.ByteRuns;
import dev.pgleap.plan.step.Plan;
import dev.pgleap.plan.target.Cause;
import dev.pgleap.progress.Stop;
import dev.pgleap.rows.DataCheck;
import dev.pgleap.rows.FoundDamage;
import dev.pgleap.rows.InsertRows;
import dev.pgleap.sql.Encoding;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.TocEntry;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The data that a plan reads. Damage is fatal, or under salvage is noted and passed over. */
public final class ArchiveData implements Closeable {
  private final ReadSession session;
  private final Plan plan;
  private final MessageListener messages;
  private final @Nullable SalvagedData salvage;
  private Map<Integer, byte[]> substitutes = Map.of();

  /** The database's encoding, where rows in an unknown one go into it unconverted. */
  private Encoding storedAs = Encoding.SQL_ASCII;

  public interface LargeObjectHandler {
    void accept(long oid, DataReader contents) throws IOException;
  }

  public ArchiveData(Container container, Plan plan, ReadPurpose purpose, MessageListener messages)
      throws IOException {
    this.plan = plan;
    this.messages = messages;
    boolean salvaging = plan.settings().loading().salvage();
    session = container.begin(plan.dataEntries(), salvaging ? ReadPurpose.SALVAGE : purpose);
    salvage = salvaging ? new SalvagedData(session) : null;
  }

  public ReadSession session() {
    return session;
  }

  /**
   * Checks the data first where damage found later could not be undone: before drops, and before a
   * journal records rows whose only checksum lies at the very end of the archive.
   */
  public void verifyIfIrreversible(Stop stop) throws IOException {
    boolean rollsBackAnyway =
        session.forwardOnly() && plan.settings().transactions().single() && salvage == null;
    boolean drops = !plan.drops().isEmpty() && !rollsBackAnyway;
    boolean journalsBlindly = plan.settings().resumes() && session.checksummedOnlyAtEnd();
    if (!(drops || journalsBlindly) || !verifies()) {
      return;
    }
    messages.report(Message.verbose("verifying the data before changing anything"));
    session.allowRereading();
    List<FoundDamage> damage = DataCheck.damageIn(session, plan.dataEntries(), stop);
    damage.forEach(found -> tellOfDamage(null, found.toString()));
    if (!damage.isEmpty()) {
      throw new PgleapException(
          "the archive is damaged, so nothing was dropped or restored",
          "get a whole copy, or use --salvage into an empty database; --no-verify goes ahead",
          damage.get(0).cause());
    }
  }

  /** Serves these texts, by dump ID, in place of the stored rows. */
  public void substitute(Map<Integer, byte[]> rows) {
    substitutes = rows;
  }

  /** A server may store a SQL_ASCII archive's rows unchecked, and fail whoever reads them later. */
  public void checkEncodingFor(Session target) throws IOException {
    if (plan.toc().encoding().name().equals(Encoding.SQL_ASCII.name())
        && plan.steps().stream().noneMatch(step -> step.is(EntryKind.DATABASE))) {
      storedAs = new Encoding(String.valueOf(target.value("SHOW server_encoding")));
    }
  }

  /** Whether the stored rows name their table, and the plan has put that into another schema. */
  private boolean redirects(TocEntry entry) {
    TocEntry archived = session.toc().find(entry.dumpId());
    return entry.copyStatement().isEmpty()
        && archived != null
        && !Objects.equals(entry.schema(), archived.schema());
  }

  public ByteRuns rows(TocEntry entry) throws IOException {
    ByteRuns rows = plan.isConverted(entry) ? convertedRows(entry) : uncheckedRows(entry);
    if (redirects(entry)) {
      TocEntry archived = Objects.requireNonNull(session.toc().find(entry.dumpId()));
      rows = new RedirectedInserts(rows, plan.toc(), archived, SchemaNames.of(entry));
    }
    return storedAs.name().equals(Encoding.SQL_ASCII.name()) || storedAs.charset().isEmpty()
        ? rows
        : new EncodingCheck(rows, storedAs.charset().get(), () -> warnOfInvalidBytes(entry));
  }

  private void warnOfInvalidBytes(TocEntry entry) {
    String text =
        "the archive is in SQL_ASCII, and the rows of %s have bytes that are not valid in the database's encoding, %s";
    Cause.INVALID_ENCODING.warn(
        messages,
        plan.toc(),
        entry,
        text.formatted(plan.toc().displayName(entry), storedAs.name()));
  }

  private ByteRuns convertedRows(TocEntry entry) throws IOException {
    return new InsertRows(session.openRowsAhead(Plan.asInserts(entry), 0), plan.toc());
  }

  private ByteRuns uncheckedRows(TocEntry entry) throws IOException {
    byte[] substitute = substitutes.get(entry.dumpId());
    if (substitute != null) {
      return ByteRuns.of(ByteBuffer.wrap(substitute));
    }
    return salvage != null && entry.kind() == EntryKind.TABLE_DATA
        ? salvage.rows(entry)
        : session.openRowsAhead(entry, 0);
  }

  /** Whether a table whose COPY failed should be loaded again, with fewer rows. */
  public boolean retriesAfter(TocEntry entry, SqlError refusal) throws IOException {
    return salvage != null && salvage.stopBefore(entry, refusal);
  }

  public void forEachLargeObject(TocEntry entry, LargeObjectHandler handler) throws IOException {
    long oid = 0;
    try (LargeObjects objects = session.openLargeObjects(entry)) {
      for (long next; (next = objects.nextOid()) != 0; ) {
        oid = next;
        try (DataReader contents = new DataReader(objects.contents())) {
          handler.accept(oid, contents);
        } catch (CorruptArchiveException damage) {
          salvageOrThrow(damage).loseEndOfLargeObject(entry, oid, damage);
          // Only in a directory does the next object not lie behind the damage.
          if (session.container().format() != ArchiveFormat.DIRECTORY) {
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
      session.finish();
      if (!plan.drops().isEmpty() && plan.settings().transactions().single() && verifies()) {
        session.checkWrapping();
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

  /** Fails if there were losses or ignored errors. */
  public void conclude(int errors, @Nullable Throwable firstError)
      throws IncompleteRestoreException {
    List<String> losses = salvage == null ? List.of() : salvage.losses();
    if (errors > 0 || !losses.isEmpty()) {
      throw new IncompleteRestoreException(errors, losses, firstError);
    }
  }

  /** Lists what salvage lost, also where the restore has stopped. */
  @Override
  public void close() throws IOException {
    if (salvage != null) {
      salvage.forEachLoss(this::tellOfDamage);
    }
    session.close();
  }

  private void tellOfDamage(@Nullable TocEntry entry, String text) {
    Cause.ARCHIVE_DAMAGED.tell(
        messages, Finding.Kind.ERROR, plan.toc(), entry, Message.error(text, null));
  }

  private boolean verifies() {
    return plan.settings().loading().verifies();
  }

  private SalvagedData salvageOrThrow(CorruptArchiveException damage)
      throws CorruptArchiveException {
    if (salvage == null) {
      throw damage;
    }
    return salvage;
  }
}
