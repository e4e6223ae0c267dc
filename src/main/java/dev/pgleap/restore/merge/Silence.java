package dev.pgleap.restore.merge;

import dev.pgleap.api.PgleapException;
import dev.pgleap.catalog.ObjectName;
import dev.pgleap.db.SqlError;
import dev.pgleap.plan.target.Cause;
import dev.pgleap.plan.target.KnownFailure;
import dev.pgleap.sql.Quoting;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Keeps the user's triggers and rules from firing, while those of keys still do, and takes no lock
 * that blocks readers.
 *
 * <p>Triggers are disabled by name until just before the commit. Disabling a rule would block
 * readers, and the replica role, which also stops rules, turns the checks of keys off. But rules
 * apply when a statement is parsed and triggers when it runs, so a statement is parsed as a replica
 * and leaves that role as its first act.
 */
final class Silence {
  enum Event {
    INSERT(4, '3'),
    UPDATE(16, '2');

    private final int triggerBit;
    private final char ruleType;

    Event(int triggerBit, char ruleType) {
      this.triggerBit = triggerBit;
      this.ruleType = ruleType;
    }
  }

  /** A partitioned table's row triggers fire only as their copies, which may count as internal. */
  private static final String TRIGGERS =
      """
      SELECT tgrelid::regclass, tgname, tgenabled
      FROM pg_trigger JOIN pg_class c ON c.oid = tgrelid JOIN pg_proc p ON p.oid = tgfoid
      WHERE tgrelid = ANY (ARRAY[%s]::regclass[]) AND tgenabled IN ('O', 'A') AND tgtype & %s <> 0
        AND NOT (relkind = 'p' AND tgtype & 1 = 1)
        AND NOT (tgisinternal AND proname ~ '^(RI_FKey_|unique_key_recheck$)')
      ORDER BY 1, 2
      """;

  private static final String RULES =
      """
      SELECT rulename, ev_enabled FROM pg_rewrite
      WHERE ev_class = %s::regclass AND ev_type = '%s' AND ev_enabled <> 'D' ORDER BY 1
      """;

  private static final String ROLE = "SET LOCAL session_replication_role = ";

  private final Transaction transaction;
  private final LiveCatalog target;
  private final List<String> enabling = new ArrayList<>();
  private final List<String> silenced = new ArrayList<>();
  private String originRule = "";
  private String replicaRule = "";

  Silence(Transaction transaction, LiveCatalog target) throws IOException {
    this.transaction = transaction;
    this.target = target;
    if ("replica".equals(transaction.session().value("SHOW session_replication_role"))) {
      transaction.execute(ROLE + "origin");
    }
  }

  /**
   * @param direct false where the server's own statement, for a cascade, will change the table
   */
  void cover(ObjectName table, Event event, boolean direct) throws IOException {
    String on = " on " + table.display(transaction.toc());
    for (List<String> row :
        transaction.rows(RULES.formatted(transaction.literal(table.sql()), event.ruleType))) {
      String rule = "rule " + transaction.display(row.get(0)) + on;
      if (row.get(1).equals("R")) {
        replicaRule = direct ? rule : replicaRule;
      } else if (row.get(1).equals("O") && direct) {
        originRule = rule;
        silenced.add(rule);
      } else {
        throw wouldFire(rule);
      }
    }
    String tree =
        target.withPartitions(table).stream()
            .map(member -> transaction.literal(member.sql()))
            .collect(Collectors.joining(", "));
    for (List<String> row : transaction.rows(TRIGGERS.formatted(tree, event.triggerBit))) {
      String trigger = "trigger " + transaction.display(row.get(1)) + on;
      String alter = "ALTER TABLE ONLY " + row.get(0);
      String name = " TRIGGER " + Quoting.identifier(row.get(1)) + ";\n";
      try {
        transaction.execute(alter + " DISABLE" + name);
      } catch (SqlError e) {
        throw Refusals.of(e, "could not keep " + trigger + " from firing", null);
      }
      enabling.add(alter + (row.get(2).equals("A") ? " ENABLE ALWAYS" : " ENABLE") + name);
      silenced.add(trigger);
    }
  }

  /** To be called before each statement; gives what that must evaluate before it writes a row. */
  String prepare() throws IOException {
    if (originRule.isEmpty()) {
      return "true";
    }
    if (!replicaRule.isEmpty()) {
      throw wouldFire(replicaRule);
    }
    try {
      transaction.execute(ROLE + "replica");
    } catch (SqlError e) {
      throw Refusals.of(
          e,
          "could not keep " + originRule + " from firing",
          "merge as a user who may set session_replication_role, or disable the rule first");
    }
    return "pg_catalog.set_config('session_replication_role', 'origin', true)";
  }

  void end() throws IOException {
    transaction.execute(String.join("", enabling));
  }

  /** For people. */
  List<String> silenced() {
    return silenced.stream().distinct().toList();
  }

  private static PgleapException wouldFire(String rule) {
    return new KnownFailure(
        Cause.OTHER,
        "cannot keep " + rule + " from firing without blocking the table's readers",
        "disable it for the merge, with ALTER TABLE ... DISABLE RULE",
        null);
  }
}
