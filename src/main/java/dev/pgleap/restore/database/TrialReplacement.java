package dev.pgleap.restore.database;

import dev.pgleap.api.MessageListener;
import dev.pgleap.catalog.ObjectClass;
import dev.pgleap.catalog.ObjectName;
import dev.pgleap.db.Session;
import dev.pgleap.db.SqlError;
import dev.pgleap.db.TargetCatalog;
import dev.pgleap.plan.step.Plan;
import dev.pgleap.plan.step.Step;
import dev.pgleap.plan.table.Replacement;
import dev.pgleap.plan.table.Reversions;
import dev.pgleap.plan.target.Definition;
import dev.pgleap.plan.target.DefinitionQuery;
import dev.pgleap.plan.target.Snippets;
import dev.pgleap.restore.DefinitionWriter;
import dev.pgleap.restore.SessionSetup;
import dev.pgleap.restore.StatementSink;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Replaces live tables without their rows, in a transaction that it rolls back. One server then
 * describes both versions, so it does not matter how the archive spells its SQL.
 */
final class TrialReplacement implements StatementSink {
  /** Syntax errors and missing objects; bad values; dependencies; unsupported features. */
  private static final Set<String> ERRORS_OF_DEFINITION = Set.of("42", "22", "2B", "0A");

  private final Plan plan;
  private final Session session;
  private final TargetCatalog catalog;

  /** The plan has gained a check that the live definitions are still those that were compared. */
  record Outcome(Plan plan, List<Definition> live, List<Definition> restored) {}

  TrialReplacement(Plan plan, Session session) {
    this.plan = plan;
    this.session = session;
    catalog = new TargetCatalog(session, plan.toc().encoding());
  }

  /** Waits for each lock that many seconds, or with 0 as long as it takes. */
  Outcome replace(List<ObjectName> names, int lockSeconds) throws IOException {
    session.execute("BEGIN");
    Outcome outcome;
    try {
      session.execute(String.join("", SessionSetup.statements(plan, serverVersion())));
      session.execute("SET LOCAL lock_timeout = '" + lockSeconds + "s'");
      outcome = compare(names);
    } catch (SqlError e) {
      session.execute("ROLLBACK");
      throw e;
    }
    session.execute("ROLLBACK");
    return outcome;
  }

  private Outcome compare(List<ObjectName> names) throws IOException {
    DefinitionQuery query = query(names);
    // In this order, a change between the two makes the restore's own check fail.
    String fingerprint = Objects.requireNonNull(session.value(query.fingerprint()));
    List<Definition> live = catalog.definitions(query);
    DefinitionWriter writer =
        new DefinitionWriter(plan, this, MessageListener.NONE, DefinitionWriter.Counter.NONE);
    for (Step drop : plan.drops()) {
      writer.write(drop);
    }
    for (Step step : Replacement.stepsWithoutRows(plan)) {
      writer.write(step);
    }
    List<Definition> restored = catalog.definitions(query);
    Map<String, Definition> byTitle = Reversions.byTitle(restored);
    List<Definition> comparable = new ArrayList<>();
    for (Definition before : live) {
      Definition after = byTitle.get(before.title());
      comparable.add(after != null && becomes(before, after, names) ? after : before);
    }
    return new Outcome(Replacement.guarded(plan, query, fingerprint), comparable, restored);
  }

  /**
   * Whether a dump and restore alone turn the one text into the other. The server prints some
   * expressions, such as IN on a varchar, differently once it has parsed its own output.
   */
  private boolean becomes(Definition before, Definition after, List<ObjectName> names)
      throws IOException {
    if (before.value().equals(after.value())
        || before.replay().isEmpty()
        || before.kind() == Definition.Kind.IMPLIED) {
      return false;
    }
    boolean same = false;
    session.execute("SAVEPOINT replay; SET LOCAL search_path = ''");
    try {
      statement(before.replay());
      List<ObjectName> asked =
          names.contains(before.relation())
              ? List.of(before.relation())
              : names.stream().filter(name -> name.type() != ObjectClass.RELATION).toList();
      List<Definition> replayed = catalog.definitions(query(asked));
      Definition again = Reversions.byTitle(replayed).get(before.title());
      same = again != null && again.value().equals(after.value());
    } catch (SqlError e) {
      // A definition that does not fit the restored columns is not the archive's.
      if (ERRORS_OF_DEFINITION.stream().noneMatch(e.sqlState()::startsWith)) {
        throw e;
      }
    }
    session.execute("ROLLBACK TO replay; RELEASE replay");
    return same;
  }

  private DefinitionQuery query(List<ObjectName> names) {
    return new DefinitionQuery(plan.toc(), names, serverVersion());
  }

  /** Runs it where no COMMIT in an archive's SQL can end the transaction. */
  @Override
  public void statement(String sql) throws IOException {
    session.execute(Snippets.block("EXECUTE " + Snippets.dollarQuoted(sql) + ";"));
  }

  @Override
  public int serverVersion() {
    return session.serverVersion();
  }
}
