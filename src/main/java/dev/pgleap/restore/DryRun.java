package dev.pgleap.restore;

import dev.pgleap.api.MessageListener;
import dev.pgleap.api.RestoreOptions;
import dev.pgleap.archive.Container;
import dev.pgleap.db.Connector;
import dev.pgleap.db.Session;
import dev.pgleap.plan.Plan;
import dev.pgleap.plan.Step;
import dev.pgleap.toc.Toc;
import java.io.IOException;

/** Says what a restore would do, and changes nothing. */
public final class DryRun {
  private DryRun() {}

  /** Returns whether the restore should work. */
  public static boolean report(
      Container container,
      Connector connector,
      RestoreOptions options,
      Appendable out,
      MessageListener messages)
      throws IOException {
    Toc toc = container.toc();
    try (Session session = connector.connect(null, toc.encoding())) {
      Plan plan = Preparation.plan(toc, options, session, messages);
      for (Step step : plan.steps()) {
        out.append(step.entry().description() + ' ' + toc.displayName(step.entry()) + '\n');
      }
      return true;
    }
  }
}
