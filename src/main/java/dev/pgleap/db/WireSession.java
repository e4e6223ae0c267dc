package dev.pgleap.db;

import dev.pgleap.api.MessageListener;
import dev.pgleap.io.ByteRuns;
import dev.pgleap.sql.Encoding;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A session in the simple query protocol, on a connection of our own or a borrowed one. */
final class WireSession implements Session {
  private final ServerConnection server;
  private final Wire wire;
  private final SendBuffer buffer = new SendBuffer();
  private final Object cancelLock = new Object();

  private boolean closed;
  private @Nullable Copy lastCopy;
  private volatile @Nullable CopyOut lastOutput;

  WireSession(ServerConnection server, Encoding encoding, MessageListener messages) {
    this.server = server;
    this.wire = new Wire(server, encoding, messages);
  }

  @Override
  public void execute(String sql) throws IOException {
    run(sql, false);
  }

  @Override
  public List<List<@Nullable String>> query(String sql) throws IOException {
    return run(sql, true).rows();
  }

  @Override
  public long insert(String sql) throws IOException {
    return run(sql, false).stored();
  }

  private Wire.Reply run(String sql, boolean keepRows) throws IOException {
    wire.send('Q', sql);
    Wire.Reply reply = wire.receive(sql, keepRows);
    if (reply.awaitsCopyData()) {
      wire.send('f', "the statement came without data");
      reply = wire.receive(sql, keepRows);
    }
    return reply;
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
  public ByteRuns copyOut(String statement) throws IOException {
    CopyOut output = new CopyOut(wire, statement);
    lastOutput = output;
    wire.send('Q', statement);
    return output;
  }

  @Override
  public Sink writeLargeObject(long oid) {
    return new LargeObjectWriter(wire, oid, buffer);
  }

  @Override
  public int serverVersion() {
    return server.serverVersion();
  }

  int announcedProcessId() {
    return server.processId();
  }

  @Override
  public void cancel() {
    // The lock keeps a late request from hitting the next user of a borrowed connection.
    synchronized (cancelLock) {
      if (!closed) {
        server.cancel();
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
      // A ROLLBACK would have to wait for all the rows, which another thread may still be reading.
      if (lastOutput != null) {
        lastOutput.close();
      }
      if (lastCopy != null) {
        lastCopy.abort();
      }
      if (wire.inTransaction() && !wire.isLost()) {
        execute("ROLLBACK");
      }
    } catch (IOException e) {
      // Hanging up rolls back too, and keeps a pool from reusing the connection.
      server.abort();
    } finally {
      server.release(this);
      wire.retire();
    }
  }
}
