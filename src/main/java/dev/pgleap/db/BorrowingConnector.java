package dev.pgleap.db;

import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.api.PgleapException;
import dev.pgleap.db.transport.Causes;
import dev.pgleap.sql.Encoding;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.QueryExecutor;
import org.postgresql.core.TransactionState;

/**
 * Borrows connections from a library user's {@link DataSource}. Sessions go beneath the driver (see
 * {@link Wire}), so its autocommit, query mode and caches stay as they are, and only the server's
 * side needs putting back.
 */
final class BorrowingConnector implements Connector {
  private final DataSource source;
  private final MessageListener messages;

  BorrowingConnector(DataSource source, MessageListener messages) {
    this.source = source;
    this.messages = messages;
  }

  @Override
  public Session connect(@Nullable String database, Encoding encoding) throws IOException {
    Connection connection;
    try {
      connection = source.getConnection();
    } catch (SQLException e) {
      throw new PgleapException(
          "could not get a connection from the DataSource: " + Causes.of(e),
          "check its settings, and that its pool has a connection for each job",
          e);
    }
    Loan loan;
    WireSession session;
    try {
      loan = new Loan(connection, idleDriver(connection));
      session = new WireSession(loan.driver, encoding, messages, loan);
    } catch (IOException | RuntimeException e) {
      giveBack(connection);
      throw e;
    }
    try {
      loan.begin(session);
      ClientEncoding.set(session, encoding, false);
      if (database != null) {
        requireDatabase(session, database, encoding);
      }
      return session;
    } catch (IOException | RuntimeException e) {
      session.close();
      throw e;
    }
  }

  private static QueryExecutor idleDriver(Connection connection) throws PgleapException {
    QueryExecutor driver;
    try {
      // A connection of a ConnectionPoolDataSource unwraps to itself as a PGConnection.
      PGConnection unwrapped =
          connection.isWrapperFor(BaseConnection.class)
              ? connection.unwrap(BaseConnection.class)
              : connection.unwrap(PGConnection.class);
      driver = ((BaseConnection) unwrapped).getQueryExecutor();
    } catch (SQLException | ClassCastException e) {
      throw new PgleapException(
          "the DataSource's connections do not unwrap to pgjdbc's",
          "use the driver org.postgresql:postgresql, or pass a connection string",
          e);
    }
    if (driver.getTransactionState() != TransactionState.IDLE) {
      throw new PgleapException(
          "the DataSource gave a connection that is inside a transaction",
          "commit or roll back first: a restore runs its own transactions");
    }
    return driver;
  }

  private static void requireDatabase(Session session, String database, Encoding encoding)
      throws IOException {
    if (!database.equals(session.value("SELECT pg_catalog.current_database()"))) {
      throw new PgleapException(
          "a DataSource cannot switch to database \"" + encoding.display(database) + "\"",
          "pass a connection string, or create the database first and restore into it");
    }
  }

  private void giveBack(Connection connection) {
    try {
      connection.close();
    } catch (SQLException e) {
      messages.report(Message.verbose("could not close a borrowed connection: " + Causes.of(e)));
    }
  }

  /** A borrowed connection, and how it was. */
  private final class Loan implements WireSession.Release {
    private final Connection connection;
    private final QueryExecutor driver;
    private final int networkTimeout;
    private @Nullable SavedSettings settings;

    Loan(Connection connection, QueryExecutor driver) throws IOException {
      this.connection = connection;
      this.driver = driver;
      this.networkTimeout = driver.getNetworkTimeout();
    }

    void begin(Session session) throws IOException {
      // A limit that suits an application's queries would cut off an index build.
      driver.setNetworkTimeout(0);
      settings = SavedSettings.of(session);
    }

    @Override
    public void release(Session session) {
      try {
        if (settings != null) {
          settings.restore(session);
        }
        driver.setNetworkTimeout(networkTimeout);
      } catch (IOException e) {
        messages.report(
            Message.verbose("closed a borrowed connection that cannot be reset: " + Causes.of(e)));
        driver.abort();
        tellPool();
      } finally {
        giveBack(connection);
      }
    }

    /** A pool learns that a connection is broken from an exception that passes through it. */
    private void tellPool() {
      try {
        connection.createStatement().close();
      } catch (SQLException expected) {
        // The pool has seen it.
      }
    }
  }
}
