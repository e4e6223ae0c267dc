package dev.pgleap.restore.resume;

import dev.pgleap.api.PgleapException;
import dev.pgleap.db.Session;
import dev.pgleap.db.SqlError;
import dev.pgleap.plan.EntrySql;
import dev.pgleap.plan.Plan;
import dev.pgleap.restore.session.Link;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The record, in the target, of what a resumable restore has done: see formats/journal.md. */
public final class Journal {
  private static final int VERSION = 1;
  private static final String READ_ONLY_TRANSACTION = "25006";
  private static final String START_OVER =
      "run the first command again, or start over after DROP SCHEMA pgleap_resume CASCADE";

  /**
   * Servers from before November 2024 forget {@code --role} when a local session user ends, so that
   * is set only where the session has become someone else, and has no role to lose.
   */
  private static final String AS_LOGIN_USER =
      """
      SELECT pg_catalog.set_config('session_authorization', NULL, true)
      WHERE session_user <> pg_catalog.pg_get_userbyid('%s');
      SET LOCAL role TO DEFAULT;
      """;

  public enum Action {
    DROP,
    RESTORE
  }

  record Item(Action action, int dumpId) {}

  private final Plan plan;
  private final Fingerprint fingerprint;
  private final RunLocks locks;

  /**
   * Goes in front of SQL on the journal, which belongs to the login user whoever the session has
   * become. It holds until the transaction ends, so the entry's own work must come first.
   */
  private final String asOwner;

  private volatile boolean exists;

  Journal(Plan plan, Fingerprint fingerprint, RunLocks locks, String loginOid) {
    this.plan = plan;
    this.fingerprint = fingerprint;
    this.locks = locks;
    asOwner = plan.switchesUser() ? AS_LOGIN_USER.formatted(loginOid) : "";
  }

  /** Whether the server lets the action share a transaction with its record. */
  public static boolean fitsTransaction(TocEntry entry, Action action) {
    return !EntrySql.isDatabase(entry)
        && !(action == Action.DROP && entry.kind() == EntryKind.SUBSCRIPTION);
  }

  public RunLocks locks() {
    return locks;
  }

  public boolean exists() {
    return exists;
  }

  /** The errors of each finished item; empty if there is no journal. Refuses another's journal. */
  Map<Item, Integer> read(Session session) throws IOException {
    Map<Item, Integer> done = new HashMap<>();
    exists =
        !session
            .query("SELECT 1 FROM pg_catalog.pg_namespace WHERE nspname = 'pgleap_resume'")
            .isEmpty();
    if (!exists) {
      return done;
    }
    try {
      checkOrigin(session);
      for (List<@Nullable String> row :
          session.query("SELECT action, dump_id, errors FROM pgleap_resume.done")) {
        Action action = "DROP".equals(row.get(0)) ? Action.DROP : Action.RESTORE;
        done.put(new Item(action, (int) number(row.get(1))), (int) number(row.get(2)));
      }
    } catch (SqlError e) {
      throw e.fatal("could not read the resume journal", START_OVER);
    }
    return done;
  }

  /** Errors from before the journal, in creating the database, go under dump ID 0. */
  void create(Link link, int errorsSoFar) throws IOException {
    try {
      link.execute(
          asOwner
              + """
              CREATE SCHEMA pgleap_resume;
              CREATE TABLE pgleap_resume.run (version integer NOT NULL, archive text NOT NULL,
                archive_size bigint NOT NULL, options text NOT NULL);
              CREATE TABLE pgleap_resume.done (action text, dump_id integer,
                errors integer NOT NULL, PRIMARY KEY (action, dump_id));
              INSERT INTO pgleap_resume.run VALUES (%s, '%s', %s, '%s');
              INSERT INTO pgleap_resume.done VALUES ('RESTORE', 0, %s)
              """
                  .formatted(
                      VERSION,
                      fingerprint.archive(),
                      fingerprint.size(),
                      fingerprint.options(),
                      errorsSoFar));
    } catch (SqlError e) {
      throw e.fatal(
          "could not create the resume journal",
          "--resume needs the CREATE privilege on the database");
    }
    exists = true;
  }

  /**
   * The SQL that records entries, to run last in their own transaction. Entries that the plan made
   * up, to create missing roles, are left out: the next run's plan sees what they did.
   */
  public String record(List<TocEntry> entries, Action action, int errors) {
    String rows =
        entries.stream()
            .filter(entry -> !plan.isMadeUp(entry))
            .map(entry -> "('" + action + "', " + entry.dumpId() + ", " + errors + ")")
            .collect(Collectors.joining(", "));
    return rows.isEmpty() ? "" : asOwner + "INSERT INTO pgleap_resume.done VALUES " + rows;
  }

  /** Records one entry; a restore that cannot do so must not go on. */
  public void write(Link link, TocEntry entry, Action action, int errors) throws IOException {
    try {
      link.execute(record(List.of(entry), action, errors));
    } catch (SqlError e) {
      throw e.fatal(
          "could not write to the resume journal",
          e.sqlState().equals(READ_ONLY_TRANSACTION)
              ? "run the same command with PGOPTIONS='-c default_transaction_read_only=off'"
              : "mend that, then run the same command again");
    }
  }

  /** The SQL that marks restored entries as still to do. */
  String forget(Collection<Integer> dumpIds) {
    return asOwner
        + "DELETE FROM pgleap_resume.done WHERE action = 'RESTORE' AND dump_id IN "
        + dumpIds.stream().map(String::valueOf).collect(Collectors.joining(", ", "(", ")"));
  }

  /** Event triggers that the restore has just created are kept from seeing this. */
  public void drop(Link link) throws IOException {
    link.execute(
        asOwner
            + """
            SELECT pg_catalog.set_config('session_replication_role', 'replica', true)
            WHERE pg_catalog.current_setting('is_superuser') = 'on';
            DROP SCHEMA pgleap_resume CASCADE
            """);
  }

  private void checkOrigin(Session session) throws IOException {
    List<List<@Nullable String>> versions = session.query("SELECT version FROM pgleap_resume.run");
    if (!versions.equals(List.of(List.of(String.valueOf(VERSION))))) {
      throw new PgleapException(
          "the resume journal in this database is not of version " + VERSION,
          "carry on with the pgleap that began the restore");
    }
    List<@Nullable String> origin =
        session.query("SELECT archive, archive_size, options FROM pgleap_resume.run").get(0);
    long size = number(origin.get(1));
    boolean sizesDiffer = size >= 0 && fingerprint.size() >= 0 && size != fingerprint.size();
    if (!fingerprint.archive().equals(origin.get(0)) || sizesDiffer) {
      throw new PgleapException(
          "the unfinished restore in this database is of another archive", START_OVER);
    }
    if (!fingerprint.options().equals(origin.get(2))) {
      throw new PgleapException(
          "the unfinished restore in this database was started with other options", START_OVER);
    }
  }

  private static long number(@Nullable String text) {
    return Long.parseLong(Objects.requireNonNull(text));
  }
}
