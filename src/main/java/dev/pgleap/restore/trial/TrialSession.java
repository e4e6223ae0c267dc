package dev.pgleap.restore.trial;

import dev.pgleap.catalog.SqlText;
import dev.pgleap.db.Session;
import dev.pgleap.db.SqlError;
import dev.pgleap.io.ByteRuns;
import dev.pgleap.plan.target.Snippets;
import dev.pgleap.toc.Toc;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A session that seems to commit as any other, inside one transaction that is never committed. A
 * savepoint marks what would have been committed so far.
 */
final class TrialSession implements Session {
  /** An application's queries queue up behind a request for a table's lock. */
  static final int LOCK_SECONDS = 2;

  private static final int STATEMENTS_PER_LOOK = 50;
  private static final long NANOS_PER_LOOK = TimeUnit.MILLISECONDS.toNanos(500);
  private static final String OUT_OF_LOCKS = "the server's lock table has no room for more";

  /** The table is shared, so filling it would fail other people's statements too. */
  private static final String LOCKS_ARE_SCARCE =
      """
      SELECT pg_catalog.count(*) * 2 > pg_catalog.current_setting('max_locks_per_transaction')::integer
        * pg_catalog.current_setting('max_connections')::integer
      FROM pg_catalog.pg_locks WHERE NOT fastpath
      """;

  private static final List<String> ENDINGS =
      List.of("commit", "end", "abort", "prepare", "rollback");
  private static final Pattern LIFTS_TIMEOUT = Pattern.compile("SET \\w+_timeout = 0;\n");
  private static final Pattern SETS_LOCALLY =
      Pattern.compile(
          "(?:SET LOCAL |set_config\\('(?=.*, true\\)))(search_path|client_encoding)\\b");

  /** Ends the trial with no verdict on the rest. No caller carries on from it. */
  static final class Abandoned extends IOException {
    private static final long serialVersionUID = 1;

    Abandoned(String reason) {
      super(reason);
    }
  }

  private interface Call<T> {
    T get() throws IOException;
  }

  private final Session server;
  private final Toc toc;
  private final int seconds;
  private final long deadline;

  /** The values that settings would have again after a real commit. */
  private final Map<String, String> beforeLocal = new HashMap<>();

  private boolean inTransaction;
  private boolean lacksRows;
  private long statementsSinceLook = STATEMENTS_PER_LOOK;
  private long lastLook;

  /** Begins the transaction, which has that long. */
  TrialSession(Session server, Toc toc, int seconds) throws IOException {
    this.server = server;
    this.toc = toc;
    this.seconds = seconds;
    lastLook = System.nanoTime();
    deadline = lastLook + TimeUnit.SECONDS.toNanos(seconds);
    server.execute(
        "BEGIN; SET CONSTRAINTS ALL IMMEDIATE; SET lock_timeout = '%ds'; %sSAVEPOINT committed"
            .formatted(
                LOCK_SECONDS,
                server.serverVersion() < 9_06_00
                    ? ""
                    : "SET idle_in_transaction_session_timeout = '" + 2 * seconds + "s'; "));
  }

  /** From now on, what reads the rows of other tables may fail only because some are missing. */
  void noteMissingRows() {
    lacksRows = true;
  }

  void rollBack() throws IOException {
    server.execute("ROLLBACK");
  }

  @Override
  public void execute(String sql) throws IOException {
    switch (sql) {
      case "BEGIN" -> {
        checkLimits(sql);
        inTransaction = true;
      }
      case "COMMIT" -> endTransaction(true);
      case "ROLLBACK" -> endTransaction(false);
      default -> {
        if (!LIFTS_TIMEOUT.matcher(sql).matches()) {
          run(sql, () -> server.query(confined(sql)));
        }
      }
    }
  }

  @Override
  public long insert(String sql) throws IOException {
    return run(sql, () -> server.insert(confined(sql)));
  }

  @Override
  public List<List<@Nullable String>> query(String sql) throws IOException {
    return run(sql, () -> server.query(sql));
  }

  @Override
  public Copy copy(String statement) throws IOException {
    checkLimits(statement);
    Copy copy = failing(statement, () -> server.copy(statement));
    return new Copy() {
      private boolean ended;

      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        try {
          copy.write(bytes, offset, length);
        } catch (SqlError e) {
          abort();
          throw unlessInconclusive(statement, e);
        }
      }

      @Override
      public void finish() throws IOException {
        try {
          copy.finish();
        } catch (SqlError e) {
          abort();
          throw unlessInconclusive(statement, e);
        }
        ended = true;
        endStatement(true);
      }

      @Override
      public long rows() {
        return copy.rows();
      }

      @Override
      public void abort() throws IOException {
        if (!ended) {
          ended = true;
          copy.abort();
          endStatement(false);
        }
      }
    };
  }

  @Override
  public ByteRuns copyOut(String statement) throws IOException {
    return server.copyOut(statement);
  }

  @Override
  public Sink writeLargeObject(long oid) {
    return server.writeLargeObject(oid);
  }

  @Override
  public int serverVersion() {
    return server.serverVersion();
  }

  /** A request that came late would hit the rollback, and no statement runs for long. */
  @Override
  public void cancel() {}

  /** The transaction outlasts each of the restore's connections. */
  @Override
  public void close() {}

  /** What to send for SQL that cannot run in a transaction, or could end it. */
  private String confined(String text) {
    SqlText sql = new SqlText(toc, text);
    if (sql.is(0, "create", "database")) {
      return Probes.createDatabase(toc, sql);
    }
    boolean mayEnd =
        IntStream.range(0, sql.size())
            .filter(at -> (at == 0 || sql.follows(at, ";")) && !sql.is(at, "rollback", "to"))
            .anyMatch(at -> ENDINGS.stream().anyMatch(sql.get(at)::is));
    // The server refuses to end a transaction from within EXECUTE.
    return mayEnd ? Snippets.block("EXECUTE " + Snippets.dollarQuoted(text) + ";") : text;
  }

  private <T> T run(String sql, Call<T> call) throws IOException {
    checkLimits(sql);
    for (Matcher local = SETS_LOCALLY.matcher(sql); local.find(); ) {
      if (!beforeLocal.containsKey(local.group(1))) {
        beforeLocal.put(
            local.group(1), Objects.requireNonNull(server.value("SHOW " + local.group(1))));
      }
    }
    T result = failing(sql, call);
    endStatement(true);
    return result;
  }

  private <T> T failing(String sql, Call<T> call) throws IOException {
    try {
      return call.get();
    } catch (SqlError e) {
      endStatement(false);
      throw unlessInconclusive(sql, e);
    }
  }

  private void endStatement(boolean worked) throws IOException {
    if (!inTransaction) {
      endTransaction(worked);
    }
  }

  private void endTransaction(boolean commits) throws IOException {
    StringBuilder sql = new StringBuilder();
    beforeLocal.forEach(
        (name, value) ->
            sql.append(
                "SELECT pg_catalog.set_config('%s', %s, false); "
                    .formatted(name, Snippets.dollarQuoted(value))));
    beforeLocal.clear();
    inTransaction = false;
    server.execute(
        commits ? sql + "RELEASE committed; SAVEPOINT committed" : "ROLLBACK TO committed");
  }

  /** The error, unless only the trial's own limits may have caused it. */
  private IOException unlessInconclusive(String sql, SqlError error) {
    String state = error.sqlState();
    boolean judgesRows =
        sql.startsWith("REFRESH ")
            ? !state.startsWith("42")
            : sql.startsWith("COPY ") && (state.equals("23514") || state.startsWith("P0"));
    return switch (state) {
      case "55P03", "40P01" -> new Abandoned("another session holds a lock that it needs");
      case "57014" -> outOfTime();
      case "25001", "55P04" -> new Abandoned("a statement needs a transaction of its own");
      case "53200" -> new Abandoned(OUT_OF_LOCKS);
      default ->
          lacksRows && judgesRows
              ? new Abandoned(
                  "this may be due to rows that it did not load: "
                      + toc.encoding().display(error.primaryMessage()))
              : error;
    };
  }

  private void checkLimits(String sql) throws IOException {
    statementsSinceLook += 1 + sql.chars().filter(c -> c == ';').count();
    long now = System.nanoTime();
    if (inTransaction
        || (statementsSinceLook < STATEMENTS_PER_LOOK && now - lastLook < NANOS_PER_LOOK)) {
      return;
    }
    statementsSinceLook = 0;
    lastLook = now;
    long millisLeft = TimeUnit.NANOSECONDS.toMillis(deadline - now);
    if (millisLeft <= 0) {
      throw outOfTime();
    }
    try {
      if (server.isTrue(LOCKS_ARE_SCARCE)) {
        throw new Abandoned(OUT_OF_LOCKS);
      }
    } catch (SqlError hidden) {
      endTransaction(false); // Then only the server's own error tells.
    }
    // The floor leaves time for the statements that set and undo savepoints.
    server.execute("SET statement_timeout = " + Math.max(millisLeft, 1000));
    endTransaction(true);
  }

  private Abandoned outOfTime() {
    return new Abandoned("it may take only " + seconds + " seconds");
  }
}
