package dev.pgleap.plan;

import dev.pgleap.api.PgleapException;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;

/** A reason why a restore would fail or do harm, and its cure. Both are text for people. */
public record Obstacle(String problem, String cure) {
  /** One failure that names them all. */
  static PgleapException refusal(List<Obstacle> obstacles) {
    return new PgleapException(
        lines(obstacles, Obstacle::problem), lines(obstacles, Obstacle::cure));
  }

  private static String lines(List<Obstacle> obstacles, Function<Obstacle, String> part) {
    return obstacles.stream().map(part).distinct().collect(Collectors.joining("\n"));
  }
}
