package dev.pgleap.plan;

import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.api.RestoreFlag;
import dev.pgleap.api.RestoreOptions;
import dev.pgleap.plan.table.SchemaCopies;
import dev.pgleap.plan.table.SchemaRenaming;
import dev.pgleap.plan.target.Target;
import org.jspecify.annotations.Nullable;

/** The options that {@code --rename-schema} implies, so that it never touches what is live. */
final class RenameOptions {
  private RenameOptions() {}

  /** What holds for any target. */
  static RestoreOptions withImplied(RestoreOptions options) {
    if (options.renamedSchemas().isEmpty()) {
      return options;
    }
    // Carrying on past a table that could not be created would load its rows into a live one.
    RestoreOptions.Builder implied = options.toBuilder().with(RestoreFlag.EXIT_ON_ERROR);
    if (options.has(RestoreFlag.CLEAN)) {
      implied.with(RestoreFlag.IF_EXISTS);
    }
    if (options.has(RestoreFlag.WITH_DEPENDENTS) && SchemaCopies.selectsAll(options)) {
      options.renamedSchemas().keySet().forEach(implied::schema);
    }
    return implied.build();
  }

  /** For a selection as pg_restore makes it. The target is null for a script. */
  static RestoreOptions fitted(
      RestoreOptions options,
      SchemaRenaming renaming,
      @Nullable Target target,
      MessageListener messages) {
    if (options.has(RestoreFlag.CREATE)) {
      return options;
    }
    RestoreOptions.Builder fitted = options.toBuilder();
    if (target == null || (options.jobs() == 1 && options.transactionSize() == 0)) {
      fitted.jobs(1).transactionSize(0).with(RestoreFlag.SINGLE_TRANSACTION);
    }
    if (target != null && SchemaCopies.selectsAll(options) && renaming.isOriginalIn(target)) {
      options.renamedSchemas().keySet().forEach(fitted::schema);
      messages.report(
          Message.note(
              "the target has tables of the archive already, so only the renamed schemas are"
                  + " restored"));
    }
    return fitted.build();
  }
}
