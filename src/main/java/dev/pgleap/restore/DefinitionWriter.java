package dev.pgleap.restore;

import static dev.pgleap.api.RestoreFlag.NO_OWNER;
import static dev.pgleap.api.RestoreFlag.NO_TABLE_ACCESS_METHOD;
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

/** Spells out the statements that create an entry and give it to its owner, as pg_restore does. */
public final class DefinitionWriter {

  private final Plan plan;
  private final StatementSink sink;
  private final MessageListener messages;
  private final Counter counter;
  private final Switches switches;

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
    switches = new Switches(plan, sink);
  }

  public Switches switches() {
    return switches;
  }

  /** Writes all of a step but its stored data. */
  public void write(Step step) throws IOException {
    TocEntry entry = step.entry();
    if (step.schema()) {
      log("creating " + entry.description() + " \"" + entry.label() + '"');
      define(entry, "");
    } else if (step.data() && !step.readsData()) {
      log("executing " + entry.description() + ' ' + entry.tag());
      define(entry, "");
    } else if (step.statistics() && !step.isStatisticsUnknownTo(sink.serverVersion())) {
      define(entry, "Statistics for ");
    }
  }

  void log(String raw) {
    messages.report(Message.verbose(plan.toc().encoding().display(raw)));
  }

  public static String alterTable(TocEntry entry) {
    return "ALTER TABLE " + Quoting.qualified(entry.schema(), entry.tag()) + ' ';
  }

  void define(TocEntry entry, String bannerPrefix) throws IOException {
    switches.toAllOf(entry);
    sink.banner(entry, bannerPrefix);
    writeDefinition(entry);
    writeOwner(entry);
    String accessMethod = entry.accessMethod();
    if (entry.partitioned() && accessMethod != null && !plan.has(NO_TABLE_ACCESS_METHOD)) {
      sink.statement(
          alterTable(entry) + "SET ACCESS METHOD " + Quoting.identifier(accessMethod) + ";\n\n",
          "could not alter table access method");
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
      counter.countStatementsOf(entry);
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
    for (String oid : EntrySql.largeObjectOids(group)) {
      sink.statement(sql.apply(oid));
      counter.countObject();
    }
    sink.statement("\n");
  }
}
