package dev.pgleap.restore.resume;

import dev.pgleap.api.PgleapException;
import dev.pgleap.db.Session;
import dev.pgleap.db.SqlError;
import dev.pgleap.plan.step.EntrySql;
import dev.pgleap.plan.step.Plan;
import dev.pgleap.plan.step.Step;
import dev.pgleap.restore.session.JobConnection;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The record, in the target, of what a resumable restore has done: see formats/journal.md. */
public final class Journal {
  private static final int VERSION = 2;
  private static final String UNIQUE_VIOLATION = "23505";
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

  private static final String OTHER_RUN =
      "another restore with --resume is running on this database: let it finish";

  /** A crash empties this together with the unlogged relations that it vouches for. */
  private static final String CREATE_SINCE_CRASH =
      "CREATE UNLOGGED TABLE pgleap_resume.since_crash (dump_id integer NOT NULL);\n";

  /** Keeps the event triggers that the restore has created from seeing changes to the journal. */
  private static final String WITHOUT_TRIGGERS =
      """
      SELECT pg_catalog.set_config('session_replication_role', 'replica', true)
      WHERE pg_catalog.current_setting('is_superuser') = 'on';
      """;

  /** A publication of all tables refuses an UPDATE where there is no replica identity. */
  private static final String UPGRADE_FROM_1 =
      WITHOUT_TRIGGERS
          + CREATE_SINCE_CRASH
          + """
          ALTER TABLE pgleap_resume.run REPLICA IDENTITY FULL;
          UPDATE pgleap_resume.run SET version = 2, options = '%s';
          """;

  enum Action {
    DROP,
    RESTORE,
    /** A foreign key has been added NOT VALID, and awaits its validation. */
    UNCHECKED
  }

  record Item(Action action, int dumpId) {
    static Item of(Step.OfEntry step) {
      return new Item(
          step instanceof Step.Drop ? Action.DROP : Action.RESTORE, step.entry().dumpId());
    }
  }

  private final Fingerprint fingerprint;
  private final RunLocks locks;

  /**
   * Goes in front of SQL on the journal, which belongs to the login user whoever the session has
   * become. It holds until the transaction ends, so the entry's own work must come first.
   */
  private final String asOwner;

  private final Set<Integer> sinceCrash = new HashSet<>();
  private boolean isVersion1;
  private volatile boolean exists;

  Journal(Plan plan, Fingerprint fingerprint, RunLocks locks, String loginOid) {
    this.fingerprint = fingerprint;
    this.locks = locks;
    asOwner = plan.settings().identity().switchesUser() ? AS_LOGIN_USER.formatted(loginOid) : "";
  }

  /** Whether the server lets the action share a transaction with its record. */
  public static boolean fitsTransaction(Step.OfEntry step) {
    return !EntrySql.isDatabase(step.entry())
        && !(step instanceof Step.Drop && step.is(EntryKind.SUBSCRIPTION));
  }

  public RunLocks locks() {
    return locks;
  }

  public boolean exists() {
    return exists;
  }

  /** Whether {@link #isSinceCrash} means anything: version 1 kept no such record. */
  boolean recordsCrashes() {
    return !isVersion1;
  }

  /** Whether the rows or the sequence value are known to be newer than the server's last crash. */
  boolean isSinceCrash(TocEntry entry) {
    return sinceCrash.contains(entry.dumpId());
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
        Action action = Action.valueOf(row.get(0));
        done.put(new Item(action, (int) number(row.get(1))), (int) number(row.get(2)));
      }
      if (!isVersion1) {
        session
            .query("SELECT dump_id FROM pgleap_resume.since_crash")
            .forEach(row -> sinceCrash.add((int) number(row.get(0))));
      }
    } catch (SqlError e) {
      throw e.fatal("could not read the resume journal", START_OVER);
    }
    return done;
  }

  /** Errors from before the journal, in creating the database, go under dump ID 0. */
  void create(JobConnection connection, int errorsSoFar) throws IOException {
    try {
      connection.execute(
          asOwner
              + """
              CREATE SCHEMA pgleap_resume;
              CREATE TABLE pgleap_resume.run (version integer NOT NULL, archive text NOT NULL,
                archive_size bigint NOT NULL, options text NOT NULL);
              CREATE TABLE pgleap_resume.done (action text, dump_id integer,
                errors integer NOT NULL, PRIMARY KEY (action, dump_id));
              %s
              INSERT INTO pgleap_resume.run VALUES (%s, '%s', %s, '%s');
              INSERT INTO pgleap_resume.done VALUES ('RESTORE', 0, %s)
              """
                  .formatted(
                      CREATE_SINCE_CRASH,
                      VERSION,
                      fingerprint.archive(),
                      fingerprint.size(),
                      fingerprint.steps(),
                      errorsSoFar));
    } catch (SqlError e) {
      throw e.fatal(
          "could not create the resume journal",
          "--resume needs the CREATE privilege on the database");
    }
    exists = true;
  }

  /** The SQL that records steps, to run last in their own transaction. */
  public String record(List<Step.OfEntry> steps, int errors) {
    String rows =
        steps.stream()
            .map(Item::of)
            .map(item -> "('" + item.action() + "', " + item.dumpId() + ", " + errors + ")")
            .collect(Collectors.joining(", "));
    String perishable =
        steps.stream()
            .filter(step -> step.is(EntryKind.TABLE_DATA) || step.is(EntryKind.SEQUENCE_SET))
            .filter(step -> !(step instanceof Step.Drop))
            .map(step -> "(" + step.entry().dumpId() + ")")
            .collect(Collectors.joining(", "));
    return asOwner
        + ("INSERT INTO pgleap_resume.done VALUES " + rows)
        + (perishable.isEmpty()
            ? ""
            : "; INSERT INTO pgleap_resume.since_crash VALUES " + perishable);
  }

  /** The SQL that notes that a foreign key awaits its validation, or no longer does. */
  public String markUnchecked(Step.OfEntry key, boolean unchecked) {
    String sql =
        unchecked
            ? "INSERT INTO pgleap_resume.done VALUES ('UNCHECKED', %s, 0);\n"
            : "DELETE FROM pgleap_resume.done WHERE action = 'UNCHECKED' AND dump_id = %s;\n";
    return asOwner + sql.formatted(key.entry().dumpId());
  }

  /** Records one entry; a restore that cannot do so must not go on. */
  public void write(JobConnection connection, Step.OfEntry step, int errors) throws IOException {
    try {
      connection.execute(record(List.of(step), errors));
    } catch (SqlError e) {
      throw e.fatal(
          "could not write to the resume journal",
          switch (e.sqlState()) {
            case READ_ONLY_TRANSACTION ->
                "run the same command with PGOPTIONS='-c default_transaction_read_only=off'";
            case UNIQUE_VIOLATION -> OTHER_RUN;
            default -> "mend that, then run the same command again";
          });
    }
  }

  /**
   * Readies a journal that was {@link #read} for this run, in one transaction.
   *
   * @param undoSql removes what is left of the entries, or is in their way
   * @param dumpIds the restored entries to mark as still to do
   */
  void reopen(JobConnection connection, String undoSql, Collection<Integer> dumpIds)
      throws IOException {
    if (dumpIds.isEmpty() && !isVersion1) {
      return;
    }
    String isListed =
        dumpIds.stream()
            .map(String::valueOf)
            .collect(Collectors.joining(",", "dump_id = ANY ('{", "}')"));
    try {
      connection.atomically(
          () -> {
            connection.execute(
                undoSql
                    + asOwner
                    + (isVersion1 ? UPGRADE_FROM_1.formatted(fingerprint.steps()) : ""));
            connection.execute(
                "DELETE FROM pgleap_resume.done WHERE action <> 'DROP' AND " + isListed);
            // Behind a pooler no lock has kept another run from loading them meanwhile.
            String loaded =
                connection.session().value("SELECT count(*) FROM pgleap_resume.since_crash");
            if (number(loaded) != sinceCrash.size()) {
              throw new PgleapException("the resume journal has just changed", OTHER_RUN);
            }
            connection.execute("DELETE FROM pgleap_resume.since_crash WHERE " + isListed);
          });
    } catch (SqlError e) {
      throw e.fatal(
          "could not take up the unfinished restore", "mend that, then run the same command again");
    }
  }

  public void drop(JobConnection connection) throws IOException {
    connection.execute(asOwner + WITHOUT_TRIGGERS + "DROP SCHEMA pgleap_resume CASCADE");
  }

  private void checkOrigin(Session session) throws IOException {
    long version = number(session.value("SELECT COALESCE(max(version), 0) FROM pgleap_resume.run"));
    if (version < 1 || version > VERSION) {
      throw new PgleapException(
          "the resume journal in this database is of the unknown version " + version,
          "carry on with the pgleap that began the restore");
    }
    isVersion1 = version == 1;
    List<@Nullable String> origin =
        session.query("SELECT archive, archive_size, options FROM pgleap_resume.run").get(0);
    long size = number(origin.get(1));
    boolean sizesDiffer = size >= 0 && fingerprint.size() >= 0 && size != fingerprint.size();
    if (!fingerprint.archive().equals(origin.get(0)) || sizesDiffer) {
      throw new PgleapException(
          "the unfinished restore in this database is of another archive", START_OVER);
    }
    if (!(isVersion1 ? fingerprint.version1Options() : fingerprint.steps()).equals(origin.get(2))) {
      throw new PgleapException(
          "the unfinished restore in this database was started with other options", START_OVER);
    }
  }

  private static long number(@Nullable String text) {
    return Long.parseLong(Objects.requireNonNull(text));
  }
}
