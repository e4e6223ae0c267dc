package dev.pgleap.plan.target;

import dev.pgleap.api.PgleapException;
import java.util.List;
import java.util.function.Function;

/**
 * A reason why a restore would fail or do harm, and its cure. All is text for people.
 *
 * @param discard what {@code --discard-newer} does about it; empty if that is no cure
 */
public record Obstacle(Cause cause, String problem, String cure, String discard) {
  public Obstacle(Cause cause, String problem) {
    this(cause, problem, cause.cure());
  }

  /** With a cure that fits the case better than the cause's own. */
  public Obstacle(Cause cause, String problem, String cure) {
    this(cause, problem, cure, "");
  }

  public boolean isDiscardable() {
    return !discard.isEmpty();
  }

  /** One failure that names them all. */
  public static PgleapException refusal(List<Obstacle> obstacles) {
    return new KnownFailure(
        lines("nothing was changed, for these reasons:", obstacles, Obstacle::problem),
        lines("to go on:", obstacles, Obstacle::cure),
        null,
        obstacles.stream()
            .map(each -> each.cause.error(each.problem, each.cure))
            .distinct()
            .toList());
  }

  private static String lines(
      String heading, List<Obstacle> obstacles, Function<Obstacle, String> part) {
    List<String> lines = obstacles.stream().map(part).distinct().toList();
    return lines.size() == 1 ? lines.get(0) : heading + "\n  " + String.join("\n  ", lines);
  }
}
