package dev.pgleap.restore.session;

import dev.pgleap.db.SqlError;
import dev.pgleap.plan.step.Step;
import dev.pgleap.plan.target.Cause;
import dev.pgleap.toc.EntryKind;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Tells why the server refused a step. A message's text is translated and reworded, so this goes by
 * the SQLSTATE, the server's routine that raised it, and what we sent.
 */
public final class ErrorCauses {
  /** Deadlocks, full disks, shutdowns and I/O errors: a later attempt may well succeed. */
  private static final Set<String> PASSING_CLASSES = Set.of("40", "53", "57", "58");

  /** What as a rule only a superuser may create. */
  private static final Set<EntryKind> FOR_SUPERUSERS =
      Set.of(
          EntryKind.ACCESS_METHOD,
          EntryKind.EVENT_TRIGGER,
          EntryKind.EXTENSION,
          EntryKind.FOREIGN_DATA_WRAPPER,
          EntryKind.OPERATOR_CLASS,
          EntryKind.OPERATOR_FAMILY,
          EntryKind.PROCEDURAL_LANGUAGE,
          EntryKind.PUBLICATION,
          EntryKind.PUBLICATION_TABLES_IN_SCHEMA,
          EntryKind.SHELL_TYPE,
          EntryKind.SUBSCRIPTION);

  private final @Nullable Step step;
  private final SqlError error;

  private ErrorCauses(@Nullable Step step, SqlError error) {
    this.step = step;
    this.error = error;
  }

  /** The step is null for a statement that belongs to none. */
  public static Cause of(@Nullable Step step, SqlError error) {
    return new ErrorCauses(step, error).cause();
  }

  static boolean mayPass(SqlError error) {
    return PASSING_CLASSES.stream().anyMatch(error.sqlState()::startsWith);
  }

  private Cause cause() {
    if (error.statement().startsWith("SET default_tablespace ")) {
      return Cause.TABLESPACE_MISSING;
    }
    if (error.statement().startsWith("SET default_table_access_method ")) {
      return Cause.ACCESS_METHOD_MISSING;
    }
    if (error.sqlState().equals("22023")
        && error.routine().equals("call_string_check_hook")
        && (sent("SET SESSION AUTHORIZATION ") || sent("SET ROLE "))) {
      return Cause.ROLE_MISSING;
    }
    if (lacksExtension()) {
      return Cause.EXTENSION_UNAVAILABLE;
    }
    return switch (error.sqlState()) {
      case "42704", "42883", "42P01", "42703", "3F000", "3D000" -> missingObject();
      case "42710", "42723", "42701", "42P04", "42P06", "42P07" -> Cause.ALREADY_EXISTS;
      case "42501" -> missingPrivilege();
      case "42601" -> refusedSyntax();
      case "2BP01" -> Cause.DROP_BLOCKED;
      case "55006", "55P03" -> Cause.LOCKED;
      case "23503" -> loads() ? Cause.REFERENCED_ROWS_MISSING : Cause.ORPHAN_ROWS;
      case "23505" ->
          is(EntryKind.BLOB_METADATA) || is(EntryKind.BLOB)
              ? Cause.ALREADY_EXISTS
              : Cause.DUPLICATE_ROWS;
      case "22021", "22P05" -> Cause.INVALID_ENCODING;
      case "42809", "22023" -> lacksLocale() ? Cause.LOCALE_MISSING : byClass();
      default -> byClass();
    };
  }

  private Cause byClass() {
    if (mayPass(error)) {
      return Cause.SERVER_TROUBLE;
    }
    boolean badValue = error.sqlState().startsWith("22") || error.sqlState().startsWith("23");
    if (is(EntryKind.COLLATION) && badValue) {
      return Cause.COLLATION_MISSING;
    }
    return badValue && loads() ? Cause.ROW_REFUSED : Cause.OTHER;
  }

  private Cause missingObject() {
    if (step instanceof Step.Drop) {
      return Cause.NOTHING_TO_DROP;
    }
    String routine = error.routine();
    if (routine.startsWith("get_role")) {
      return Cause.ROLE_MISSING;
    }
    if (routine.equals("get_tablespace_oid")) {
      return Cause.TABLESPACE_MISSING;
    }
    if (routine.equals("get_collation_oid")) {
      return Cause.COLLATION_MISSING;
    }
    if (!error.internalQuery().isEmpty()
        && step instanceof Step.OfEntry
        && !is(EntryKind.EXTENSION)) {
      return Cause.SEARCH_PATH; // The name stands in a function's body.
    }
    if (routine.equals("typenameType") || routine.equals("compute_return_type")) {
      return Cause.TYPE_MISSING;
    }
    return switch (error.sqlState()) {
      case "3F000" -> Cause.SCHEMA_MISSING;
      case "42883" ->
          (is(EntryKind.AGGREGATE) || is(EntryKind.OPERATOR)) && sent("anyarray")
              ? Cause.ANYARRAY_AGGREGATE
              : Cause.OBJECT_MISSING;
      case "42704" ->
          routine.equals("interpret_function_parameter_list")
              ? Cause.TYPE_MISSING
              : Cause.OBJECT_MISSING;
      default -> Cause.OBJECT_MISSING;
    };
  }

  private Cause missingPrivilege() {
    if (error.routine().startsWith("EnableDisableTrigger")) {
      return Cause.TRIGGERS_NEED_SUPERUSER;
    }
    // These two raise the errors that a grant or a membership would cure.
    boolean grantable =
        error.routine().startsWith("aclcheck_error") || error.routine().startsWith("check_");
    return !grantable
            && step instanceof Step.OfEntry archived
            && FOR_SUPERUSERS.contains(archived.entry().kind())
        ? Cause.SUPERUSER_NEEDED
        : Cause.NOT_PERMITTED;
  }

  /** pg_dump writes no bad syntax, so the server is of another version. */
  private Cause refusedSyntax() {
    if (loads()) {
      return sent(" WITH OIDS FROM stdin") ? Cause.WITH_OIDS : Cause.OTHER;
    }
    if (is(EntryKind.SEQUENCE)
        && error.statement().startsWith("CREATE SEQUENCE ")
        && sent(" AS ")) {
      return Cause.SEQUENCE_TYPE;
    }
    return error.context().isEmpty() && error.routine().equals("scanner_yyerror")
        ? Cause.SERVER_TOO_OLD
        : Cause.OTHER;
  }

  /** Its control file is missing, for which servers before 15 give the code of any missing file. */
  private boolean lacksExtension() {
    return error.routine().equals("parse_extension_control_file");
  }

  private boolean lacksLocale() {
    return is(EntryKind.DATABASE) && !(step instanceof Step.Drop);
  }

  private boolean sent(String words) {
    return error.statement().contains(words);
  }

  private boolean is(EntryKind kind) {
    return step != null && step.is(kind);
  }

  private boolean loads() {
    return step instanceof Step.Load;
  }
}
