package dev.pgleap.db;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/**
 * A running {@code COPY FROM stdin}.
 *
 * <p>Once the data outgrows one buffer, a second thread reads the server's side. So a refusal is
 * seen at the next write, and a trigger's warnings cannot fill the socket and block both ends.
 */
final class CopyIn implements Session.Copy {
  private final Wire wire;
  private final String statement;
  private final SendBuffer buffer;
  private final SendBuffer.Sender sender = this::send;

  private @Nullable CompletableFuture<Void> reply;
  private boolean ended;
  private volatile long rows;

  CopyIn(Wire wire, String statement, SendBuffer buffer) {
    this.wire = wire;
    this.statement = statement;
    this.buffer = buffer;
    buffer.clear();
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    buffer.write(bytes, offset, length, sender);
  }

  private void send(ByteBuffer data) throws IOException {
    if (reply == null) {
      reply = listen();
    } else if (reply.isCompletedExceptionally()) {
      // After a refusal the server drops whatever of the data is still on its way.
      awaitReply();
    }
    wire.write('d', data);
  }

  @Override
  public void finish() throws IOException {
    if (ended) {
      throw new IllegalStateException("the COPY has already ended");
    }
    wire.write('d', buffer.take());
    wire.send('c');
    awaitReply();
  }

  @Override
  public void abort() throws IOException {
    if (ended || wire.isLost()) {
      return;
    }
    wire.send('f', "the client gave up");
    try {
      awaitReply();
    } catch (SqlError expected) {
      // That is how the server confirms it.
    }
  }

  @Override
  public long rows() {
    return rows;
  }

  private CompletableFuture<Void> listen() {
    CompletableFuture<Void> result = new CompletableFuture<>();
    Thread listener =
        new Thread(
            () -> {
              try {
                readReply();
                result.complete(null);
              } catch (IOException | RuntimeException | Error e) {
                result.completeExceptionally(e);
              }
            },
            "pgleap-copy-listener");
    listener.setDaemon(true);
    listener.start();
    return result;
  }

  private void awaitReply() throws IOException {
    ended = true;
    if (reply == null) {
      readReply();
      return;
    }
    try {
      reply.join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof IOException failure) {
        throw failure;
      }
      throw e;
    }
  }

  private void readReply() throws IOException {
    Wire.Reply answer = wire.receive(statement, false);
    rows = answer.stored();
    if (answer.awaitsCopyData()) {
      wire.send('f', "a second COPY came without data");
      wire.receive(statement, false);
    }
  }
}
