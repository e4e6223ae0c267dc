package dev.pgleap.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.locks.LockSupport;

/** One database of a {@link Server}, reached as its superuser. */
public record Database(Server server, String name) {
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  /** A keyword string, to pass to {@code -d}. */
  public String conninfo() {
    String quoted = name.replace("\\", "\\\\").replace("'", "\\'");
    return "host=%s port=%s user=%s dbname='%s'"
        .formatted(Server.HOST, server.port(), Server.SUPERUSER, quoted);
  }

  /** The variables that lead libpq, or pgleap, to this database's server. */
  public Map<String, String> environment() {
    return Map.of(
        "PGHOST", Server.HOST, "PGPORT", String.valueOf(server.port()), "PGUSER", Server.SUPERUSER);
  }

  public String jdbcUrl() {
    return "jdbc:postgresql://%s:%s/%s?user=%s"
        .formatted(Server.HOST, server.port(), URLEncoder.encode(name, UTF_8), Server.SUPERUSER);
  }

  public Connection connect() throws SQLException {
    return DriverManager.getConnection(jdbcUrl());
  }

  /** Runs statements, with no psql commands among them, as one transaction. */
  public Database execute(String sql) {
    query(sql);
    return this;
  }

  /** The rows, each as its columns joined by {@code |}, with NULL as {@code null}. */
  public List<String> query(String sql) {
    try (Connection connection =
            DriverManager.getConnection(jdbcUrl() + "&preferQueryMode=simple");
        Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      return statement.execute(sql) ? rows(statement.getResultSet()) : List.of();
    } catch (SQLException e) {
      throw new AssertionError(e.getMessage() + "\nin: " + sql, e);
    }
  }

  /** The only row of a query. */
  public String value(String sql) {
    List<String> rows = query(sql);
    if (rows.size() != 1) {
      throw new AssertionError(sql + " gave " + rows);
    }
    return rows.get(0);
  }

  /** Waits until a boolean expression holds. */
  public void await(String condition) {
    Instant deadline = Instant.now().plus(PATIENCE);
    while (!value("SELECT " + condition).equals("t")) {
      if (Instant.now().isAfter(deadline)) {
        throw new AssertionError("never true: " + condition);
      }
      LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
    }
  }

  /** psql 18, quiet, unaligned and stopping at the first error. */
  public Command psql(Object... arguments) {
    return Postgres.current()
        .command("psql", "-XqAt", "-vON_ERROR_STOP=1", "-d", conninfo(), arguments);
  }

  /** Runs {@code fixtures/sql/NAME.sql}, such as "small" or "rich". */
  public Database load(String script) {
    psql("-f", Fixtures.ROOT.resolve("fixtures/sql/" + script + ".sql")).run().succeeded();
    return this;
  }

  /** The pg_dump of the server's version. */
  public Command pgDump(Object... arguments) {
    return server.postgres().command("pg_dump", "-d", conninfo(), arguments);
  }

  /** {@code pg_dump -Fc -f target}, which records offsets. Options may name another format. */
  public Path dump(Path target, Object... options) {
    pgDump("-Fc", "-f", target, options).run().succeeded();
    return target;
  }

  /** {@code pg_dump -Fc > target}, which since version 16 ends in a second TOC. */
  public Path dumpRedirected(Path target, Object... options) {
    pgDump("-Fc", options).stdoutTo(target).run().succeeded();
    return target;
  }

  /** {@code pg_dump -Fc | cat > target}, which has no offsets. */
  public Path dumpPiped(Path target, Object... options) {
    try {
      return Files.write(target, pgDump("-Fc", options).run().succeeded().bytes());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * A plain dump that is equal for equal databases, whatever their names and the order of their
   * rows. It has one char per byte. Options go to pg_dump.
   */
  public String snapshot(Object... options) {
    return Snapshot.normalize(pgDump(options).run().succeeded().raw());
  }

  private static List<String> rows(ResultSet result) throws SQLException {
    List<String> rows = new ArrayList<>();
    while (result.next()) {
      StringJoiner row = new StringJoiner("|");
      for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
        row.add(result.getString(column));
      }
      rows.add(row.toString());
    }
    return rows;
  }
}
