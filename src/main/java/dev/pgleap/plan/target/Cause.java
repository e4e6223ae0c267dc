package dev.pgleap.plan.target;

import dev.pgleap.api.Finding;
import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.toc.EntryView;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Why something fails, is adapted or is left out, and the cure. A real run and a dry run share this
 * table. Each name is a published code, listed in docs/report.md, so none may be renamed.
 */
public enum Cause {
  ROLE_MISSING(
      "create the roles first, or add --create-roles; -O -x would also leave out every REVOKE"),
  TABLESPACE_MISSING("create the tablespaces first, or add --no-tablespaces"),
  ACCESS_METHOD_MISSING(
      "install the extension that has it; for tables, --no-table-access-method does without"),
  LOCALE_MISSING(
      "add --adapt to use the server's default locale, or create the database yourself and leave"
          + " out -C"),
  COLLATION_MISSING("create the collation first, or add --adapt to use the default one"),
  EXTENSION_UNAVAILABLE("install the extension's package on the server"),
  SCHEMA_MISSING("create the schema first, or add --adapt"),
  TYPE_MISSING(
      "create the type first; if it is an extension's, run CREATE EXTENSION or add --adapt"),
  OBJECT_MISSING("restore it first; --with-dependents brings along what a table needs"),
  SEARCH_PATH(
      "a function's body may name objects without their schema, and a restore's search_path is"
          + " empty: add --adapt to retry with the archive's schemas"),

  ALREADY_EXISTS("restore into an empty database, or add --clean to replace what exists"),
  TABLE_HAS_ROWS("add --clean to replace the table, or -a to add to its rows"),
  NOTHING_TO_DROP("add --if-exists"),
  DROP_BLOCKED("add --discard-newer to drop what is in the way"),
  WOULD_DISCARD("add --discard-newer to go ahead"),
  WOULD_LOSE("restore beside the live table with --rename-table"),
  WOULD_PUBLISH("put the copy where no publication takes it in"),
  LOCKED("try again when no session uses it; with -C, connect to another database"),

  SUPERUSER_NEEDED("restore as a superuser, or add --adapt to skip what no data depends on"),
  NOT_PERMITTED(
      "restore as the owner or a superuser, or grant the privilege; -O leaves out changes of owner"),
  TRIGGERS_NEED_SUPERUSER("leave out --disable-triggers, and add --adapt if keys form a cycle"),
  GRANTS_WITHHELD("restore what limits access to the object, then grant again"),

  ORPHAN_ROWS(
      "add --adapt to add the key as NOT VALID, and to get a query that finds the rows at fault"),
  REFERENCED_ROWS_MISSING(
      "load the referenced table too; for keys that form a cycle, add --adapt or"
          + " --disable-triggers"),
  DUPLICATE_ROWS(
      "if the table had rows before, empty it or add --clean; otherwise remove the duplicates"),
  ROW_REFUSED("make the table's columns and checks fit the rows; -v shows the one refused"),
  INVALID_ENCODING("name the encoding that the bytes really have with --source-encoding"),
  SEQUENCE_BEHIND("add --with-dependents to set the table's sequences too"),

  SERVER_TOO_OLD("restore into a newer server, or leave those entries out with -L"),
  SEQUENCE_TYPE("add --adapt to create the sequence without its AS clause"),
  ANYARRAY_AGGREGATE(
      "since PostgreSQL 14 the array functions take anycompatiblearray: add --adapt to declare it"
          + " so"),
  WITH_OIDS(
      "PostgreSQL 12 and later have no OID column: add --adapt to keep it as an ordinary one"),
  NONSTANDARD_STRINGS(
      "dump again with that setting on, or restore into PostgreSQL 18 and dump from there"),
  SERVER_TROUBLE("see the server's log, mend that and restore again"),
  ARCHIVE_DAMAGED("get a whole copy of the archive, or save what is left with --salvage"),

  NOT_SELECTED("select it too, or restore it afterwards with -L"),
  DEPENDENCY_LEFT_OUT("restore what it depends on, and then this with -L"),
  EXTENSION_MEMBER("the extension makes it; rows that were added to its tables load with -a -t"),
  NOT_COPIED("restore the table under its own name to get this too"),

  FOLLOWS_EARLIER_ERROR("mend the earlier error"),
  FAILED_IN_EARLIER_RUN("see the messages or the report of the run that was resumed"),
  KEY_MISSING("add a primary key, or restore beside the live table with --rename-table"),
  COLUMN_MISSING("give the live table that column again, or copy it with --rename-table"),
  BAD_OPTIONS("correct the command line"),
  ARCHIVE_UNREADABLE("check the archive's name, format and permissions"),
  CONNECTION_FAILED("check the connection settings, the network and the server's log"),
  CANCELLED("restore again; a restore that began with --resume goes on where it stopped"),
  UNFINISHED("unless the restore is still running, restore again"),

  /** Any cause that has no entry here. */
  OTHER("");

  private final String cure;

  Cause(String cure) {
    this.cure = cure;
  }

  /** Such as {@code role-missing}. */
  public String code() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** Empty for {@link #OTHER}. */
  public String cure() {
    return cure;
  }

  /** What is left to do where {@code --adapt} was given, and did not mend the error. */
  public String cureAfterAdapting() {
    return switch (this) {
      case LOCALE_MISSING -> "create the database yourself and leave out -C";
      case COLLATION_MISSING -> "create the collation first";
      case SCHEMA_MISSING -> "create the schema first";
      case TYPE_MISSING -> "create the type first, or install the extension that has it";
      case SEARCH_PATH ->
          "a function's body may name an object that is missing, or in a schema where other roles"
              + " can create objects: restore it first, or revoke CREATE on that schema";
      case SUPERUSER_NEEDED -> "restore as a superuser";
      case TRIGGERS_NEED_SUPERUSER -> "leave out --disable-triggers";
      case ORPHAN_ROWS, REFERENCED_ROWS_MISSING ->
          "load the referenced rows too, or remove the rows that refer to missing ones";
      case SEQUENCE_TYPE, ANYARRAY_AGGREGATE, WITH_OIDS ->
          "restore into the version of PostgreSQL that was dumped";
      default -> cure;
    };
  }

  /** An error that belongs to no one entry. */
  public Finding error(String text, @Nullable String hint) {
    return new Finding(Finding.Kind.ERROR, code(), text, hint, null, null, null);
  }

  /** Tells, in one line for people, of a change by which the target accepts something. */
  public void adapted(MessageListener to, Toc toc, @Nullable TocEntry entry, String text) {
    tell(to, Finding.Kind.ADAPTATION, toc, entry, Message.note(text));
  }

  /** Tells, in one line for people, of something that is left out on purpose. */
  public void skipped(MessageListener to, Toc toc, @Nullable TocEntry entry, String text) {
    tell(to, Finding.Kind.SKIPPED, toc, entry, Message.note(text));
  }

  /** Warns, with the cure as the hint. */
  public void warn(MessageListener to, Toc toc, @Nullable TocEntry entry, String text) {
    tell(to, Finding.Kind.WARNING, toc, entry, Message.warning(text, cure));
  }

  /** For a message of another level, or with a hint of its own. */
  public void tell(
      MessageListener to, Finding.Kind kind, Toc toc, @Nullable TocEntry entry, Message message) {
    EntryView view = entry == null ? null : new EntryView(entry, toc.encoding());
    to.found(new Finding(kind, code(), message.text(), message.hint(), view, null, null), message);
  }
}
