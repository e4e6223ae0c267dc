package dev.pgleap.restore.database;

import dev.pgleap.api.Message;
import dev.pgleap.plan.schedule.Stage;
import dev.pgleap.plan.step.ForeignKeySql;
import dev.pgleap.plan.step.Step;
import dev.pgleap.restore.resume.Journal;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Takes foreign keys through their stages, so that those that point at one table are checked side
 * by side. Whatever fails is undone and left to the ordinary step, whose outcome counts.
 */
final class KeyValidation {
  private final RestoreContext context;
  private final int serverVersion;

  /** Added, and so far neither validated nor removed. */
  private final Set<ForeignKeySql> pending = ConcurrentHashMap.newKeySet();

  KeyValidation(RestoreContext context, int serverVersion) {
    this.context = context;
    this.serverVersion = serverVersion;
  }

  Stage firstStage(Step step) {
    return ForeignKeySql.of(step, context.plan(), serverVersion) == null
        ? Stage.WHOLE
        : Stage.ADD_KEY;
  }

  /** Returns the stage that comes next, or null once the step is done. */
  @Nullable Stage run(Job job, Step.OfEntry step, Stage stage) throws IOException {
    ForeignKeySql key =
        Objects.requireNonNull(ForeignKeySql.of(step, context.plan(), serverVersion));
    if (stage == Stage.ADD_KEY) {
      boolean added =
          job.attempt(
              step, key.addition() + journaled(journal -> journal.markUnchecked(step, true)));
      if (added) {
        pending.add(key);
      }
      return added ? Stage.VALIDATE_KEY : Stage.WHOLE;
    }
    String unmark = journaled(journal -> journal.markUnchecked(step, false));
    if (stage == Stage.REMOVE_KEY) {
      if (job.attempt(step, key.removal() + unmark)) {
        pending.remove(key);
      }
      return Stage.WHOLE;
    }
    context
        .messages()
        .report(Message.verbose(display("creating FK CONSTRAINT \"" + step.label() + '"')));
    if (!job.attempt(
        step, key.validation() + unmark + journaled(journal -> journal.record(List.of(step), 0)))) {
      return Stage.REMOVE_KEY;
    }
    pending.remove(key);
    context.activity().countDone(1);
    return null;
  }

  /** After a stop. A resumed restore takes these keys up by itself. */
  void warnOfPending() {
    for (ForeignKeySql key : context.journal() == null ? pending : Set.<ForeignKeySql>of()) {
      context
          .messages()
          .report(
              Message.warning(
                  "a foreign key is left NOT VALID", "run " + display(key.validation().strip())));
    }
  }

  private String journaled(Function<Journal, String> sql) {
    Journal journal = context.journal();
    return journal == null ? "" : sql.apply(journal);
  }

  private String display(String raw) {
    return context.plan().toc().encoding().display(raw);
  }
}
