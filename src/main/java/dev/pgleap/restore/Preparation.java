package dev.pgleap.restore;

import dev.pgleap.api.MessageListener;
import dev.pgleap.api.RestoreOptions;
import dev.pgleap.db.Session;
import dev.pgleap.plan.Plan;
import dev.pgleap.plan.Planner;
import dev.pgleap.toc.Toc;
import java.io.IOException;

/** Plans a restore into a database, looking at the target where the options call for it. */
final class Preparation {
  private Preparation() {}

  /** Changes nothing. The session is new, and the restore goes on to use it. */
  static Plan plan(Toc toc, RestoreOptions options, Session session, MessageListener messages)
      throws IOException {
    return Planner.plan(toc, options, messages);
  }
}
