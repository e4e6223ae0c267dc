package dev.pgleap.plan;

import dev.pgleap.api.MessageListener;
import dev.pgleap.api.PgleapException;
import dev.pgleap.api.RestoreOptions;
import dev.pgleap.toc.Toc;

/** Turns a table of contents and options into a plan. */
public final class Planner {
  private Planner() {}

  public static Plan plan(Toc toc, RestoreOptions options, MessageListener messages)
      throws PgleapException {
    Selection selection = Selection.of(toc, options, messages);
    selection.checkNames(messages);
    return new Plan(toc, options, selection.drops(), selection.steps());
  }
}
