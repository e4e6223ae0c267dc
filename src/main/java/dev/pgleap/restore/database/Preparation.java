package dev.pgleap.restore.database;

import dev.pgleap.api.MessageListener;
import dev.pgleap.api.RestoreOptions;
import dev.pgleap.db.Catalog;
import dev.pgleap.db.Session;
import dev.pgleap.plan.Plan;
import dev.pgleap.plan.target.CasualtyQuery;
import dev.pgleap.plan.target.ObjectClass;
import dev.pgleap.plan.target.Target;
import dev.pgleap.planner.Planner;
import dev.pgleap.toc.Toc;
import java.io.IOException;
import java.util.Set;

/** Plans a restore into a database, looking at the target where the options call for it. */
final class Preparation {
  private Preparation() {}

  /** Changes nothing. The session is new, and the restore goes on to use it. */
  static Plan plan(Toc toc, RestoreOptions options, Session session, MessageListener messages)
      throws IOException {
    Target target = inspect(toc, options, session, Planner.questions(options));
    return Planner.draft(toc, options, target, messages).orRefuse();
  }

  static Target inspect(
      Toc toc, RestoreOptions options, Session session, Set<ObjectClass> questions)
      throws IOException {
    CasualtyQuery casualties = Planner.casualtyQuery(toc, options, session.serverVersion());
    return new Catalog(session, toc.encoding()).read(questions, casualties);
  }
}
