package dev.pgleap.restore;

import static dev.pgleap.api.RestoreFlag.IF_EXISTS;
import static dev.pgleap.api.RestoreFlag.NO_OWNER;
import static dev.pgleap.api.RestoreFlag.NO_TABLE_ACCESS_METHOD;
import static dev.pgleap.api.RestoreFlag.SINGLE_TRANSACTION;
import static dev.pgleap.api.RestoreFlag.USE_SET_SESSION_AUTHORIZATION;

import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.api.PgleapException;
import dev.pgleap.plan.EntrySql;
import dev.pgleap.plan.Pass;
import dev.pgleap.plan.Plan;
import dev.pgleap.plan.Step;
import dev.pgleap.sql.Quoting;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * Spells out a plan's drops and steps as the statements that pg_restore would issue, for one script
 * or one connection.
 */
final class EntryWriter {
  private static final int FIRST_WITH_STATISTICS_IMPORT = 18_00_00;

  private final Plan plan;
  private final SqlSink sink;
  private final MessageListener messages;
  private final Switches switches;
  private final boolean disablesTriggers;

  /** Zero where {@code --transaction-size} does not govern this session. */
  private int transactionSize;

  private int transactionCount;

  EntryWriter(Plan plan, SqlSink sink, MessageListener messages, int transactionSize) {
    this.plan = plan;
    this.sink = sink;
    this.messages = messages;
    this.transactionSize = transactionSize;
    switches = new Switches(plan, sink);
    disablesTriggers = plan.disablesTriggers();
  }

  Switches switches() {
    return switches;
  }

  void start() throws IOException {
    if (plan.has(SINGLE_TRANSACTION)) {
      sink.begin("\n\n");
    }
    setUpSession();
  }

  /** Commits the transaction that the user asked for; later statements stand alone. */
  void finish() throws IOException {
    if (plan.has(SINGLE_TRANSACTION) || transactionSize > 0) {
      sink.commit("\n\n");
    }
    transactionSize = 0;
  }

  void drop(TocEntry entry) throws IOException {
    log("dropping " + entry.description() + ' ' + entry.tag());
    boolean leavesTransaction = transactionSize > 0 && EntrySql.isDatabase(entry);
    if (leavesTransaction) {
      sink.commit("\n");
    }
    switches.toOwnerAndSchemaOf(entry);
    String drop = entry.dropStatement();
    if (entry.kind() == EntryKind.BLOB_METADATA) {
      forEachLargeObject(
          entry,
          plan.has(IF_EXISTS)
              ? EntrySql::unlinkIfExists
              : oid -> "SELECT pg_catalog.lo_unlink('" + oid + "');\n");
    } else if (drop != null && !drop.isEmpty()) {
      sink.statement(plan.has(IF_EXISTS) ? withIfExists(entry, drop) : drop);
    }
    if (leavesTransaction) {
      sink.begin("\n");
      transactionCount = 0;
    } else {
      countObject("\n");
    }
  }

  void restore(Step step) throws IOException {
    TocEntry entry = step.entry();
    if (step.schema()) {
      create(entry);
    }
    if (step.readsData()) {
      load(entry);
    } else if (step.data() && !step.schema()) {
      log("executing " + entry.description() + ' ' + entry.tag());
      define(entry, "");
    }
    if (step.statistics() && sink.serverVersion() >= FIRST_WITH_STATISTICS_IMPORT) {
      define(entry, "Statistics for ");
    }
    countObject("\n\n");
  }

  /** Moves to another database, or to the same one so that its new settings take effect. */
  void reconnect(String database) throws IOException {
    log("connecting to new database \"" + database + '"');
    sink.reconnect(database);
    switches.forgetAll();
    setUpSession();
  }

  private void setUpSession() throws IOException {
    for (String sql : SessionSetup.statements(plan, sink.serverVersion())) {
      sink.statement(sql);
    }
    sink.statement("\n");
    if (transactionSize > 0) {
      sink.begin("\n\n");
      transactionCount = 0;
    }
  }

  private void create(TocEntry entry) throws IOException {
    if (transactionSize > 0 && EntrySql.isDatabase(entry)) {
      sink.commit("\n\n");
    }
    log("creating " + entry.description() + " \"" + entry.label() + '"');
    define(entry, "");
    if (EntrySql.isDatabase(entry)) {
      reconnect(entry.tag());
    }
  }

  private void load(TocEntry entry) throws IOException {
    define(entry, "Data for ");
    if (entry.kind() == EntryKind.BLOBS || entry.kind() == EntryKind.BLOB_COMMENTS) {
      log("processing " + entry.description());
      switches.toSchema("pg_catalog");
      if (entry.kind() == EntryKind.BLOBS) {
        sink.largeObjects(entry);
      } else {
        sink.rows(entry);
      }
      return;
    }
    alterTriggers(entry, "DISABLE");
    switches.toOwnerAndSchemaOf(entry);
    log("processing data for table \"" + entry.label() + '"');
    sink.rows(entry);
    alterTriggers(entry, "ENABLE");
  }

  private void alterTriggers(TocEntry entry, String verb) throws IOException {
    if (disablesTriggers) {
      switches.toUser(SessionSetup.raw(plan.toc(), plan.options().superuser().orElse("")));
      sink.statement(alterTable(entry) + verb + " TRIGGER ALL;\n\n");
    }
  }

  private void define(TocEntry entry, String bannerPrefix) throws IOException {
    switches.toAllOf(entry);
    sink.banner(entry, bannerPrefix);
    writeDefinition(entry);
    writeOwner(entry);
    String accessMethod = entry.accessMethod();
    if (entry.partitioned() && accessMethod != null && !plan.has(NO_TABLE_ACCESS_METHOD)) {
      sink.statement(
          alterTable(entry) + "SET ACCESS METHOD " + Quoting.identifier(accessMethod) + ";\n\n");
    }
    if (Pass.of(entry) == Pass.ACL) {
      switches.forgetUser(); // Grants may switch the user themselves.
    }
  }

  private void writeDefinition(TocEntry entry) throws IOException {
    String sql = entry.definition();
    if (entry.kind() == EntryKind.SCHEMA && plan.has(NO_OWNER) && !sql.startsWith("--")) {
      sink.statement("CREATE SCHEMA " + Quoting.identifier(entry.tag()) + ";\n\n\n");
    } else if (entry.kind() == EntryKind.BLOB_METADATA) {
      forEachLargeObject(entry, oid -> "SELECT pg_catalog.lo_create('" + oid + "');\n");
    } else if (EntrySql.isLargeObjectGroup(entry)) {
      writeLargeObjectGrants(entry);
    } else if (!sql.isEmpty()) {
      sink.statement(sql + "\n\n");
      if (transactionSize > 0
          && entry.kind() != EntryKind.FUNCTION
          && entry.kind() != EntryKind.PROCEDURE) {
        transactionCount += (int) Math.max(0, sql.chars().filter(c -> c == ';').count() - 1);
      }
    }
  }

  private void writeOwner(TocEntry entry) throws IOException {
    String owner = entry.owner();
    String drop = entry.dropStatement();
    // A schema that is not created, such as public, cannot get its owner by being created as one.
    boolean ownedByCreation =
        plan.has(USE_SET_SESSION_AUTHORIZATION)
            && !(entry.kind() == EntryKind.SCHEMA && entry.definition().startsWith("--"));
    if (plan.has(NO_OWNER)
        || ownedByCreation
        || owner == null
        || owner.isEmpty()
        || drop == null
        || drop.isEmpty()) {
      return;
    }
    String toOwner = " OWNER TO " + Quoting.identifier(owner) + ";\n";
    if (entry.kind() == EntryKind.BLOB_METADATA) {
      forEachLargeObject(entry, oid -> "ALTER LARGE OBJECT " + oid + toOwner);
      return;
    }
    Optional<String> object = EntrySql.ownedObject(entry);
    if (object.isPresent()) {
      sink.statement("ALTER " + object.get() + toOwner + '\n');
    }
  }

  private void writeLargeObjectGrants(TocEntry acl) throws IOException {
    TocEntry group = acl.dependencies().isEmpty() ? null : plan.toc().find(acl.dependencies().get(0));
    if (group == null) {
      throw new PgleapException(
          "could not find the large objects that entry " + acl.dumpId() + " grants",
          "restore with -x, or leave the entry out with -L");
    }
    for (String grant : EntrySql.largeObjectGrants(acl)) {
      forEachLargeObject(group, oid -> EntrySql.forLargeObject(grant, oid));
    }
  }

  private void forEachLargeObject(TocEntry group, UnaryOperator<String> sql) throws IOException {
    for (String oid : EntrySql.largeObjectOids(group)) {
      sink.statement(sql.apply(oid));
      countObject("\n\n");
    }
    sink.statement("\n");
  }

  private String withIfExists(TocEntry entry, String drop) {
    Optional<String> rewritten = EntrySql.dropIfExists(entry, drop);
    if (rewritten.isEmpty()) {
      String problem = "could not find where to insert IF EXISTS in statement \"" + drop + '"';
      messages.report(Message.warning(plan.toc().encoding().display(problem), null));
    }
    return rewritten.orElse(drop);
  }

  private void countObject(String scriptEnding) throws IOException {
    if (transactionSize > 0 && ++transactionCount >= transactionSize) {
      sink.commit("\n");
      sink.begin(scriptEnding);
      transactionCount = 0;
    }
  }

  private static String alterTable(TocEntry entry) {
    return "ALTER TABLE " + Quoting.qualified(entry.schema(), entry.tag()) + ' ';
  }

  private void log(String raw) {
    messages.report(Message.verbose(plan.toc().encoding().display(raw)));
  }
}
