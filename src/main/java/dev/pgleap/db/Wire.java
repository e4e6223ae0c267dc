package dev.pgleap.db;

import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.api.PgleapException;
import dev.pgleap.db.transport.Causes;
import dev.pgleap.sql.Encoding;
import java.io.EOFException;
import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.Notification;
import org.postgresql.core.PGStream;
import org.postgresql.core.QueryExecutor;
import org.postgresql.core.QueryExecutorBase;

/**
 * Exchanges protocol messages on the stream of a connection that pgjdbc has opened.
 *
 * <p>pgjdbc's own statements decode, split and rewrite SQL, and it hangs up when {@code
 * client_encoding} or {@code DateStyle} changes. Going beneath it keeps every byte, and leaves the
 * driver of a borrowed connection with nothing to notice. One thread may send while another reads.
 */
final class Wire {
  private final QueryExecutorBase driver;
  private final PGStream stream;
  private final Encoding encoding;
  private final MessageListener messages;

  private volatile @Nullable PgleapException loss;
  private volatile boolean inTransaction;

  /** The server's answer to one request. */
  record Reply(List<List<@Nullable String>> rows, boolean awaitsCopyData) {}

  Wire(QueryExecutor executor, Encoding encoding, MessageListener messages) throws PgleapException {
    this.encoding = encoding;
    this.messages = messages;
    try {
      Field field = QueryExecutorBase.class.getDeclaredField("pgStream");
      field.setAccessible(true);
      stream = (PGStream) field.get(executor);
      driver = (QueryExecutorBase) executor;
    } catch (ReflectiveOperationException | RuntimeException e) {
      throw new PgleapException(
          "cannot reach the stream of this version of pgjdbc",
          "use the version of org.postgresql:postgresql that pgleap depends on",
          e);
    }
  }

  boolean inTransaction() {
    return inTransaction;
  }

  boolean isLost() {
    return loss != null;
  }

  /** Sends a message whose body is raw text, and flushes. */
  void send(char type, String text) throws PgleapException {
    byte[] bytes = text.getBytes(Encoding.RAW);
    send(type, ByteBuffer.wrap(bytes), ByteBuffer.allocate(1));
  }

  /** Sends a message made of the given parts, and flushes. */
  void send(char type, ByteBuffer... parts) throws PgleapException {
    write(type, parts);
    try {
      stream.flush();
    } catch (IOException e) {
      throw lose(e);
    }
  }

  /** Sends a message, or leaves its end in the driver's buffer to go with the next. */
  void write(char type, ByteBuffer... parts) throws PgleapException {
    PgleapException earlier = loss;
    if (earlier != null) {
      throw new PgleapException(
          String.valueOf(earlier.getMessage()), earlier.hint().orElse(null), earlier);
    }
    int length = Integer.BYTES;
    for (ByteBuffer part : parts) {
      length += part.remaining();
    }
    try {
      stream.sendChar(type);
      stream.sendInteger4(length);
      for (ByteBuffer part : parts) {
        stream.send(part.array(), part.arrayOffset() + part.position(), part.remaining());
      }
    } catch (IOException e) {
      throw lose(e);
    }
  }

  /**
   * Reads until the server is ready for a statement or for COPY data.
   *
   * @param sql the statement, for showing where in it an error lies
   * @throws SqlError if the server refused it
   */
  synchronized Reply receive(String sql, boolean keepRows) throws PgleapException {
    try {
      return readReply(sql, keepRows);
    } catch (RuntimeException | Error e) {
      // The rest of this reply would pass for the answer to the next request.
      markLost(new IOException("a reply was left unread", e));
      throw e;
    }
  }

  /** Refuses all further use, since a borrowed connection may have a new user. */
  void retire() {
    loss = new PgleapException("the session is closed", null);
  }

  private Reply readReply(String sql, boolean keepRows) throws PgleapException {
    List<List<@Nullable String>> rows = new ArrayList<>();
    SqlError refusal = null;
    while (true) {
      Packet packet = nextPacket();
      switch (packet.type()) {
        case 'D' -> {
          if (keepRows) {
            rows.add(packet.columns());
          }
        }
        case 'N' ->
            messages.report(Message.verbose(ServerReport.of(packet, encoding).text(sql).strip()));
        case 'E' -> refusal = refusal(ServerReport.of(packet, encoding), sql);
        case 'A' -> keepNotification(packet);
        case 'G' -> {
          return new Reply(rows, true);
        }
        case 'Z' -> {
          inTransaction = packet.body().get() != 'I';
          if (refusal != null) {
            throw refusal;
          }
          return new Reply(rows, false);
        }
        default -> {} // Row descriptions, command tags, changed settings and COPY output.
      }
    }
  }

  private Packet nextPacket() throws PgleapException {
    try {
      char type = (char) stream.receiveChar();
      return new Packet(type, stream.receive(Packet.bodyLength(stream.receiveInteger4())));
    } catch (IOException e) {
      throw markLost(e);
    }
  }

  private SqlError refusal(ServerReport report, String sql) throws PgleapException {
    if (report.isFatal()) {
      throw markLost("the server ended the session: " + report.text(sql).strip(), null);
    }
    return new SqlError(report.text(sql), report.sqlState());
  }

  /** The owner of a borrowed connection may be listening. */
  private void keepNotification(Packet packet) {
    int sender = packet.body().getInt();
    String channel = encoding.display(packet.string());
    driver.addNotification(new Notification(channel, sender, encoding.display(packet.string())));
  }

  /** A server that hangs up says why first, and that is a better cause than a broken pipe. */
  private synchronized PgleapException lose(IOException writeFailure) {
    try {
      while (loss == null && stream.hasMessagePending()) {
        Packet packet = nextPacket();
        if (packet.type() == 'E') {
          return markLost(
              "the server ended the session: " + ServerReport.of(packet, encoding).text("").strip(),
              writeFailure);
        }
      }
    } catch (IOException e) {
      writeFailure.addSuppressed(e);
    }
    return markLost(writeFailure);
  }

  private PgleapException markLost(IOException cause) {
    String why = cause instanceof EOFException ? "it was closed unexpectedly" : Causes.of(cause);
    return markLost("lost the connection to the server: " + why, cause);
  }

  private PgleapException markLost(String problem, @Nullable IOException cause) {
    PgleapException first = loss;
    if (first == null) {
      first =
          new PgleapException(
              problem, "see the server's log for the reason, and check the network", cause);
      loss = first;
      driver.abort();
    }
    return first;
  }
}
