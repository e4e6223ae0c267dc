package dev.pgleap.restore.resume;

import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.api.PgleapException;
import dev.pgleap.catalog.Catalog;
import dev.pgleap.db.Session;
import dev.pgleap.db.SqlError;
import dev.pgleap.plan.step.EntrySql;
import dev.pgleap.plan.step.ForeignKeySql;
import dev.pgleap.plan.step.Plan;
import dev.pgleap.plan.step.Step;
import dev.pgleap.restore.SessionSetup;
import dev.pgleap.restore.resume.Journal.Action;
import dev.pgleap.restore.resume.Journal.Item;
import dev.pgleap.restore.session.Errors;
import dev.pgleap.restore.session.JobConnection;
import dev.pgleap.restore.session.Sessions;
import dev.pgleap.restore.session.TableOutcomes;
import dev.pgleap.sql.Quoting;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Works out where a resumable restore stands, and refuses those that could load rows twice. */
public final class Resume {
  private static final String LOGIN_OID =
      "SELECT pg_catalog.quote_ident(session_user)::pg_catalog.regrole::pg_catalog.oid";

  private final Plan plan;
  private final Catalog catalog;
  private final Sessions sessions;
  private final MessageListener messages;

  /** Stays connected, and idle, to the database that the user named: it holds the run's lock. */
  private final Session guard;

  /** The database that -C creates. */
  private final @Nullable String created;

  private final Journal journal;
  private @Nullable UnloggedRedo redo;

  /** By dump ID: the SQL that drops each key whose validation did not finish, to be added anew. */
  private final Map<Integer, String> uncheckedKeys = new HashMap<>();

  public Resume(
      Plan plan, long archiveSize, Sessions sessions, Session guard, MessageListener messages)
      throws IOException {
    this.plan = plan;
    catalog = plan.catalog().get();
    this.sessions = sessions;
    this.guard = guard;
    this.messages = messages;
    created =
        plan.entrySteps().stream()
            .map(Step.OfEntry::entry)
            .filter(entry -> entry.kind() == EntryKind.DATABASE)
            .map(TocEntry::tag)
            .findFirst()
            .orElse(null);
    String target =
        created != null
            ? created
            : String.valueOf(guard.value("SELECT pg_catalog.current_database()"));
    // Not from pg_roles, which some servers hide.
    String loginOid =
        plan.settings().identity().switchesUser() ? String.valueOf(guard.value(LOGIN_OID)) : "";
    RunLocks locks = new RunLocks(target, sessions.arePooled(), messages);
    journal = new Journal(plan, Fingerprint.of(plan, archiveSize), locks, loginOid);
  }

  public Journal journal() {
    return journal;
  }

  /** The plan less its finished work, whose outcomes go to {@code tables} and {@code errors}. */
  public Plan whatIsLeft(TableOutcomes tables, Errors errors) throws IOException {
    refuseRoutedUnloggedRows();
    try {
      return claimAndInspect(tables, errors);
    } catch (SqlError e) {
      throw e.fatal(
          "could not find out how far the restore has come",
          "--resume needs to read pg_class, pg_namespace and, with -C, pg_database");
    }
  }

  private Plan claimAndInspect(TableOutcomes tables, Errors errors) throws IOException {
    setUp(guard);
    boolean contested = journal.locks().claim(guard);
    journal.locks().awaitOldBackends(guard);
    if (created == null) {
      return inspect(guard, contested, tables, errors);
    }
    // A limit of -2 marks what an interrupted DROP DATABASE left, which takes no connections.
    String exists =
        "SELECT 1 FROM pg_catalog.pg_database WHERE datconnlimit <> -2 AND datname = "
            + plan.toc().literal(created);
    if (guard.query(exists).isEmpty()) {
      return plan;
    }
    Session target = sessions.open(created);
    try {
      setUp(target);
      journal.locks().awaitOldBackends(target);
      return inspect(target, contested, tables, errors);
    } finally {
      sessions.close(target);
    }
  }

  /** Connects to where the remaining work starts. */
  public Session openWorkingSession() throws IOException {
    return created != null && journal.exists() ? sessions.moveTo(created) : sessions.open();
  }

  /** Makes the first changes in the target: a new journal, or room for rows that a crash took. */
  public void begin(JobConnection connection, int errorsSoFar) throws IOException {
    if (!journal.exists()) {
      if (created != null) {
        refuseExistingTables(new Relations(connection.session()));
      }
      journal.create(connection, errorsSoFar);
    } else if (redo != null) {
      Set<Integer> undone = new HashSet<>(redo.dumpIds());
      undone.addAll(uncheckedKeys.keySet());
      journal.reopen(connection, String.join("", uncheckedKeys.values()) + redo.undoSql(), undone);
      redo.warnings().forEach(messages::report);
    }
  }

  private void setUp(Session session) throws IOException {
    for (String sql : SessionSetup.statements(plan, session.serverVersion())) {
      session.execute(sql);
    }
    if (plan.settings().identity().switchesUser()) {
      session.execute("RESET ROLE");
    }
  }

  private Plan inspect(Session target, boolean contested, TableOutcomes tables, Errors errors)
      throws IOException {
    Map<Item, Integer> done = journal.read(target);
    if (!journal.exists()) {
      if (contested) {
        throw new PgleapException(
            "another restore with --resume has just finished on this database",
            "check the database before you restore again");
      }
      return freshStart(target);
    }
    List<Step.OfEntry> effective =
        plan.entrySteps().stream().filter(step -> tookEffect(step, done)).toList();
    for (Step.OfEntry step : plan.entrySteps()) {
      int id = step.entry().dumpId();
      if (done.containsKey(new Item(Action.UNCHECKED, id))) {
        uncheckedKeys.put(id, ForeignKeySql.removal(step, plan));
      }
      Integer failed = done.get(Item.of(step));
      if (failed != null) {
        tables.defined(step.entry(), failed == 0, failed == 0);
      }
    }
    redo = new UnloggedRedo(plan, tables, journal, target, effective, dataToCome(done.keySet()));
    redo.dumpIds().forEach(id -> done.remove(new Item(Action.RESTORE, id)));
    redo.protectNewerRows(errors);
    done.forEach((item, count) -> errors.addFromEarlierRun(item.dumpId(), count));
    return remainder(done.keySet());
  }

  /** None while drops are left, since today's tables will then not be the ones that get it. */
  private List<TocEntry> dataToCome(Set<Item> done) {
    return dropsLeft(done).stream().noneMatch(Step.Drop.class::isInstance)
        ? plan.dataEntries().stream()
            .filter(data -> !done.contains(new Item(Action.RESTORE, data.dumpId())))
            .toList()
        : List.of();
  }

  private List<Step> dropsLeft(Set<Item> done) {
    return plan.drops().stream()
        .filter(drop -> !drop.is(EntryKind.DATABASE_PROPERTIES) && isLeft(drop, done))
        .toList();
  }

  /** The journal lies in the database that -C creates, and so proves that done. */
  private static boolean isLeft(Step step, Set<Item> done) {
    return !step.is(EntryKind.DATABASE)
        && !(step instanceof Step.OfEntry recorded && done.contains(Item.of(recorded)));
  }

  /** INSERT-style data keeps its other rows when the server refuses some. */
  private static boolean tookEffect(Step.OfEntry step, Map<Item, Integer> done) {
    Integer errors = done.get(Item.of(step));
    return errors != null && (errors == 0 || step instanceof Step.Load);
  }

  private Plan remainder(Set<Item> done) {
    List<Step> steps = plan.steps().stream().filter(step -> isLeft(step, done)).toList();
    messages.report(
        Message.note(
            "resuming: %d of %d entries are left".formatted(steps.size(), plan.steps().size())));
    return plan.with(dropsLeft(done), steps);
  }

  private Plan freshStart(Session target) throws IOException {
    Relations relations = new Relations(target);
    refuseAppending(relations, target);
    if (plan.settings().loading().cleans()) {
      return plan;
    }
    refuseExistingTables(relations);
    // With -C, an earlier run may have died between creating the database and its journal.
    List<Step> steps = new ArrayList<>(plan.steps());
    steps.replaceAll(
        step ->
            step instanceof Step.Define define && step.is(EntryKind.DATABASE)
                ? define.with(define.entry().withDefinition(""))
                : step);
    return plan.with(plan.drops(), steps);
  }

  private void refuseExistingTables(Relations relations) throws PgleapException {
    for (Step.OfEntry step : plan.entrySteps()) {
      if (step.entry().kind() == EntryKind.TABLE && relations.has(step.entry())) {
        throw new PgleapException(
            "the target already holds table %s, and has no resume journal"
                .formatted(plan.toc().displayName(step.entry())),
            plan.settings().loading().cleans()
                ? "the database could not be dropped: mend the error above, then run again"
                : "if a restore finished here, nothing is left to do; else add --clean to replace"
                    + " the tables, or -a to add to them");
      }
    }
  }

  /** Checks the tables that get rows without being created here. */
  private void refuseAppending(Relations relations, Session target) throws IOException {
    Set<String> defined = new HashSet<>();
    plan.steps().stream().filter(Step::definesSchema).forEach(step -> defined.add(step.label()));
    for (TocEntry data : plan.dataEntries()) {
      if (defined.contains(data.label()) || !relations.has(data)) {
        continue;
      }
      String name = plan.toc().displayName(data);
      if (relations.isUnlogged(data)) {
        throw new PgleapException(
            "--resume cannot add rows to the unlogged table " + name,
            "a crash would empty it: restore that table without --resume, or make it logged");
      }
      String anyRow =
          "SELECT 1 FROM ONLY " + Quoting.qualified(data.schema(), data.tag()) + " LIMIT 1";
      if (!plan.settings().loading().appends() && !target.query(anyRow).isEmpty()) {
        throw new PgleapException(
            "table " + name + " already has rows, and the target has no resume journal",
            "if a restore finished here, nothing is left to do; else give -a to add to them");
      }
    }
  }

  /** Such rows may land in any partition, so nobody could tell which of them a crash took. */
  private void refuseRoutedUnloggedRows() throws PgleapException {
    Set<TocEntry> routers = new HashSet<>();
    plan.dataEntries().stream()
        .filter(EntrySql::loadsViaRoot)
        .flatMap(data -> catalog.tablesUsedBy(data).stream())
        .forEach(table -> routers.addAll(catalog.hierarchy().ancestors(table)));
    for (TocEntry table : plan.toc().entries()) {
      if (table.definition().startsWith("CREATE UNLOGGED TABLE ")
          && catalog.hierarchy().ancestors(table).stream().anyMatch(routers::contains)) {
        throw new PgleapException(
            "--resume cannot load the unlogged partition %s through its partition root"
                .formatted(plan.toc().displayName(table)),
            "leave those rows out with --exclude-table-data, and load them without --resume");
      }
    }
  }
}
