package dev.pgleap.db;

import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.api.PgleapException;
import dev.pgleap.db.transport.Causes;
import dev.pgleap.sql.Encoding;
import java.io.IOException;
import java.lang.reflect.Field;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.Notification;
import org.postgresql.core.PGStream;
import org.postgresql.core.QueryExecutorBase;
import org.postgresql.core.TransactionState;

/**
 * A connection from a library user's {@link DataSource}. Only this class uses pgjdbc.
 *
 * <p>The driver's statements decode and rewrite SQL, and it hangs up when {@code client_encoding}
 * or {@code DateStyle} changes. So a session uses its stream, which no public method gives. The
 * driver sees none of that traffic, and only the server's side needs putting back.
 */
final class BorrowedConnection implements ServerConnection {
  private final Connection handle;
  private final MessageListener messages;
  private final BaseConnection physical;
  private final QueryExecutorBase driver;
  private final PGStream stream;
  private final int networkTimeout;
  private @Nullable SavedSessionState saved;

  private BorrowedConnection(Connection handle, MessageListener messages) throws PgleapException {
    this.handle = handle;
    this.messages = messages;
    try {
      // A connection of a ConnectionPoolDataSource unwraps to itself as a PGConnection.
      physical =
          handle.isWrapperFor(BaseConnection.class)
              ? handle.unwrap(BaseConnection.class)
              : (BaseConnection) handle.unwrap(PGConnection.class);
      driver = (QueryExecutorBase) physical.getQueryExecutor();
      Field field = QueryExecutorBase.class.getDeclaredField("pgStream");
      field.setAccessible(true);
      stream = (PGStream) field.get(driver);
      if (physical.getTransactionState() != TransactionState.IDLE) {
        throw new PgleapException(
            "the DataSource gave a connection that is inside a transaction",
            "commit or roll back first: a restore runs its own transactions");
      }
      networkTimeout = physical.getNetworkTimeout();
      // A limit that suits an application's queries would cut off an index build.
      physical.setNetworkTimeout(Runnable::run, 0);
    } catch (SQLException | ReflectiveOperationException | RuntimeException e) {
      throw new PgleapException(
          "the DataSource's connections do not unwrap to pgjdbc's",
          "use org.postgresql:postgresql 42.2 or later, or pass a connection string",
          e);
    }
  }

  /** As {@link Connector#connect}. */
  static Session borrow(
      DataSource source, @Nullable String database, Encoding encoding, MessageListener messages)
      throws IOException {
    Connection handle;
    try {
      handle = source.getConnection();
    } catch (SQLException e) {
      throw new PgleapException(
          "could not get a connection from the DataSource: " + Causes.of(e),
          "check its settings, and that its pool has a connection for each job",
          e);
    }
    BorrowedConnection connection;
    try {
      connection = new BorrowedConnection(handle, messages);
    } catch (IOException e) {
      giveBack(handle, messages);
      throw e;
    }
    Session session = new WireSession(connection, encoding, messages);
    try {
      connection.saved = new SavedSessionState(session);
      ClientEncoding.set(session, encoding, false);
      if (database != null
          && !database.equals(session.value("SELECT pg_catalog.current_database()"))) {
        throw new PgleapException(
            "a DataSource cannot switch to database \"" + encoding.display(database) + "\"",
            "pass a connection string, or create the database first and restore into it");
      }
      return session;
    } catch (IOException | RuntimeException e) {
      session.close();
      throw e;
    }
  }

  @Override
  public byte[] read(int length) throws IOException {
    return stream.receive(length);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    stream.send(bytes, offset, length);
  }

  @Override
  public void flush() throws IOException {
    stream.flush();
  }

  @Override
  public int serverVersion() {
    return driver.getServerVersionNum();
  }

  @Override
  public int processId() {
    return physical.getBackendPID();
  }

  @Override
  public void cancel() {
    try {
      physical.cancelQuery();
    } catch (SQLException ignored) {
      // The statement then runs until the connection closes.
    }
  }

  @Override
  public void keepNotification(int sender, String channel, String payload) {
    driver.addNotification(new Notification(channel, sender, payload));
  }

  @Override
  public void abort() {
    driver.abort();
  }

  @Override
  public void release(Session session) {
    try {
      if (saved != null) {
        saved.restore(session);
      }
      physical.setNetworkTimeout(Runnable::run, networkTimeout);
    } catch (IOException | SQLException e) {
      messages.report(
          Message.verbose("closed a borrowed connection that cannot be reset: " + Causes.of(e)));
      abort();
      try {
        handle.createStatement().close();
      } catch (SQLException expected) {
        // A pool learns that a connection is broken from an exception that passes through it.
      }
    } finally {
      giveBack(handle, messages);
    }
  }

  private static void giveBack(Connection handle, MessageListener messages) {
    try {
      handle.close();
    } catch (SQLException e) {
      messages.report(Message.verbose("could not close a borrowed connection: " + Causes.of(e)));
    }
  }
}
