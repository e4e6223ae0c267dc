package dev.pgleap.cli;

import dev.pgleap.api.RestoreFlag;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Gives each {@link RestoreFlag} its option. */
final class Flags {
  private Flags() {}

  /** Each adds its flag to the set when it is given. */
  static List<OptionSyntax> options(Set<RestoreFlag> given) {
    List<OptionSyntax> options = new ArrayList<>();
    for (RestoreFlag flag : RestoreFlag.values()) {
      List<String> names = new ArrayList<>(flag.options());
      if (flag == RestoreFlag.NO_PRIVILEGES) {
        names.add("--no-acl");
      }
      options.add(OptionSyntax.flag(names, help(flag), () -> given.add(flag)));
    }
    return options;
  }

  private static String help(RestoreFlag flag) {
    return switch (flag) {
      case DATA_ONLY -> "Restore the data and no schema.";
      case SCHEMA_ONLY -> "Restore the schema and no data.";
      case STATISTICS_ONLY -> "Restore the planner statistics alone.";
      case STATISTICS -> "Restore planner statistics, which is the default.";
      case NO_DATA -> "Leave out the data.";
      case NO_SCHEMA -> "Leave out the schema.";
      case NO_STATISTICS -> "Leave out planner statistics.";
      case CLEAN -> "Drop each object before creating it.";
      case IF_EXISTS -> "Let the drops of --clean pass over missing objects.";
      case CREATE -> "Create the archive's database and restore into that.";
      case EXIT_ON_ERROR -> "Stop at the first statement that fails.";
      case NO_OWNER -> "Leave objects owned by the restoring user.";
      case NO_PRIVILEGES -> "Leave out grants and revokes.";
      case SINGLE_TRANSACTION -> "Restore everything or nothing.";
      case DISABLE_TRIGGERS -> "Turn triggers off while a data-only restore loads rows.";
      case ENABLE_ROW_SECURITY -> "Restore with row security on.";
      case NO_COMMENTS -> "Leave out comments.";
      case NO_DATA_FOR_FAILED_TABLES -> "Load no rows into a table that could not be created.";
      case NO_POLICIES -> "Leave out row security policies.";
      case NO_PUBLICATIONS -> "Leave out publications.";
      case NO_SECURITY_LABELS -> "Leave out security labels.";
      case NO_SUBSCRIPTIONS -> "Leave out subscriptions.";
      case NO_TABLE_ACCESS_METHOD -> "Create tables with the default access method.";
      case NO_TABLESPACES -> "Create objects in the default tablespace.";
      case STRICT_NAMES -> "Fail if a selected name matches nothing.";
      case USE_SET_SESSION_AUTHORIZATION ->
          "Create objects as their owner, instead of handing them over.";
      case VERBOSE -> "Report each step, and add detail to scripts and listings.";
      case WITH_DEPENDENTS ->
          "Restore the -t tables or the -n schemas whole: keys, triggers, grants and so on.";
      case CREATE_ROLES -> "Create the roles that the target lacks, without login.";
      case RESUME ->
          "Keep a journal in the target, so that the same restore carries on after a crash.";
      case NO_VALIDATE -> "Leave foreign keys NOT VALID, and print the statements to run later.";
      case ANALYZE -> "Gather planner statistics on the restored rows at the end.";
      case ADAPT -> "Change what it takes for the target to accept the archive, and list it.";
      case UNDO_CASCADE -> "Also bring back what a cascading DELETE or DROP took.";
      case SALVAGE -> "Carry on past damage in the archive, and keep what is whole.";
      case NO_VERIFY -> "Let --clean drop objects without first checking the archive's data.";
      case DISCARD_NEWER -> "Let --clean drop or revert what is newer and in its way, and list it.";
    };
  }
}
