package dev.pgleap.restore.adapt;

import dev.pgleap.api.MessageListener;
import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.SqlText;
import dev.pgleap.db.SqlError;
import dev.pgleap.plan.adapt.Changes;
import dev.pgleap.plan.step.Pass;
import dev.pgleap.plan.step.Plan;
import dev.pgleap.plan.step.Step;
import dev.pgleap.plan.target.Cause;
import dev.pgleap.progress.Work;
import dev.pgleap.restore.resume.Journal;
import dev.pgleap.restore.session.JobConnection;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Picks the remedy for a refusal, by its SQLSTATE and its step. The jobs share one. */
public final class Retries {
  private static final String ALL_TRIGGERS = " TRIGGER ALL;\n\n";

  private final Catalog catalog;
  private final Changes changes;
  private final Omissions omissions;
  private final RoleRetries roles;
  private final SearchPaths searchPaths;
  private final Locales locales;

  public Retries(Plan plan, @Nullable Journal journal, MessageListener messages) {
    catalog = plan.catalog().get();
    changes = new Changes(plan.toc(), messages);
    omissions = new Omissions(plan, journal, changes);
    roles = new RoleRetries(catalog, omissions, changes);
    searchPaths = new SearchPaths(plan, changes);
    locales = new Locales(catalog, changes);
  }

  /** Whether the step is not to run, because of something that was left out before it. */
  public boolean leavesOut(Step step) {
    return omissions.contains(step);
  }

  /** Loads a table's rows, under a search path if its functions need one. */
  public void load(TocEntry data, boolean repeatable, JobConnection connection, Work load)
      throws IOException {
    searchPaths.load(data, repeatable, connection, load);
  }

  /** Mends the step's definition, and returns the error that stands, if any. */
  public @Nullable SqlError ofDefinition(Step.Define step, Refusal refusal) throws IOException {
    TocEntry entry = step.entry();
    if (Pass.of(entry) == Pass.ACL || entry.kind() == EntryKind.DATABASE_PROPERTIES) {
      return roles.runOneByOne(entry, refusal);
    }
    Refusal left = locales.retry(entry, refusal);
    left = left == null ? null : searchPaths.retry(entry, left);
    if (left == null
        || Orphans.tolerate(catalog, entry, left, changes)
        || omissions.standIn(entry, left)
        || ((omissions.isBeyondUser(entry, left) || roles.lacksRole(left, entry))
            && omissions.leaveOut(entry, left))) {
      return null;
    }
    omissions.failed(entry, left);
    return left.error();
  }

  /** The same for any other statement of a step whose definition, if it has one, has not failed. */
  public @Nullable SqlError ofStatement(Step step, Refusal refusal) throws IOException {
    if (step instanceof Step.Define define && step.pass() == Pass.ACL) {
      return roles.runOneByOne(define.entry(), refusal);
    }
    boolean mended =
        step instanceof Step.Define define
            ? roles.keepOwner(define.entry(), refusal) || useDefaultMethod(define.entry(), refusal)
            : step instanceof Step.Change change
                ? roles.doWithout(change, refusal)
                : step instanceof Step.Load && switchUserTriggers(refusal);
    return mended ? null : refusal.error();
  }

  private boolean useDefaultMethod(TocEntry table, Refusal refusal) throws IOException {
    String method = table.accessMethod();
    SqlText sql = new SqlText(catalog.toc(), refusal.sql());
    if (method == null
        || !refusal.is(Refusal.INVALID_PARAMETER, SqlError.UNDEFINED_OBJECT)
        || !(sql.contains("default_table_access_method")
            || sql.contains("set", "access", "method"))) {
      return false;
    }
    changes.adapted(
        Cause.ACCESS_METHOD_MISSING,
        null,
        "using the default access method in place of %s, which the database lacks"
            .formatted(changes.name(method)),
        null);
    return table.partitioned() || refusal.yieldsTo("RESET default_table_access_method");
  }

  private boolean switchUserTriggers(Refusal refusal) throws IOException {
    String sql = refusal.sql();
    boolean switched =
        refusal.is(Refusal.INSUFFICIENT_PRIVILEGE)
            && sql.endsWith(ALL_TRIGGERS)
            && refusal.yieldsTo(
                sql.substring(0, sql.length() - ALL_TRIGGERS.length()) + " TRIGGER USER");
    if (switched) {
      changes.adapted(
          Cause.TRIGGERS_NEED_SUPERUSER,
          null,
          "foreign keys stay on while triggers are off: only a superuser may turn them off",
          null);
    }
    return switched;
  }
}
