package dev.pgleap.plan;

import dev.pgleap.api.PgleapException;
import dev.pgleap.api.RestoreFlag;
import dev.pgleap.api.RestoreOptions;

/** Refuses the options that conflict only for some destinations; the API refuses the others. */
final class OptionConflicts {
  private static final int FIRST_FOR_WHOLE_TABLES = 10_00_00;

  private OptionConflicts() {}

  /** Whether {@code --with-dependents} or {@code --rename-table} is given. */
  static boolean selectsWholeTables(RestoreOptions options) {
    return options.has(RestoreFlag.WITH_DEPENDENTS) || !options.renamedTables().isEmpty();
  }

  static void checkForScript(RestoreOptions options) throws PgleapException {
    if (options.has(RestoreFlag.ADAPT)) {
      throw new PgleapException(
          "option --adapt requires option -d/--dbname", "only the target can tell what it needs");
    }
    if (options.merge().isPresent()) {
      throw new PgleapException(
          "option --merge requires option -d/--dbname", "only the target can tell what it lacks");
    }
    if (options.has(RestoreFlag.RESUME)) {
      throw new PgleapException("option --resume requires option -d/--dbname", null);
    }
    if (selectsWholeTables(options)) {
      checkWholeTables(options, true);
    }
    if (options.has(RestoreFlag.DISCARD_NEWER)) {
      throw new PgleapException("option --discard-newer requires option -d/--dbname", null);
    }
  }

  static void checkForServer(RestoreOptions options, int version) throws PgleapException {
    if (selectsWholeTables(options)) {
      checkWholeTables(options, false);
      if (version < FIRST_FOR_WHOLE_TABLES) {
        throw new PgleapException(
            "--with-dependents and --rename-table need a server of PostgreSQL 10 or later",
            "pick the table's entries with -l and -L");
      }
    }
  }

  private static void checkWholeTables(RestoreOptions options, boolean script)
      throws PgleapException {
    boolean renames = !options.renamedTables().isEmpty();
    String option = renames ? "--rename-table" : "--with-dependents";
    if (!renames && options.tables().isEmpty() && options.schemas().isEmpty()) {
      throw new PgleapException(
          "option --with-dependents requires option -t/--table or -n/--schema", null);
    }
    refuseIf(
        options.has(RestoreFlag.CREATE),
        option + " and -C/--create",
        "create the database first, and name it with -d");
    refuseIf(
        !(options.excludedTables().isEmpty() && options.excludedTablesAndChildren().isEmpty()),
        option + " and --exclude-table",
        "a table comes whole; --exclude-table-data leaves out a partition's rows");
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

  private static void refuseIf(boolean conflict, String names, String hint) throws PgleapException {
    if (conflict) {
      throw new PgleapException("options " + names + " cannot be used together", hint);
    }
  }
}
