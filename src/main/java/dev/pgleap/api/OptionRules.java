package dev.pgleap.api;

import static dev.pgleap.api.RestoreFlag.CLEAN;
import static dev.pgleap.api.RestoreFlag.CREATE;
import static dev.pgleap.api.RestoreFlag.DATA_ONLY;
import static dev.pgleap.api.RestoreFlag.DISCARD_NEWER;
import static dev.pgleap.api.RestoreFlag.IF_EXISTS;
import static dev.pgleap.api.RestoreFlag.NO_DATA;
import static dev.pgleap.api.RestoreFlag.NO_SCHEMA;
import static dev.pgleap.api.RestoreFlag.NO_STATISTICS;
import static dev.pgleap.api.RestoreFlag.RESUME;
import static dev.pgleap.api.RestoreFlag.SALVAGE;
import static dev.pgleap.api.RestoreFlag.SCHEMA_ONLY;
import static dev.pgleap.api.RestoreFlag.SINGLE_TRANSACTION;
import static dev.pgleap.api.RestoreFlag.STATISTICS;
import static dev.pgleap.api.RestoreFlag.STATISTICS_ONLY;
import static dev.pgleap.api.RestoreFlag.UNDO_CASCADE;
import static dev.pgleap.api.RestoreFlag.WITH_DEPENDENTS;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Refuses options that conflict: pg_restore's cases in its order and words, then our own. */
final class OptionRules {
  private static final List<RestoreFlag> NOT_WITH_MERGE =
      List.of(
          CLEAN,
          CREATE,
          SCHEMA_ONLY,
          STATISTICS_ONLY,
          NO_DATA,
          WITH_DEPENDENTS,
          RESUME,
          SALVAGE,
          RestoreFlag.ADAPT,
          RestoreFlag.ANALYZE,
          RestoreFlag.CREATE_ROLES,
          RestoreFlag.DISABLE_TRIGGERS,
          RestoreFlag.ENABLE_ROW_SECURITY,
          RestoreFlag.NO_VALIDATE,
          RestoreFlag.USE_SET_SESSION_AUTHORIZATION);

  private final RestoreOptions options;

  private OptionRules(RestoreOptions options) {
    this.options = options;
  }

  static void check(RestoreOptions options) {
    OptionRules rules = new OptionRules(options);
    rules.checkAsPgRestore();
    rules.checkResume();
    rules.checkNewNames();
    rules.checkRenamedSchemas();
    rules.checkDiscardNewer();
    rules.checkMerge();
    rules.checkWhere();
  }

  private void checkAsPgRestore() {
    if (!options.restrictKey().orElse("unset").matches("[A-Za-z0-9]+")) {
      throw new IllegalArgumentException("invalid restrict key");
    }
    refuse(SCHEMA_ONLY, DATA_ONLY);
    refuse(SCHEMA_ONLY, STATISTICS_ONLY);
    refuse(DATA_ONLY, STATISTICS_ONLY);
    refuse(DATA_ONLY, NO_DATA);
    refuse(SCHEMA_ONLY, NO_SCHEMA);
    refuse(STATISTICS_ONLY, NO_STATISTICS);
    refuse(STATISTICS, NO_STATISTICS);
    refuse(DATA_ONLY, STATISTICS);
    refuse(SCHEMA_ONLY, STATISTICS);
    refuse(CLEAN, DATA_ONLY);
    refuse(SINGLE_TRANSACTION, options.transactionSize() > 0, "--transaction-size");
    refuse(CREATE, SINGLE_TRANSACTION);
    if (options.has(SINGLE_TRANSACTION) && options.jobs() > 1) {
      throw new IllegalArgumentException(
          "cannot specify both --single-transaction and multiple jobs");
    }
    if (options.has(IF_EXISTS) && !options.has(CLEAN)) {
      throw new IllegalArgumentException("option --if-exists requires option -c/--clean");
    }
  }

  /** The journal needs transactions of its own, and a plan that the target does not change. */
  private void checkResume() {
    refuse(RESUME, SINGLE_TRANSACTION);
    refuse(RESUME, options.transactionSize() > 0, "--transaction-size");
    refuse(RESUME, WITH_DEPENDENTS);
    refuse(RESUME, !options.renamedTables().isEmpty(), "--rename-table");
    refuse(RESUME, SALVAGE);
  }

  private void checkNewNames() {
    if (options.renamedDatabase().isPresent() && !options.has(CREATE)) {
      throw new IllegalArgumentException("option --rename-database requires option -C/--create");
    }
    if (options.renamedDatabase().filter(String::isEmpty).isPresent()) {
      throw new IllegalArgumentException("option --rename-database needs a name");
    }
    // The server reads even a quoted "public" as everyone.
    for (String name : List.of("", "public")) {
      if (options.mappedRoles().containsKey(name) || options.mappedRoles().containsValue(name)) {
        throw new IllegalArgumentException("--map-role: \"" + name + "\" is not a role");
      }
    }
  }

  private void checkRenamedSchemas() {
    Map<String, String> names = options.renamedSchemas();
    refuse(RESUME, !names.isEmpty(), "--rename-schema");
    if (!names.isEmpty() && !options.renamedTables().isEmpty()) {
      throw new IllegalArgumentException(
          "options --rename-schema and --rename-table cannot be used together");
    }
    names.forEach(
        (name, newName) -> {
          if (name.equals(newName) || Collections.frequency(names.values(), newName) > 1) {
            throw new IllegalArgumentException(
                "--rename-schema: \"" + name + "\" needs a new name of its own");
          }
          if (Stream.of(name, newName)
              .anyMatch(it -> it.matches("(?s)|pg_.*|information_schema"))) {
            throw new IllegalArgumentException(
                "--rename-schema takes neither an empty name nor a system schema's");
          }
        });
  }

  private void checkDiscardNewer() {
    if (options.has(DISCARD_NEWER) && !options.has(CLEAN)) {
      throw new IllegalArgumentException("option --discard-newer requires option -c/--clean");
    }
  }

  private void checkMerge() {
    if (options.merge().isEmpty()) {
      if (options.has(UNDO_CASCADE) && !options.has(WITH_DEPENDENTS)) {
        throw new IllegalArgumentException(
            "option --undo-cascade requires option --merge or --with-dependents");
      }
      return;
    }
    if (options.tables().isEmpty()) {
      throw new IllegalArgumentException("option --merge requires option -t/--table");
    }
    NOT_WITH_MERGE.forEach(flag -> refuse(flag, true, "--merge"));
    refuseWithMerge(!options.renamedTables().isEmpty(), "--rename-table");
    refuseWithMerge(!options.renamedSchemas().isEmpty(), "--rename-schema");
    refuseWithMerge(options.transactionSize() > 0, "--transaction-size");
    refuseWithMerge(!options.indexes().isEmpty(), "-I/--index");
    refuseWithMerge(!options.functions().isEmpty(), "-P/--function");
    refuseWithMerge(!options.triggers().isEmpty(), "-T/--trigger");
  }

  private void checkWhere() {
    if (options.where().isPresent()
        && options.tables().isEmpty()
        && options.renamedTables().isEmpty()) {
      throw new IllegalArgumentException(
          "option --where requires option -t/--table or --rename-table");
    }
    // A journal would not notice another condition.
    refuse(RESUME, options.where().isPresent(), "--where");
  }

  private static void refuseWithMerge(boolean given, String option) {
    if (given) {
      throw new IllegalArgumentException(
          "options " + option + " and --merge cannot be used together");
    }
  }

  private void refuse(RestoreFlag first, RestoreFlag second) {
    refuse(first, options.has(second), String.join("/", second.options()));
  }

  private void refuse(RestoreFlag first, boolean hasSecond, String second) {
    if (options.has(first) && hasSecond) {
      throw new IllegalArgumentException(
          "options %s and %s cannot be used together"
              .formatted(String.join("/", first.options()), second));
    }
  }
}
