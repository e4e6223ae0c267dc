package dev.pgleap.restore;

import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.api.PgleapException;
import dev.pgleap.plan.step.EntrySql;
import dev.pgleap.plan.step.Handover;
import dev.pgleap.plan.step.Pass;
import dev.pgleap.plan.step.Plan;
import dev.pgleap.plan.step.Step;
import dev.pgleap.sql.Quoting;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Spells out the statements that create an entry and give it to its owner, as pg_restore does. */
public final class DefinitionWriter {

  private final Plan plan;
  private final StatementSink sink;
  private final MessageListener messages;
  private final Counter counter;
  private final SessionState sessionState;

  /** Hears of the work that counts towards {@code --transaction-size}. */
  public interface Counter {
    Counter NONE = new Counter() {};

    default void countStatementsOf(TocEntry entry) {}

    default void countObject() throws IOException {}
  }

  public DefinitionWriter(
      Plan plan, StatementSink sink, MessageListener messages, Counter counter) {
    this.plan = plan;
    this.sink = sink;
    this.messages = messages;
    this.counter = counter;
    sessionState = new SessionState(plan, sink);
  }

  public SessionState sessionState() {
    return sessionState;
  }

  /** Writes a step that neither drops an entry nor reads stored data. */
  public void write(Step step) throws IOException {
    if (step instanceof Step.Added added) {
      log("running " + added.description() + " \"" + added.label() + '"');
      sessionState.toOwnerAndSchema(
          "", added instanceof Step.Change change ? change.schema() : null);
      sink.banner(added);
      sink.statement(added.sql() + "\n\n");
    } else if (step instanceof Step.Define define && !define.isUnknownTo(sink.serverVersion())) {
      TocEntry entry = define.entry();
      switch (define.content()) {
        case SCHEMA -> log("creating " + entry.description() + " \"" + entry.label() + '"');
        case DATA -> log("executing " + entry.description() + ' ' + entry.tag());
        case STATISTICS -> {}
      }
      define(
          entry,
          define.content() == Step.Content.STATISTICS ? "Statistics for " : "",
          define.setsOwner());
    }
  }

  void log(String raw) {
    messages.report(Message.verbose(plan.toc().encoding().display(raw)));
  }

  public static String alterTable(TocEntry entry) {
    return "ALTER TABLE " + Quoting.qualified(entry.schema(), entry.tag()) + ' ';
  }

  void define(TocEntry entry, String bannerPrefix, boolean setsOwner) throws IOException {
    sessionState.toAllOf(entry);
    sink.banner(entry, bannerPrefix);
    writeDefinition(entry);
    if (setsOwner) {
      writeOwner(entry);
    }
    String accessMethod = entry.accessMethod();
    if (entry.partitioned() && accessMethod != null) {
      sink.statement(
          alterTable(entry) + "SET ACCESS METHOD " + Quoting.identifier(accessMethod) + ";\n\n",
          "could not alter table access method");
    }
    if (Pass.of(entry) == Pass.ACL) {
      sessionState.forgetUser(); // Grants may switch the user themselves.
    }
  }

  private void writeDefinition(TocEntry entry) throws IOException {
    String sql = entry.definition();
    if (entry.kind() == EntryKind.BLOB_METADATA) {
      forEachLargeObject(entry, oid -> "SELECT pg_catalog.lo_create('" + oid + "');\n");
    } else if (EntrySql.isLargeObjectGroup(entry)) {
      writeLargeObjectGrants(entry);
    } else if (!sql.isEmpty()) {
      sink.definition(sql + "\n\n");
      counter.countStatementsOf(entry);
    }
  }

  private void writeOwner(TocEntry entry) throws IOException {
    String toOwner =
        " OWNER TO " + Quoting.identifier(Objects.requireNonNull(entry.owner())) + ";\n";
    if (entry.kind() == EntryKind.BLOB_METADATA) {
      forEachLargeObject(entry, oid -> "ALTER LARGE OBJECT " + oid + toOwner);
      return;
    }
    Optional<String> object = EntrySql.ownedObject(entry);
    if (object.isPresent()) {
      if (plan.settings().identity().lendsPrivileges()) {
        sink.statement(Handover.withLentPrivilege(plan.toc(), entry, object.get()).orElse(""));
      }
      sink.statement("ALTER " + object.get() + toOwner + '\n');
    }
  }

  private void writeLargeObjectGrants(TocEntry acl) throws IOException {
    TocEntry group =
        acl.dependencies().isEmpty() ? null : plan.toc().find(acl.dependencies().get(0));
    if (group == null) {
      throw new PgleapException(
          "could not find the large objects that entry " + acl.dumpId() + " grants",
          "restore with -x, or leave the entry out with -L");
    }
    for (String grant : EntrySql.largeObjectGrants(acl)) {
      forEachLargeObject(group, oid -> EntrySql.forLargeObject(grant, oid));
    }
  }

  public void forEachLargeObject(TocEntry group, UnaryOperator<String> sql) throws IOException {
    for (String oid : group.largeObjectOids()) {
      sink.statement(sql.apply(oid));
      counter.countObject();
    }
    sink.statement("\n");
  }
}
