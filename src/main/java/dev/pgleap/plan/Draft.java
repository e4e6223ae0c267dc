package dev.pgleap.plan;

import dev.pgleap.api.PgleapException;
import dev.pgleap.plan.step.Plan;
import dev.pgleap.plan.target.Obstacle;
import java.util.List;

/** A plan, and the reasons not to carry it out. */
public record Draft(Plan plan, List<Obstacle> obstacles) {
  /** The plan, unless anything is in its way. */
  public Plan orRefuse() throws PgleapException {
    if (!obstacles.isEmpty()) {
      throw Obstacle.refusal(obstacles);
    }
    return plan;
  }
}
