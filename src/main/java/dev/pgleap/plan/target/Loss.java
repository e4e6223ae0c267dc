package dev.pgleap.plan.target;

/** Words the obstacles that {@code --discard-newer} lifts. All text is for people. */
public final class Loss {
  /** The cure for whatever stands against replacing a table. */
  public static final String OR_COPY = ", or restore beside the live table with --rename-table";

  private static final String CURE = Cause.WOULD_DISCARD.cure() + OR_COPY;

  private Loss() {}

  /** The action is one such as {@code change the owner of table t from a to b}. */
  public static Obstacle of(String action) {
    return new Obstacle(Cause.WOULD_DISCARD, "--clean would " + action, CURE, action);
  }

  public static Obstacle drop(String object) {
    return new Obstacle(Cause.WOULD_DISCARD, dropProblem(object), CURE, "drop " + object);
  }

  public static String dropProblem(String object) {
    return "--clean would drop " + object + ", and this restore would not put it back as it is";
  }

  /** The same loss, with a way to avoid it. */
  public static Obstacle avoidable(Obstacle loss, String cure) {
    return new Obstacle(loss.cause(), loss.problem(), cure + ", or " + CURE, loss.discard());
  }
}
