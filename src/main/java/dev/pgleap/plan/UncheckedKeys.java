package dev.pgleap.plan;

import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.plan.step.ForeignKeySql;
import dev.pgleap.plan.step.Plan;
import dev.pgleap.plan.step.Step;
import java.util.ArrayList;
import java.util.List;

/** The rewrite of {@code --no-validate}. */
final class UncheckedKeys {
  private UncheckedKeys() {}

  static Plan left(Plan plan, int serverVersion, MessageListener messages) {
    List<Step> steps = new ArrayList<>();
    for (Step step : plan.steps()) {
      ForeignKeySql key = ForeignKeySql.of(step, plan, serverVersion);
      if (key != null && step instanceof Step.Define define) {
        steps.add(define.with(define.entry().withDefinition(key.addition())));
        String later = plan.toc().encoding().display(key.validation().strip());
        messages.report(Message.note("run later: " + later));
      } else {
        steps.add(step);
      }
    }
    return plan.with(plan.drops(), steps);
  }
}
