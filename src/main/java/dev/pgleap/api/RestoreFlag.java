package dev.pgleap.api;

import java.util.List;
import java.util.Locale;

/** The switches of a restore. Each is named after its command-line option. */
public enum RestoreFlag {
  /** Restores the data and no schema. */
  DATA_ONLY("-a"),
  /** Restores the schema and no data. */
  SCHEMA_ONLY("-s"),
  /** Restores the planner statistics alone. */
  STATISTICS_ONLY(""),
  /** Restores planner statistics, which is the default. */
  STATISTICS(""),
  /** Leaves out the data. */
  NO_DATA(""),
  /** Leaves out the schema. */
  NO_SCHEMA(""),
  /** Leaves out planner statistics. */
  NO_STATISTICS(""),
  /** Drops each object before creating it. */
  CLEAN("-c"),
  /** Lets the drops of {@link #CLEAN} pass over missing objects. */
  IF_EXISTS(""),
  /** Creates the archive's database and restores into that. */
  CREATE("-C"),
  /** Stops at the first statement that fails. */
  EXIT_ON_ERROR("-e"),
  /** Leaves objects owned by the restoring user. */
  NO_OWNER("-O"),
  /** Leaves out grants and revokes. */
  NO_PRIVILEGES("-x"),
  /** Restores everything or nothing. */
  SINGLE_TRANSACTION("-1"),
  /** Turns triggers off while a data-only restore loads rows. */
  DISABLE_TRIGGERS(""),
  /** Restores with row security on. */
  ENABLE_ROW_SECURITY(""),
  /** Leaves out comments. */
  NO_COMMENTS(""),
  /** Loads no rows into a table that could not be created. */
  NO_DATA_FOR_FAILED_TABLES(""),
  /** Leaves out row security policies. */
  NO_POLICIES(""),
  /** Leaves out publications. */
  NO_PUBLICATIONS(""),
  /** Leaves out security labels. */
  NO_SECURITY_LABELS(""),
  /** Leaves out subscriptions. */
  NO_SUBSCRIPTIONS(""),
  /** Creates tables with the default access method. */
  NO_TABLE_ACCESS_METHOD(""),
  /** Creates objects in the default tablespace. */
  NO_TABLESPACES(""),
  /** Fails if a selected name matches nothing. */
  STRICT_NAMES(""),
  /** Creates objects as their owner, instead of handing them over. */
  USE_SET_SESSION_AUTHORIZATION(""),
  /** Adds detail to scripts, listings and error messages. */
  VERBOSE("-v"),
  /**
   * Restores the selected tables whole: keys, indexes, triggers, grants and partitions too. Where
   * only schemas are selected, it restores those whole.
   */
  WITH_DEPENDENTS(""),
  /** Creates the roles that the target lacks, without login. */
  CREATE_ROLES(""),
  /** Keeps a journal in the target, so that the same restore carries on after a crash. */
  RESUME(""),
  /** Carries on past damage in the archive, and keeps what is whole. */
  SALVAGE(""),
  /** Lets {@link #CLEAN} drop objects without first checking the archive's data. */
  NO_VERIFY(""),
  /**
   * Lets {@link #CLEAN} drop the views, routines and foreign keys that are in its way, and with
   * {@link #WITH_DEPENDENTS} also revert what is newer than the archive. Each such thing is
   * reported as a warning.
   */
  DISCARD_NEWER(""),
  /** Leaves foreign keys NOT VALID, and gives the statements that validate them. */
  NO_VALIDATE(""),
  /** Gathers planner statistics on the restored rows at the end. */
  ANALYZE(""),
  /**
   * Makes the smallest changes by which the target accepts the archive, and reports each. It
   * implies {@link #CREATE_ROLES}, and with {@link #CLEAN} also {@link #IF_EXISTS}.
   */
  ADAPT(""),
  /**
   * Also brings back what a cascade took: in a merge, the missing rows that refer to the restored
   * ones, and with {@link #WITH_DEPENDENTS} the missing objects that depend on the selection.
   */
  UNDO_CASCADE("");

  private final String shortOption;

  RestoreFlag(String shortOption) {
    this.shortOption = shortOption;
  }

  /** {@return the flag's command-line options, the short one first} */
  public List<String> options() {
    String longOption = "--" + name().toLowerCase(Locale.ROOT).replace('_', '-');
    return shortOption.isEmpty() ? List.of(longOption) : List.of(shortOption, longOption);
  }
}
