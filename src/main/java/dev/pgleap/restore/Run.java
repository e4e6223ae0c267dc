package dev.pgleap.restore;

import dev.pgleap.api.MessageListener;
import dev.pgleap.db.Session;
import dev.pgleap.plan.Plan;
import dev.pgleap.plan.TableFamilies;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** What all the jobs of one database restore share. */
record Run(
    Plan plan,
    ArchiveData data,
    TableFamilies families,
    Tables tables,
    Sessions sessions,
    Durability durability,
    @Nullable Journal journal,
    Errors errors,
    Stop stop,
    Activity activity,
    MessageListener messages) {

  /** Readies a new session for a job. */
  void prepare(Session session) throws IOException {
    if (journal != null) {
      journal.locks().enlist(session);
    }
    durability.relax(session);
  }
}
