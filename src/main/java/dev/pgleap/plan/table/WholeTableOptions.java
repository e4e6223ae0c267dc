package dev.pgleap.plan.table;

import dev.pgleap.api.PgleapException;
import dev.pgleap.api.RestoreFlag;
import dev.pgleap.api.RestoreOptions;
import java.util.stream.Stream;

/** How {@code --with-dependents} and {@code --rename-table} go with the other options. */
public final class WholeTableOptions {
  private WholeTableOptions() {}

  /** Whether either of the two is given. */
  public static boolean inUse(RestoreOptions options) {
    return options.has(RestoreFlag.WITH_DEPENDENTS) || !options.renamedTables().isEmpty();
  }

  public static void check(RestoreOptions options, boolean script) throws PgleapException {
    boolean renames = !options.renamedTables().isEmpty();
    String option = renames ? "--rename-table" : "--with-dependents";
    if (!renames && options.tables().isEmpty()) {
      throw new PgleapException("option --with-dependents requires option -t/--table", null);
    }
    refuseIf(
        options.has(RestoreFlag.CREATE),
        option + " and -C/--create",
        "create the database first, and name it with -d");
    refuseIf(
        options.transactionSize() > 0,
        option + " and --transaction-size",
        "a table is restored in one transaction, unless you give -j");
    refuseIf(
        !(options.indexes().isEmpty()
            && options.functions().isEmpty()
            && options.triggers().isEmpty()),
        option + " and -I, -P or -T",
        "a table brings its own indexes, functions and triggers; restore others in a second run");
    if (options.has(RestoreFlag.CLEAN)) {
      refuseIf(
          renames,
          "--rename-table and -c/--clean",
          "a copy never replaces a table: drop an earlier copy yourself");
      refuseIf(
          script,
          "--with-dependents, -c/--clean and -f/--file",
          "only the target can tell what a drop would take along: use -d, with --dry-run to look");
      refuseIf(
          options.jobs() > 1,
          "--with-dependents, -c/--clean and -j/--jobs",
          "leave out -j: a live table is replaced in one transaction, so that a failure keeps it");
    }
  }

  /** The options that leave entries out, without those that select them by name. */
  static RestoreOptions withoutNames(RestoreOptions options) {
    RestoreOptions.Builder builder = RestoreOptions.builder();
    Stream.of(RestoreFlag.values()).filter(options::has).forEach(builder::with);
    options.sections().forEach(builder::section);
    options.list().ifPresent(builder::list);
    options.excludedTableData().forEach(builder::excludeTableData);
    return builder.build();
  }

  /** Carrying on past a table that could not be created would load its rows into a live one. */
  static RestoreOptions forPlan(RestoreOptions options, boolean oneTransaction) {
    return oneTransaction
        ? options.toBuilder().jobs(1).with(RestoreFlag.SINGLE_TRANSACTION).build()
        : options.toBuilder().with(RestoreFlag.EXIT_ON_ERROR).build();
  }

  private static void refuseIf(boolean conflict, String names, String hint) throws PgleapException {
    if (conflict) {
      throw new PgleapException("options " + names + " cannot be used together", hint);
    }
  }
}
