package dev.pgleap.plan;

import static dev.pgleap.api.RestoreFlag.CLEAN;
import static dev.pgleap.api.RestoreFlag.CREATE;
import static dev.pgleap.api.RestoreFlag.DATA_ONLY;
import static dev.pgleap.api.RestoreFlag.DISABLE_TRIGGERS;
import static dev.pgleap.api.RestoreFlag.ENABLE_ROW_SECURITY;
import static dev.pgleap.api.RestoreFlag.EXIT_ON_ERROR;
import static dev.pgleap.api.RestoreFlag.IF_EXISTS;
import static dev.pgleap.api.RestoreFlag.NO_DATA_FOR_FAILED_TABLES;
import static dev.pgleap.api.RestoreFlag.NO_OWNER;
import static dev.pgleap.api.RestoreFlag.NO_TABLESPACES;
import static dev.pgleap.api.RestoreFlag.NO_TABLE_ACCESS_METHOD;
import static dev.pgleap.api.RestoreFlag.NO_VERIFY;
import static dev.pgleap.api.RestoreFlag.RESUME;
import static dev.pgleap.api.RestoreFlag.SALVAGE;
import static dev.pgleap.api.RestoreFlag.SINGLE_TRANSACTION;
import static dev.pgleap.api.RestoreFlag.USE_SET_SESSION_AUTHORIZATION;

import dev.pgleap.api.RestoreFlag;
import dev.pgleap.api.RestoreOptions;
import dev.pgleap.plan.step.RunSettings;
import dev.pgleap.plan.step.Step;
import dev.pgleap.plan.target.Target;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Boils the options down to the settings of a run. */
final class OptionSettings {
  /** Fixed by formats/journal.md. */
  private static final List<RestoreFlag> IN_VERSION_1_JOURNAL =
      List.of(
          CLEAN,
          IF_EXISTS,
          CREATE,
          NO_OWNER,
          DISABLE_TRIGGERS,
          ENABLE_ROW_SECURITY,
          NO_DATA_FOR_FAILED_TABLES,
          NO_TABLE_ACCESS_METHOD,
          NO_TABLESPACES,
          USE_SET_SESSION_AUTHORIZATION);

  private OptionSettings() {}

  static RunSettings of(
      RestoreOptions options, @Nullable Target target, List<Step> drops, List<Step> steps) {
    boolean asOwner = options.has(USE_SET_SESSION_AUTHORIZATION);
    boolean superuser = target != null && target.facts().user().isSuperuser();
    // Triggers are turned off only around rows that arrive without any schema.
    boolean disablesTriggers =
        options.has(DISABLE_TRIGGERS) && steps.stream().noneMatch(Step::definesSchema);
    return new RunSettings(
        options.jobs(),
        new RunSettings.Identity(
            options.role().orElse(null),
            options.superuser().orElse(""),
            asOwner && !options.has(NO_OWNER),
            asOwner || options.has(DISABLE_TRIGGERS),
            options.has(ENABLE_ROW_SECURITY),
            options.has(RestoreFlag.CREATE_ROLES) && !asOwner && !superuser),
        new RunSettings.Transactions(
            options.has(SINGLE_TRANSACTION), options.transactionSize(), options.has(EXIT_ON_ERROR)),
        new RunSettings.Loading(
            options.has(SALVAGE),
            !options.has(NO_VERIFY),
            disablesTriggers,
            options.has(NO_DATA_FOR_FAILED_TABLES),
            options.has(CLEAN),
            options.has(DATA_ONLY),
            options.has(RestoreFlag.WITH_DEPENDENTS),
            options.copyFormat()),
        options.has(RestoreFlag.ADAPT),
        options.has(RESUME)
            ? new RunSettings.Resumption(
                Stream.concat(drops.stream(), steps.stream()).toList(),
                IN_VERSION_1_JOURNAL.stream().map(options::has).toList())
            : null);
  }
}
