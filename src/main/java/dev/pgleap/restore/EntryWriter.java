package dev.pgleap.restore;

import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.plan.step.EntrySql;
import dev.pgleap.plan.step.Plan;
import dev.pgleap.plan.step.Roles;
import dev.pgleap.plan.step.Step;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.util.Optional;

/**
 * Takes one script or connection through drops and steps, with pg_restore's session set-up,
 * transactions and reconnections around them.
 */
public final class EntryWriter implements DefinitionWriter.Counter {
  private final Plan plan;
  private final SqlSink sink;
  private final MessageListener messages;
  private final DefinitionWriter definitions;
  private final SessionState sessionState;

  /** Zero where {@code --transaction-size} does not govern this session. */
  private int transactionSize;

  private int transactionCount;

  public EntryWriter(Plan plan, SqlSink sink, MessageListener messages, int transactionSize) {
    this.plan = plan;
    this.sink = sink;
    this.messages = messages;
    this.transactionSize = transactionSize;
    definitions = new DefinitionWriter(plan, sink, messages, this);
    sessionState = definitions.sessionState();
  }

  public SessionState sessionState() {
    return sessionState;
  }

  public void start() throws IOException {
    if (plan.settings().transactions().single()) {
      sink.begin("\n\n");
    }
    setUpSession();
  }

  /** Commits the transaction that the user asked for; later statements stand alone. */
  public void finish() throws IOException {
    if (plan.settings().transactions().single() || transactionSize > 0) {
      sink.commit("\n\n");
    }
    transactionSize = 0;
  }

  /** Carries out any step. */
  public void write(Step step) throws IOException {
    if (step instanceof Step.Drop drop) {
      drop(drop.entry(), drop.ifExists());
      return;
    }
    if (step instanceof Step.Load load) {
      load(load.entry());
    } else if (step instanceof Step.Define define && EntrySql.isDatabase(define.entry())) {
      if (transactionSize > 0) {
        sink.commit("\n\n");
      }
      definitions.write(step);
      reconnect(define.entry().tag());
    } else {
      definitions.write(step);
    }
    countObject();
  }

  private void drop(TocEntry entry, boolean ifExists) throws IOException {
    definitions.log("dropping " + entry.description() + ' ' + entry.tag());
    boolean leavesTransaction = transactionSize > 0 && EntrySql.isDatabase(entry);
    if (leavesTransaction) {
      sink.commit("\n");
    }
    sessionState.toOwnerAndSchemaOf(entry);
    String drop = entry.dropStatement();
    if (entry.kind() == EntryKind.BLOB_METADATA) {
      definitions.forEachLargeObject(
          entry,
          ifExists
              ? EntrySql::unlinkIfExists
              : oid -> "SELECT pg_catalog.lo_unlink('" + oid + "');\n");
    } else if (drop != null && !drop.isEmpty()) {
      sink.statement(ifExists ? withIfExists(entry, drop) : drop);
    }
    if (leavesTransaction) {
      sink.begin("\n");
      transactionCount = 0;
    } else {
      countObject("\n");
    }
  }

  @Override
  public void countStatementsOf(TocEntry entry) {
    if (transactionSize > 0
        && entry.kind() != EntryKind.FUNCTION
        && entry.kind() != EntryKind.PROCEDURE) {
      long semicolons = entry.definition().chars().filter(c -> c == ';').count();
      transactionCount += (int) Math.max(0, semicolons - 1);
    }
  }

  @Override
  public void countObject() throws IOException {
    countObject("\n\n");
  }

  /** Moves to another database, or to the same one so that its new settings take effect. */
  private void reconnect(String database) throws IOException {
    definitions.log("connecting to new database \"" + database + '"');
    sink.reconnect(database);
    sessionState.forgetAll();
    setUpSession();
  }

  private void setUpSession() throws IOException {
    for (String sql : SessionSetup.statements(plan, sink.serverVersion(), sink.isScript())) {
      sink.statement(sql);
    }
    sink.statement("\n");
    if (transactionSize > 0) {
      sink.begin("\n\n");
      transactionCount = 0;
    }
  }

  private void load(TocEntry entry) throws IOException {
    definitions.define(entry, "Data for ", false);
    if (entry.kind() == EntryKind.BLOBS || entry.kind() == EntryKind.BLOB_COMMENTS) {
      definitions.log("processing " + entry.description());
      sessionState.toSchema("pg_catalog");
      if (entry.kind() == EntryKind.BLOBS) {
        sink.largeObjects(entry);
      } else {
        sink.rows(entry);
      }
      return;
    }
    alterTriggers(entry, "DISABLE");
    sessionState.toOwnerAndSchemaOf(entry);
    definitions.log("processing data for table \"" + entry.label() + '"');
    sink.rows(entry);
    alterTriggers(entry, "ENABLE");
  }

  private void alterTriggers(TocEntry entry, String verb) throws IOException {
    if (plan.settings().loading().disablesTriggers()) {
      sessionState.toUser(Roles.raw(plan.toc(), plan.settings().identity().superuser()));
      sink.statement(DefinitionWriter.alterTable(entry) + verb + " TRIGGER ALL;\n\n");
    }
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
}
