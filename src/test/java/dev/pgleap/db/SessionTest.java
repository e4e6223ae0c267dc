package dev.pgleap.db;

import static dev.pgleap.db.Sessions.connector;
import static dev.pgleap.db.Sessions.options;
import static dev.pgleap.db.Sessions.value;
import static dev.pgleap.db.Sessions.write;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.api.PgleapException;
import dev.pgleap.sql.Encoding;
import dev.pgleap.testing.Database;
import dev.pgleap.testing.Server;
import java.io.IOException;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class SessionTest {
  private static final Database DB = Server.shared().newDatabase();

  static Stream<String> routes() {
    return Stream.of(DB.conninfo(), DB.conninfo() + " host=" + DB.server().socketFolder());
  }

  @Test
  void startsWithAnEmptySearchPathAndReturnsRows() throws IOException {
    try (Session session = Sessions.open(DB.conninfo())) {
      assertThat(session.query("SELECT current_setting('search_path'), NULL, 1"))
          .containsExactly(Arrays.asList("", null, "1"));
      assertThat(session.serverVersion()).hasToString(DB.value("SHOW server_version_num"));
    }
  }

  @Test
  void sendsStatementsUnchanged() throws IOException {
    String sql =
        """
        CREATE FUNCTION pg_temp.f() RETURNS bool BEGIN ATOMIC SELECT '{}'::jsonb ? 'a'; END;
        SET DateStyle = German; SET standard_conforming_strings = off;
        SELECT current_query(), $$ {fn now()} ?? $$;
        """;
    try (Session session = Sessions.open(DB.conninfo())) {
      assertThat(session.query(sql)).containsExactly(List.of(sql, " {fn now()} ?? "));
      assertThat(value(session, "'2020-03-04'::date")).isEqualTo("04.03.2020");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "UTF8, UTF8, c3a9f09f9088, c3a9f09f9088",
    "LATIN1, LATIN1, e980ff, e980ff",
    "LATIN9, UTF8, a4, e282ac",
    "WIN1252, WIN1252, 80819d, 80819d",
    "WIN1251, UTF8, df, d0af",
    "EUC_JP, EUC_JP, c9bd8fb0a1, c9bd8fb0a1",
    "EUC_KR, EUC_KR, c7d1, c7d1",
    "EUC_TW, EUC_TW, 8ea2a1a1, 8ea2a1a1",
    "SJIS, UTF8, 955c, e8a1a8",
    "SQL_ASCII, SQL_ASCII, ff80c3, ff80c3",
    "SQL_ASCII, UTF8, c3a9, c3a9"
  })
  void passesBytesExactly(String client, String server, String sent, String stored)
      throws IOException {
    Database db = server.equals("UTF8") ? DB : DB.server().newDatabase("ENCODING " + server);
    String raw = new String(HexFormat.of().parseHex(sent), Encoding.RAW);
    try (Session session = connector(options(db.conninfo())).connect(null, new Encoding(client))) {
      session.execute("SET client_encoding = '" + client + "'");
      session.execute("CREATE TEMP TABLE \"" + raw + "\" AS SELECT '" + raw + "'::text AS t");
      Session.Copy copy = session.copy("COPY \"" + raw + "\" FROM stdin;\n");
      write(copy, raw + "\n\\.\n\n\n");
      copy.finish();
      String hex = "encode(convert_to(t, '" + server + "'), 'hex')";
      assertThat(session.query("SELECT t, " + hex + " FROM \"" + raw + "\""))
          .containsExactly(List.of(raw, stored), List.of(raw, stored));
    }
  }

  @Test
  void findsADatabaseThatAnArchiveNamesInAnotherEncoding() throws IOException {
    Connector connector = connector(options(DB.conninfo()));
    Encoding latin1 = new Encoding("LATIN1");
    try (Session session = connector.connect(null, latin1)) {
      session.execute("CREATE DATABASE \"café\"");
    }
    try (Session session = connector.connect("café", latin1)) {
      assertThat(value(session, "current_database()")).isEqualTo("café");
    }
  }

  static Stream<String> badStatements() {
    String filler = "1 + ".repeat(30);
    return Stream.of(
        "SELECT nothing",
        "SELECT 1,\r\n\t2,\n\tlower(1)\n, 3",
        "SELECT nothing + " + filler + "1",
        "SELECT " + filler + "nothing + " + filler + "1",
        "SELECT " + filler + "x",
        "SELECT 'é表" + "語".repeat(40) + "', x, '" + "語".repeat(9) + "'",
        "SELECT (",
        "SELECT '{'::json",
        "DO $$BEGIN PERFORM nothing; END$$",
        "DO $$BEGIN RAISE 'm' USING DETAIL = 'd', HINT = 'h'; END$$");
  }

  @ParameterizedTest
  @MethodSource("badStatements")
  void wordsErrorsAsLibpqDoes(String sql) throws IOException {
    String libpq = DB.psql("-c", sql).env("PGCLIENTENCODING", "UTF8").run().exited(1).err();
    try (Session session = Sessions.open(DB.conninfo())) {
      assertThatThrownBy(() -> session.execute(new String(sql.getBytes(UTF_8), Encoding.RAW)))
          .isInstanceOf(SqlError.class)
          .hasMessage(libpq);
      assertThat(value(session, "1")).isEqualTo("1");
    }
  }

  @Test
  void reportsNoticesAsSteps() throws IOException {
    List<Message> messages = new ArrayList<>();
    Connector connector = Connectors.of(options(DB.conninfo()).build(), messages::add);
    try (Session session = connector.connect(null, Encoding.UTF8)) {
      session.execute("DO $$BEGIN RAISE WARNING 'careful'; END$$");
    }
    assertThat(messages).containsExactly(Message.verbose("WARNING:  careful"));
  }

  @ParameterizedTest
  @MethodSource("routes")
  void copiesWritesOfEverySize(String route) throws IOException {
    byte[] rows = "abcdefg\n".repeat(500_000).getBytes(UTF_8);
    try (Session session = Sessions.open(route)) {
      Session.Copy copy = copyIntoNewTable(session, "text");
      for (int at = 0, size = 1; at < rows.length; at += size, size *= 3) {
        copy.write(rows, at, Math.min(size, rows.length - at));
      }
      copy.finish();
      copy.abort();
      assertThat(value(session, "count(*) FROM t WHERE c = 'abcdefg'")).isEqualTo("500000");
    }
  }

  @ParameterizedTest
  @MethodSource("routes")
  void aRefusedCopyFailsWhileItIsWritten(String route) throws IOException {
    String rows = "1\n".repeat(50_000);
    try (Session session = Sessions.open(route)) {
      Session.Copy copy = copyIntoNewTable(session, "int");
      write(copy, "x\n");
      assertThatThrownBy(
              () -> {
                for (int round = 0; round < 10_000; round++) {
                  write(copy, rows);
                }
              })
          .isInstanceOf(SqlError.class)
          .hasMessageContaining("CONTEXT:  COPY t, line 1");
      copy.abort();
      assertThat(value(session, "count(*) FROM t")).isEqualTo("0");
    }
  }

  @ParameterizedTest
  @CsvSource({"1", "100000"})
  void anAbortedCopyLeavesNothingForTheNext(int rows) throws IOException {
    try (Session session = Sessions.open(DB.conninfo())) {
      Session.Copy aborted = copyIntoNewTable(session, "int");
      write(aborted, "1\n".repeat(rows));
      aborted.abort();
      Session.Copy next = session.copy("COPY t FROM stdin");
      write(next, "2\n");
      next.finish();
      assertThat(session.query("TABLE t")).containsExactly(List.of("2"));
    }
  }

  @ParameterizedTest
  @MethodSource("routes")
  void aFloodOfWarningsDoesNotBlockACopy(String route) throws IOException {
    AtomicInteger warnings = new AtomicInteger();
    Connector connector = Connectors.of(options(route).build(), any -> warnings.incrementAndGet());
    try (Session session = connector.connect(null, Encoding.UTF8)) {
      session.execute(
          """
          SET log_min_messages = fatal;
          CREATE FUNCTION pg_temp.warn(text) RETURNS bool LANGUAGE plpgsql
            AS $$BEGIN RAISE WARNING '%', $1; RETURN true; END$$""");
      Session.Copy copy = copyIntoNewTable(session, "text CHECK (pg_temp.warn(c))");
      write(copy, ("x".repeat(9_999) + "\n").repeat(2_000));
      copy.finish();
    }
    assertThat(warnings).hasValue(2_000);
  }

  @Test
  void aListenerThatThrowsEndsTheSession() throws IOException {
    MessageListener faulty =
        message -> {
          throw new IllegalStateException("full");
        };
    Connector connector = Connectors.of(options(DB.conninfo()).build(), faulty);
    try (Session session = connector.connect(null, Encoding.UTF8)) {
      assertThatThrownBy(() -> session.query("COMMIT; SELECT 1")).hasMessage("full");
      assertThatThrownBy(() -> session.query("SELECT 2"))
          .isExactlyInstanceOf(PgleapException.class);
    }
  }

  @Test
  @Tag("slow")
  void worksWithAnOldServer() throws IOException {
    try (Server old = Server.builder().version("9.5").start();
        Session session = Sessions.open(old.database("postgres").conninfo())) {
      assertThat(session.serverVersion() / 100).isEqualTo(905);
      assertThat(value(session, "current_setting('extra_float_digits')")).isEqualTo("0");
      session.execute("BEGIN; SELECT lo_create(9)");
      Session.Sink sink = session.writeLargeObject(9);
      write(sink, "ab");
      sink.finish();
      assertThat(value(session, "lo_get(9)")).isEqualTo("\\x6162");
      assertThat(Sessions.failure(() -> value(session, "pg_terminate_backend(pg_backend_pid())")))
          .contains("the server ended the session: FATAL");
    }
  }

  @Test
  void statementsThatAreMistakenAboutCopyFail() throws IOException {
    try (Session session = Sessions.open(DB.conninfo())) {
      session.execute("CREATE TEMP TABLE t (c int)");
      assertThatThrownBy(() -> session.execute("COPY t FROM stdin")).isInstanceOf(SqlError.class);
      assertThatThrownBy(() -> session.copy("COPY t TO stdout")).isInstanceOf(SqlError.class);
      assertThatThrownBy(() -> session.copy("COPY u FROM stdin")).isInstanceOf(SqlError.class);
      assertThat(value(session, "1")).isEqualTo("1");
    }
  }

  @ParameterizedTest
  @CsvSource({"0", "10", "3000000"})
  void writesLargeObjectsWithHighOids(int size) throws Exception {
    byte[] bytes = new byte[size];
    new Random(size).nextBytes(bytes);
    try (Session session = Sessions.open(DB.conninfo())) {
      session.execute("BEGIN; SELECT lo_create(4000000000)");
      Session.Sink sink = session.writeLargeObject(4_000_000_000L);
      sink.write(bytes, 0, size / 100);
      sink.write(bytes, size / 100, size - size / 100);
      sink.finish();
      assertThat(value(session, "encode(sha256(lo_get(4000000000)), 'hex')"))
          .isEqualTo(HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(bytes)));
      assertThatThrownBy(() -> session.writeLargeObject(7).finish())
          .isInstanceOf(SqlError.class)
          .hasMessageContaining("large object 7 does not exist");
    }
    assertThat(DB.value("SELECT count(*) FROM pg_largeobject_metadata")).isEqualTo("0");
  }

  @ParameterizedTest
  @MethodSource("routes")
  void cancelStopsTheRunningStatement(String route) throws IOException {
    try (Session session = Sessions.open(route)) {
      String sleeping = "wait_event = 'PgSleep' AND pid = " + value(session, "pg_backend_pid()");
      CompletableFuture<Void> canceller =
          CompletableFuture.runAsync(
              () -> {
                DB.await("EXISTS (SELECT FROM pg_stat_activity WHERE " + sleeping + ")");
                session.cancel();
              });
      assertThatThrownBy(() -> session.execute("SELECT pg_sleep(50)"))
          .isInstanceOfSatisfying(SqlError.class, e -> assertThat(e.sqlState()).isEqualTo("57014"));
      canceller.join();
      assertThat(value(session, "1")).isEqualTo("1");
    }
  }

  @ParameterizedTest
  @MethodSource("routes")
  void aTerminatedBackendIsNoSqlError(String route) throws IOException {
    try (Session idle = Sessions.open(route);
        Session copying = Sessions.open(route)) {
      String pids = value(idle, "pg_backend_pid()") + "," + value(copying, "pg_backend_pid()");
      Session.Copy copy = copyIntoNewTable(copying, "int");
      write(copy, "1\n".repeat(50_000));
      DB.execute("SELECT pg_terminate_backend(unnest(ARRAY[" + pids + "]), 30000)");

      assertThatThrownBy(() -> idle.execute("SELECT 1"))
          .isInstanceOf(PgleapException.class)
          .isNotInstanceOf(SqlError.class)
          .hasMessageContaining("FATAL:  terminating connection due to administrator command");
      assertThat(Sessions.failure(copy::finish))
          .contains("administrator command", "hint: see the server's log");
      copy.abort();
      copying.cancel();
    }
  }

  private static Session.Copy copyIntoNewTable(Session session, String type) throws IOException {
    session.execute("CREATE TEMP TABLE t (c " + type + ")");
    return session.copy("COPY t FROM stdin");
  }
}
