package dev.pgleap.db.transport;

import dev.pgleap.api.PgleapException;
import dev.pgleap.db.settings.ConnectionSettings;
import dev.pgleap.db.settings.Parameter;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Proxy;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketOption;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.security.cert.X509Certificate;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import jdk.net.ExtendedSocketOptions;
import org.jspecify.annotations.Nullable;

/**
 * The bytes to and from a server, over TCP, TLS or a Unix socket.
 *
 * @param socket the one beneath any TLS, which closes without waiting for a blocked writer
 * @param serverCertificate null without TLS
 */
public record Transport(
    Closeable socket,
    InputStream input,
    OutputStream output,
    @Nullable X509Certificate serverCertificate) {

  /**
   * Connects without TLS.
   *
   * @param abandon closes the socket when it completes, which ends any step that waits on it
   */
  public static Transport connect(
      SocketAddress address, ConnectionSettings settings, CompletableFuture<?> abandon)
      throws IOException {
    if (address instanceof UnixDomainSocketAddress) {
      SocketChannel channel = SocketChannel.open(StandardProtocolFamily.UNIX);
      var unused = abandon.thenRun(() -> close(channel));
      channel.connect(address);
      checkPeer(channel, settings.find(Parameter.REQUIREPEER));
      return new Transport(channel, input(channel), Channels.newOutputStream(channel), null);
    }
    Socket socket = new Socket(Proxy.NO_PROXY);
    var unused = abandon.thenRun(() -> close(socket));
    socket.setTcpNoDelay(true);
    if (settings.number(Parameter.KEEPALIVES, 1) != 0) {
      socket.setKeepAlive(true);
      tune(socket, ExtendedSocketOptions.TCP_KEEPIDLE, Parameter.KEEPALIVES_IDLE, settings);
      tune(socket, ExtendedSocketOptions.TCP_KEEPINTERVAL, Parameter.KEEPALIVES_INTERVAL, settings);
      tune(socket, ExtendedSocketOptions.TCP_KEEPCOUNT, Parameter.KEEPALIVES_COUNT, settings);
    }
    socket.connect(address);
    return new Transport(socket, socket.getInputStream(), socket.getOutputStream(), null);
  }

  public static PgleapException notPostgres() {
    return new PgleapException(
        "the answer is not that of a PostgreSQL server", "check the host and the port");
  }

  public void close() {
    close(socket);
  }

  private static void close(Closeable socket) {
    try {
      socket.close();
    } catch (IOException ignored) {
      // Nothing more was to be sent.
    }
  }

  private static void tune(
      Socket socket, SocketOption<Integer> option, Parameter parameter, ConnectionSettings settings)
      throws IOException {
    int value = settings.number(parameter, 0);
    if (value > 0) {
      requireSupport(socket.supportedOptions().contains(option), parameter);
      socket.setOption(option, value);
    }
  }

  private static void checkPeer(SocketChannel channel, Optional<String> user) throws IOException {
    if (user.isPresent()) {
      requireSupport(
          channel.supportedOptions().contains(ExtendedSocketOptions.SO_PEERCRED),
          Parameter.REQUIREPEER);
      String peer = channel.getOption(ExtendedSocketOptions.SO_PEERCRED).user().getName();
      if (!peer.equals(user.get())) {
        throw new PgleapException(
            "requirepeer is \"" + user.get() + "\", but the server runs as \"" + peer + "\"",
            "check that this is the server you mean");
      }
    }
  }

  /** The stream of {@link Channels} would hold a lock while it waits, and so block all writes. */
  private static InputStream input(SocketChannel channel) {
    return new InputStream() {
      @Override
      public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
      }

      @Override
      public int read(byte[] bytes, int offset, int length) throws IOException {
        return channel.read(ByteBuffer.wrap(bytes, offset, length));
      }
    };
  }

  private static void requireSupport(boolean supported, Parameter parameter)
      throws PgleapException {
    if (!supported) {
      throw new PgleapException(
          "connection parameter " + parameter.keyword() + " is not supported on this system",
          "leave it out");
    }
  }
}
