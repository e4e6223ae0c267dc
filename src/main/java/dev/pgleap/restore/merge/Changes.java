package dev.pgleap.restore.merge;

import dev.pgleap.api.Finding;
import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.catalog.ObjectName;
import dev.pgleap.plan.target.Cause;
import dev.pgleap.plan.target.KnownFailure;
import dev.pgleap.restore.merge.Silence.Event;
import dev.pgleap.toc.Toc;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;

/** What a merge does to the live tables, once their rows are staged. */
final class Changes {
  /** How many rows of a table are inserted, reset, and given a reference back. */
  static final class Counts {
    long inserted;
    long updated;
    long relinked;

    long total() {
      return inserted + updated + relinked;
    }
  }

  private record Relinking(StagedTable table, String update) {}

  private final Transaction transaction;
  private final Toc toc;
  private final LiveCatalog target;
  private final MessageListener messages;
  private final List<StagedTable> tables;
  private final Silence silence;
  private final Map<StagedTable, Counts> counts = new HashMap<>();
  private final List<Relinking> relinkings = new ArrayList<>();

  /** Refuses what would do harm, and silences the tables that will change. */
  Changes(
      Transaction transaction,
      LiveCatalog target,
      Staging staging,
      boolean overwrites,
      MessageListener messages)
      throws IOException {
    this.transaction = transaction;
    toc = transaction.toc();
    this.target = target;
    this.messages = messages;
    tables = staging.tables();
    silence = new Silence(transaction, target);
    for (StagedTable table : tables) {
      of(table).inserted = table.inserts();
      of(table).updated = table.updates();
    }
    for (Staging.Link link : staging.links()) {
      if (link.key().onDelete().unlinks()) {
        planRelinking(link, overwrites);
      }
    }
    for (StagedTable table : tables) {
      if (table.updates() > 0) {
        checkIdentities(table);
        checkReferringRows(table);
      }
    }
    for (StagedTable table : tables) {
      if (table.inserts() > 0) {
        silence.cover(table.table().live().name(), Event.INSERT, true);
      }
      if (table.updates() + of(table).relinked > 0) {
        silence.cover(table.table().live().name(), Event.UPDATE, true);
      }
    }
  }

  /** As foreseen, and after {@link #write} as the server counted. */
  Counts of(StagedTable table) {
    return counts.computeIfAbsent(table, unused -> new Counts());
  }

  List<String> silenced() {
    return silence.silenced();
  }

  /**
   * All tables change in one statement, since foreign keys are checked at its end: so no order of
   * tables or rows can offend them, even in a cycle. Resets come first, as they may free a unique
   * value that an inserted row needs.
   */
  void write() throws IOException {
    List<StagedTable> updated = tables.stream().filter(each -> each.updates() > 0).toList();
    List<StagedTable> inserted = tables.stream().filter(each -> each.inserts() > 0).toList();
    List<UnaryOperator<String>> statements = new ArrayList<>();
    updated.forEach(table -> statements.add(table::update));
    inserted.forEach(table -> statements.add(table::insertion));
    transaction.execute("SET CONSTRAINTS ALL IMMEDIATE");
    List<Long> done = runAsOne(statements);
    updated.forEach(table -> of(table).updated = done.remove(0));
    inserted.forEach(table -> of(table).inserted = done.remove(0));
    // One statement cannot change a row twice, and a row may have lost several references.
    tables.forEach(table -> of(table).relinked = 0);
    for (Relinking each : relinkings) {
      of(each.table()).relinked += runAsOne(List.of(gate -> each.update() + " AND " + gate)).get(0);
    }
    silence.end();
  }

  /** Each is given a condition that makes it wait for the one before. Returns their row counts. */
  private List<Long> runAsOne(List<UnaryOperator<String>> statements) throws IOException {
    List<Long> done = new ArrayList<>();
    if (statements.isEmpty()) {
      return done;
    }
    StringBuilder sql =
        new StringBuilder("WITH pgleap_0 AS (SELECT " + silence.prepare() + " AS go)");
    List<String> counting = new ArrayList<>();
    String before = "(SELECT pg_catalog.count(go) FROM pgleap_0)";
    for (UnaryOperator<String> statement : statements) {
      String name = "pgleap_" + (counting.size() + 1);
      sql.append(",\n%s AS (%s RETURNING 1)".formatted(name, statement.apply(before + " >= 0")));
      before = "(SELECT pg_catalog.count(*) FROM " + name + ")";
      counting.add(before);
    }
    String query = sql + " SELECT " + String.join(", ", counting);
    transaction.withUsersPath(
        () -> transaction.rows(query).get(0).forEach(count -> done.add(Long.parseLong(count))));
    return done;
  }

  private void planRelinking(Staging.Link link, boolean overwrites) throws IOException {
    StagedTable child = link.child();
    StagedTable.Unlinked unlinked = child.unlinked(link.key(), link.parent());
    long rows = unlinked == null ? 0 : transaction.count(unlinked.rows());
    if (unlinked != null && rows > 0 && overwrites) {
      relinkings.add(new Relinking(child, unlinked.update()));
      of(child).relinked += rows;
    } else if (rows > 0) {
      String text = "live rows of %s that lost their reference to a restored row of %s: %s";
      Cause.NOT_SELECTED.tell(
          messages,
          Finding.Kind.WARNING,
          toc,
          child.table().entry(),
          Message.warning(
              text.formatted(child.name(), link.parent().name(), rows),
              "--merge=missing changes no live row; reset them with -t and --merge=overwrite"));
    }
  }

  private void checkIdentities(StagedTable table) throws IOException {
    for (String column : table.columns().identities()) {
      if (table.updatesOf(List.of(column), "true") > 0) {
        throw new KnownFailure(
            Cause.ROW_REFUSED,
            "cannot reset column %s of %s, which is GENERATED ALWAYS AS IDENTITY"
                .formatted(transaction.display(column), table.name()),
            "make it GENERATED BY DEFAULT for the merge",
            null);
      }
    }
  }

  /** Resetting a column that others refer to sets off their keys' ON UPDATE actions. */
  private void checkReferringRows(StagedTable table) throws IOException {
    for (ForeignKey key : target.keysTo(table.table().live().name())) {
      List<String> columns = key.match().keyColumns();
      if (key.onUpdate() == ForeignKey.Action.NONE || table.updatesOf(columns, "true") == 0) {
        continue;
      }
      String referredTo =
          "EXISTS (SELECT FROM %s r WHERE %s)"
              .formatted(key.from().sql(), key.match().sql("l", "r"));
      followUpdate(key, table.updatesOf(columns, referredTo) > 0, new HashSet<>());
    }
  }

  private void followUpdate(ForeignKey key, boolean hasRows, Set<ForeignKey> seen)
      throws IOException {
    if (!seen.add(key)) {
      return;
    }
    ObjectName child = key.from();
    String name =
        "foreign key %s on %s".formatted(transaction.display(key.name()), child.display(toc));
    if (hasRows && key.onUpdate().unlinks()) {
      throw new KnownFailure(
          Cause.WOULD_LOSE,
          "resetting rows of %s would make %s clear the references to them"
              .formatted(key.to().display(toc), name),
          "leave those rows out with --where, or point the referring rows elsewhere first",
          null);
    }
    silence.cover(child, Event.UPDATE, false);
    if (hasRows) {
      messages.report(Message.note(name + " passes the reset values on to its rows"));
      for (ForeignKey next : target.keysTo(child)) {
        if (next.onUpdate() != ForeignKey.Action.NONE
            && !Collections.disjoint(next.match().keyColumns(), key.match().referringColumns())) {
          followUpdate(next, true, seen);
        }
      }
    }
  }
}
