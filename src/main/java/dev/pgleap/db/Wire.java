package dev.pgleap.db;

import dev.pgleap.api.MessageListener;
import dev.pgleap.api.PgleapException;
import dev.pgleap.db.transport.Causes;
import dev.pgleap.db.transport.Transport;
import dev.pgleap.plan.target.Cause;
import dev.pgleap.plan.target.KnownFailure;
import dev.pgleap.sql.Encoding;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Exchanges a session's protocol messages. One thread may send while another reads. */
final class Wire {
  private final ServerConnection server;
  private final Encoding encoding;
  private final MessageListener messages;

  private volatile @Nullable PgleapException loss;
  private volatile boolean inTransaction;

  /** How much of the current CopyData message is still to come. */
  private int copyDataLeft;

  /** The message that ended a COPY's output, with which the reply goes on. */
  private @Nullable BackendMessage afterCopyData;

  /** The server's answer to one request, with the rows that its COPYs and INSERTs stored. */
  record Reply(List<List<@Nullable String>> rows, long stored, boolean awaitsCopyData) {}

  Wire(ServerConnection server, Encoding encoding, MessageListener messages) {
    this.server = server;
    this.encoding = encoding;
    this.messages = messages;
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
      server.flush();
    } catch (IOException e) {
      throw explainWriteFailure(e);
    }
  }

  /** Sends a message, or leaves its end in the output buffer to go with the next. */
  void write(char type, ByteBuffer... parts) throws PgleapException {
    PgleapException earlier = loss;
    if (earlier != null) {
      throw new PgleapException(
          String.valueOf(earlier.getMessage()), earlier.hint().orElse(null), earlier);
    }
    try {
      write(server, type, parts);
    } catch (IOException e) {
      throw explainWriteFailure(e);
    }
  }

  static void write(ServerConnection server, char type, ByteBuffer... parts) throws IOException {
    int length = Integer.BYTES;
    for (ByteBuffer part : parts) {
      length += part.remaining();
    }
    byte[] header = ByteBuffer.allocate(1 + Integer.BYTES).put((byte) type).putInt(length).array();
    server.write(header, 0, header.length);
    for (ByteBuffer part : parts) {
      server.write(part.array(), part.arrayOffset() + part.position(), part.remaining());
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

  /**
   * Fills the buffer with a COPY's output. A row is one message, which may not fit the heap.
   *
   * @return false if the output has ended; {@link #receive} then says how
   */
  synchronized boolean receiveCopyData(ByteBuffer into) throws PgleapException {
    try {
      while (into.hasRemaining()) {
        if (copyDataLeft == 0) {
          ByteBuffer header = ByteBuffer.wrap(server.read(1 + Integer.BYTES));
          char type = (char) header.get();
          int length = header.getInt() - Integer.BYTES;
          if (length < 0) {
            throw Transport.notPostgres();
          }
          if (type != 'd') {
            BackendMessage message = new BackendMessage(type, ByteBuffer.wrap(server.read(length)));
            if (type == 'C' || type == 'E') {
              afterCopyData = message;
              return false;
            }
            continue;
          }
          copyDataLeft = length;
        }
        int count = Math.min(copyDataLeft, into.remaining());
        into.put(server.read(count));
        copyDataLeft -= count;
      }
      return true;
    } catch (IOException e) {
      throw markLost(e);
    }
  }

  /** Hangs up, since the rest of a reply would pass for the answer to the next request. */
  void abandon() {
    markLost(new IOException("a reply was left unread"));
  }

  /** Refuses all further use, since a borrowed connection may have a new user. */
  void retire() {
    loss = new PgleapException("the session is closed", null);
  }

  private Reply readReply(String sql, boolean keepRows) throws PgleapException {
    List<List<@Nullable String>> rows = new ArrayList<>();
    long stored = 0;
    SqlError refusal = null;
    while (true) {
      BackendMessage message = nextMessage();
      switch (message.type()) {
        case 'D' -> {
          if (keepRows) {
            rows.add(message.columns());
          }
        }
        case 'N' -> ServerReport.of(message, encoding).reportAsNotice(sql, messages);
        case 'E' -> refusal = refusal(ServerReport.of(message, encoding), sql);
        case 'C' -> stored += rowsStored(message.string());
        case 'A' -> keepNotification(message);
        case 'G' -> {
          return new Reply(rows, stored, true);
        }
        case 'Z' -> {
          inTransaction = message.body().get() != 'I';
          if (refusal != null) {
            throw refusal;
          }
          return new Reply(rows, stored, false);
        }
        default -> {} // Row descriptions, changed settings and COPY output.
      }
    }
  }

  private static long rowsStored(String commandTag) {
    return commandTag.startsWith("COPY ") || commandTag.startsWith("INSERT ")
        ? Long.parseLong(commandTag.substring(commandTag.lastIndexOf(' ') + 1))
        : 0;
  }

  private BackendMessage nextMessage() throws PgleapException {
    BackendMessage held = afterCopyData;
    afterCopyData = null;
    try {
      return held != null ? held : BackendMessage.read(server, Integer.MAX_VALUE);
    } catch (IOException e) {
      throw markLost(e);
    }
  }

  private SqlError refusal(ServerReport report, String sql) throws PgleapException {
    if (report.isFatal()) {
      throw markLost("the server ended the session: " + report.text(sql).strip(), null);
    }
    return new SqlError(report.text(sql), report.fields(), sql);
  }

  private void keepNotification(BackendMessage message) {
    int sender = message.body().getInt();
    String channel = encoding.display(message.string());
    server.keepNotification(sender, channel, encoding.display(message.string()));
  }

  /** A server that hangs up says why first, and that is a better cause than a broken pipe. */
  private synchronized PgleapException explainWriteFailure(IOException writeFailure) {
    try {
      while (loss == null) {
        BackendMessage message = BackendMessage.read(server, Integer.MAX_VALUE);
        if (message.type() == 'E') {
          return markLost(
              "the server ended the session: "
                  + ServerReport.of(message, encoding).text("").strip(),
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
          new KnownFailure(
              Cause.CONNECTION_FAILED,
              problem,
              "see the server's log for the reason, and check the network",
              cause);
      loss = first;
      server.abort();
    }
    return first;
  }
}
