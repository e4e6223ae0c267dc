package dev.pgleap.db;

import dev.pgleap.api.Message;
import dev.pgleap.db.transport.Transport;
import dev.pgleap.sql.Encoding;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** A connection that pgleap opens itself, in protocol 3.0. */
final class OwnConnection implements ServerConnection {
  private static final int PROTOCOL_3_0 = 3 << 16;
  private static final int CANCEL_REQUEST = 1234 << 16 | 5678;
  private static final int CANCEL_SECONDS = 10;
  private static final int MAX_LOGIN_MESSAGE = 30_000;

  /** The JDK copies each write into a native buffer of the same size, and keeps that. */
  private static final int MAX_WRITE = 256 * 1024;

  private final Endpoint endpoint;
  private final Transport transport;
  private final DataInputStream input;
  private final OutputStream output;
  private int serverVersion;

  /** The process ID and the secret that a cancel request must repeat. */
  private byte[] cancelKey = new byte[2 * Integer.BYTES];

  OwnConnection(Endpoint endpoint, Transport transport) {
    this.endpoint = endpoint;
    this.transport = transport;
    input = new DataInputStream(new BufferedInputStream(transport.input()));
    // Holds a full SendBuffer and its header, so that they go out in one call.
    output = new BufferedOutputStream(transport.output(), SendBuffer.SIZE + 64);
  }

  /** Sends the start-up packet, whose values are raw, and reads until the server is ready. */
  void start(Map<String, String> parameters, Authentication authentication) throws IOException {
    StringBuilder text = new StringBuilder();
    parameters.forEach((name, value) -> text.append(name).append('\0').append(value).append('\0'));
    output.write(packet(PROTOCOL_3_0, text.append('\0').toString().getBytes(Encoding.RAW)));
    while (true) {
      flush();
      BackendMessage message = BackendMessage.read(this, MAX_LOGIN_MESSAGE);
      if ((authentication.isComplete() ? "ENSKZ" : "ENRv").indexOf(message.type()) < 0) {
        throw Transport.notPostgres();
      }
      switch (message.type()) {
        case 'E' -> throw authentication.refusal(ServerReport.of(message, Encoding.UTF8));
        case 'N' -> {
          String notice = ServerReport.of(message, Encoding.UTF8).text("");
          endpoint.messages().report(Message.verbose(notice.strip()));
        }
        case 'R' -> authentication.answer(message, this);
        case 'K' -> cancelKey = message.body().array();
        case 'S' -> {
          if (message.string().equals("server_version")) {
            serverVersion = versionNumber(message.string());
          }
        }
        case 'Z' -> {
          return;
        }
        default -> {} // Protocol options that the server lacks; we ask for none.
      }
    }
  }

  /** Turns 9.6.24, 16.2 (Debian 16.2-1) or 19beta1 into {@code server_version_num}. */
  static int versionNumber(String text) {
    String[] parts = (text.replaceFirst("(?s)[^\\d.].*", "") + ".0.0").split("\\.", -1);
    int major = Integer.parseInt(parts[0]);
    int second = Integer.parseInt(parts[1]);
    return major * 1_00_00 + (major >= 10 ? second : second * 100 + Integer.parseInt(parts[2]));
  }

  /** The first thing sent on a socket has a code where later messages have a type. */
  private static byte[] packet(int code, byte[] body) {
    ByteBuffer packet = ByteBuffer.allocate(2 * Integer.BYTES + body.length);
    return packet.putInt(packet.capacity()).putInt(code).put(body).array();
  }

  @Override
  public byte[] read(int length) throws IOException {
    byte[] bytes = new byte[length];
    input.readFully(bytes);
    return bytes;
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    for (int sent = 0; sent < length; sent += MAX_WRITE) {
      output.write(bytes, offset + sent, Math.min(MAX_WRITE, length - sent));
    }
  }

  @Override
  public void flush() throws IOException {
    output.flush();
  }

  @Override
  public int serverVersion() {
    return serverVersion;
  }

  @Override
  public int processId() {
    return ByteBuffer.wrap(cancelKey).getInt();
  }

  /** The request goes to the same address without TLS, as pg_restore's does. */
  @Override
  public void cancel() {
    CompletableFuture<Boolean> abandon =
        new CompletableFuture<Boolean>().completeOnTimeout(true, CANCEL_SECONDS, TimeUnit.SECONDS);
    try {
      Transport request = Transport.connect(endpoint.address(), endpoint.settings(), abandon);
      request.output().write(packet(CANCEL_REQUEST, cancelKey));
      request.input().read(); // The server hangs up once it has acted.
    } catch (IOException ignored) {
      // The statement then runs until the connection closes.
    } finally {
      abandon.complete(true);
    }
  }

  @Override
  public void abort() {
    transport.close();
  }

  @Override
  public void release(Session session) {
    try {
      Wire.write(this, 'X');
      flush();
    } catch (IOException ignored) {
      // The server has gone already.
    }
    abort();
  }
}
