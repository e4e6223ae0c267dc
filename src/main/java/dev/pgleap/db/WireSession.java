package dev.pgleap.db;

import dev.pgleap.api.MessageListener;
import dev.pgleap.api.PgleapException;
import dev.pgleap.sql.Encoding;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.QueryExecutor;

/** A session in the simple query protocol, on a connection of our own or a borrowed one. */
final class WireSession implements Session {
  /** What becomes of the connection once the session is over. */
  interface Release {
    /** The session is outside any transaction, or lost. */
    void release(Session session);
  }

  private final QueryExecutor driver;
  private final Wire wire;
  private final Release release;
  private final SendBuffer buffer = new SendBuffer();
  private final Object cancelLock = new Object();

  private boolean closed;
  private @Nullable Copy lastCopy;

  WireSession(QueryExecutor driver, Encoding encoding, MessageListener messages, Release release)
      throws PgleapException {
    this.driver = driver;
    this.wire = new Wire(driver, encoding, messages);
    this.release = release;
  }

  @Override
  public void execute(String sql) throws IOException {
    run(sql, false);
  }

  @Override
  public List<List<@Nullable String>> query(String sql) throws IOException {
    return run(sql, true);
  }

  private List<List<@Nullable String>> run(String sql, boolean keepRows) throws IOException {
    wire.send('Q', sql);
    Wire.Reply reply = wire.receive(sql, keepRows);
    if (reply.awaitsCopyData()) {
      wire.send('f', "the statement came without data");
      reply = wire.receive(sql, keepRows);
    }
    return reply.rows();
  }

  @Override
  public Copy copy(String statement) throws IOException {
    wire.send('Q', statement);
    if (!wire.receive(statement, false).awaitsCopyData()) {
      throw new SqlError("ERROR:  the statement did not start a COPY FROM stdin\n", "08P01");
    }
    lastCopy = new CopyIn(wire, statement, buffer);
    return lastCopy;
  }

  @Override
  public Sink writeLargeObject(long oid) {
    return new LargeObjectWriter(wire, oid, buffer);
  }

  @Override
  public int serverVersion() {
    return driver.getServerVersionNum();
  }

  int announcedProcessId() {
    return driver.getBackendPID();
  }

  @Override
  public void cancel() {
    // The lock keeps a late request from hitting the next user of a borrowed connection.
    synchronized (cancelLock) {
      try {
        if (!closed) {
          driver.sendQueryCancel();
        }
      } catch (SQLException ignored) {
        // The statement then runs until the connection closes.
      }
    }
  }

  @Override
  public void close() {
    synchronized (cancelLock) {
      if (closed) {
        return;
      }
      closed = true;
    }
    try {
      if (lastCopy != null) {
        lastCopy.abort();
      }
      if (wire.inTransaction() && !wire.isLost()) {
        execute("ROLLBACK");
      }
    } catch (IOException e) {
      // Hanging up rolls back too, and keeps a pool from reusing the connection.
      driver.abort();
    } finally {
      release.release(this);
      wire.retire();
    }
  }
}
