package dev.pgleap.db;

import static dev.pgleap.db.Sessions.failure;
import static dev.pgleap.db.Sessions.value;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.api.MessageListener;
import dev.pgleap.sql.Encoding;
import dev.pgleap.testing.Database;
import dev.pgleap.testing.Server;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.ConnectionEvent;
import javax.sql.ConnectionEventListener;
import javax.sql.DataSource;
import javax.sql.PooledConnection;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.postgresql.PGConnection;
import org.postgresql.core.BaseConnection;
import org.postgresql.ds.PGConnectionPoolDataSource;
import org.postgresql.ds.PGSimpleDataSource;

/** Borrows from a pool of one connection, wrapped by pgjdbc's own pooling support. */
class BorrowedConnectionTest {
  private static final Database DB =
      Server.shared().newDatabase().execute("CREATE ROLE lender SUPERUSER; CREATE ROLE borrower");

  private static final String STATE =
      """
      SELECT concat_ws(' ', session_user, current_user, current_setting('app.tenant', true),
        (SELECT string_agg(name || '=' || setting || '/' || source, ' ') FROM pg_settings),
        (SELECT string_agg(objid::text, ' ') FROM pg_locks
          WHERE locktype = 'advisory' AND pid = pg_backend_pid()))
      """;

  private final AtomicInteger returns = new AtomicInteger();
  private PooledConnection pooled;
  private Connection physical;
  private Connector connector;

  @BeforeEach
  void openPool() throws SQLException {
    PGConnectionPoolDataSource source = new PGConnectionPoolDataSource();
    source.setUrl(DB.jdbcUrl());
    pooled = source.getPooledConnection();
    physical = unwrapped(pooled);
    pooled.addConnectionEventListener(
        new ConnectionEventListener() {
          @Override
          public void connectionClosed(ConnectionEvent event) {
            returns.incrementAndGet();
          }

          @Override
          public void connectionErrorOccurred(ConnectionEvent event) {}
        });
    connector = borrowing(pooled::getConnection);
  }

  @AfterEach
  void closePool() throws SQLException {
    pooled.close();
  }

  @Test
  void comesBackAsItWas() throws Exception {
    execute(
        """
        SET search_path = "é's", public; SET statement_timeout = '1min'; SET app.tenant = 42;
        SET ROLE lender; SELECT pg_advisory_lock(5)""");
    physical.setNetworkTimeout(Runnable::run, 50_000);
    String before = select(STATE);

    try (Session session = connector.connect(null, new Encoding("LATIN1"))) {
      assertThat(value(session, "current_setting('search_path') || 'é' || ascii('é')"))
          .isEqualTo("é233");
      session.execute(
          """
          SET statement_timeout = 0; SET standard_conforming_strings = off; SET DateStyle = German;
          SET default_tablespace = ''; SET row_security = off; SET SESSION AUTHORIZATION borrower;
          SELECT pg_advisory_lock(-7), pg_advisory_lock(-7), pg_advisory_lock_shared(-1, 2)""");
      session.execute("BEGIN; CREATE TEMP TABLE unfinished (c int)");
      Sessions.write(session.copy("COPY unfinished FROM stdin"), "1\n".repeat(50_000));
    }

    assertThat(returns).hasValue(1);
    assertThat(select(STATE)).isEqualTo(before).startsWith("postgres lender 42 ");
    assertThat(select("SELECT to_regclass('unfinished')")).isNull();
    assertThat(physical.getNetworkTimeout()).isEqualTo(50_000);
  }

  @Test
  void keepsAutocommitPreparedStatementsAndNotifications() throws Exception {
    execute("LISTEN news");
    try (PreparedStatement prepared = physical.prepareStatement("SELECT ?::text")) {
      prepared.setString(1, "é");
      for (int use = 0; use < 10; use++) {
        prepared.execute();
      }
      Connector manual =
          borrowing(
              () -> {
                Connection connection = pooled.getConnection();
                connection.setAutoCommit(false);
                return connection;
              });
      try (Session session = manual.connect(DB.name(), Encoding.SQL_ASCII)) {
        session.execute("CREATE TABLE public.kept (); NOTIFY news, 'hello'");
      }
      assertThat(DB.value("SELECT to_regclass('kept')")).isEqualTo("kept");
      assertThat(physical.getAutoCommit()).isFalse();
      ResultSet row = prepared.executeQuery();
      assertThat(row.next() ? row.getString(1) : null).isEqualTo("é");
    }
    assertThat(physical.unwrap(PGConnection.class).getNotifications()[0].getParameter())
        .isEqualTo("hello");
  }

  @Test
  void leavesAnOpenTransactionAndOtherDatabasesAlone() throws Exception {
    assertThat(failure(() -> connector.connect("other", Encoding.UTF8)))
        .contains("cannot switch to database \"other\"", "pass a connection string");
    execute("BEGIN");
    assertThat(failure(() -> connector.connect(null, Encoding.UTF8)))
        .contains("inside a transaction", "commit or roll back first");
    assertThat(returns).hasValue(2);
  }

  @Test
  void aLostConnectionGoesBackClosed() throws Exception {
    try (Session session = connector.connect(null, Encoding.UTF8)) {
      assertThat(failure(() -> session.execute("SELECT pg_terminate_backend(pg_backend_pid())")))
          .contains("FATAL");
    }
    assertThat(physical.isClosed()).isTrue();
  }

  @Test
  void aClosedSessionCannotReachTheNextUser() throws Exception {
    Session session = connector.connect(null, Encoding.UTF8);
    session.close();
    assertThat(failure(() -> session.execute("SET app.tenant = 1"))).contains("is closed");
    assertThat(select("SELECT current_setting('app.tenant', true)")).isNull();
  }

  @Test
  void aSourceThatFailsSaysWhy() {
    PGSimpleDataSource source = new PGSimpleDataSource();
    source.setUrl(DB.server().database("absent").jdbcUrl());
    Connector failing = Connectors.of(source, MessageListener.NONE);
    assertThat(failure(() -> failing.connect(null, Encoding.UTF8)))
        .contains("DataSource", "database \"absent\" does not exist");
  }

  private static Connection unwrapped(PooledConnection pooled) throws SQLException {
    try (Connection handle = pooled.getConnection()) {
      return handle.unwrap(BaseConnection.class);
    }
  }

  private static Connector borrowing(Callable<Connection> connections) {
    Object source =
        Proxy.newProxyInstance(
            BorrowedConnectionTest.class.getClassLoader(),
            new Class<?>[] {DataSource.class},
            (self, method, arguments) -> connections.call());
    return Connectors.of((DataSource) source, MessageListener.NONE);
  }

  private void execute(String sql) throws SQLException {
    try (Statement statement = physical.createStatement()) {
      statement.execute(sql);
    }
  }

  private String select(String sql) throws SQLException {
    try (Statement statement = physical.createStatement();
        ResultSet row = statement.executeQuery(sql)) {
      row.next();
      return row.getString(1);
    }
  }
}
