package dev.pgleap.restore.database;

import dev.pgleap.api.MessageListener;
import dev.pgleap.catalog.Catalog;
import dev.pgleap.db.Session;
import dev.pgleap.plan.step.Plan;
import dev.pgleap.progress.Stop;
import dev.pgleap.restore.Activity;
import dev.pgleap.restore.ArchiveData;
import dev.pgleap.restore.adapt.Retries;
import dev.pgleap.restore.resume.Journal;
import dev.pgleap.restore.session.Durability;
import dev.pgleap.restore.session.Errors;
import dev.pgleap.restore.session.ReportBuilder;
import dev.pgleap.restore.session.Sessions;
import dev.pgleap.restore.session.TableOutcomes;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** What all the jobs of one database restore share. */
record RestoreContext(
    Plan plan,
    ArchiveData data,
    TableOutcomes tables,
    PostponedLoads postponed,
    Sessions sessions,
    Durability durability,
    @Nullable Journal journal,
    @Nullable Retries retries,
    Errors errors,
    Stop stop,
    Activity activity,
    ReportBuilder report,
    MessageListener messages) {

  Catalog catalog() {
    return plan.catalog().get();
  }

  /** Readies a new session for a job. */
  void prepare(Session session) throws IOException {
    if (journal != null) {
      journal.locks().enlist(session);
    }
    durability.relax(session);
  }
}
