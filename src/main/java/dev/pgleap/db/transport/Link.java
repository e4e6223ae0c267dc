package dev.pgleap.db.transport;

import dev.pgleap.api.PgleapException;
import dev.pgleap.db.settings.Parameter;
import dev.pgleap.db.settings.Settings;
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
import java.nio.channels.SocketChannel;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLSession;
import javax.net.ssl.SSLSocket;
import jdk.net.ExtendedSocketOptions;

/** The bytes to and from a server, over TCP, TLS or a Unix socket. */
public sealed interface Link extends Closeable {
  /** An unconnected link that suits the address. */
  static Link to(SocketAddress address) throws IOException {
    return address instanceof UnixDomainSocketAddress
        ? new Unix(SocketChannel.open(StandardProtocolFamily.UNIX))
        : new Tcp(new Socket(Proxy.NO_PROXY));
  }

  static PgleapException notPostgres() {
    return new PgleapException(
        "the answer is not that of a PostgreSQL server", "check the host and the port");
  }

  void connect(SocketAddress address, Settings settings) throws IOException;

  InputStream input() throws IOException;

  OutputStream output() throws IOException;

  Optional<SSLSession> tlsSession();

  /**
   * Closes the link after a time, which ends whatever step is waiting on it.
   *
   * @param seconds no limit unless positive
   * @return to be completed to call that off; true if the time ran out
   */
  default CompletableFuture<Boolean> closeAfter(int seconds) {
    CompletableFuture<Boolean> expired = new CompletableFuture<>();
    if (seconds > 0) {
      var unused =
          expired
              .completeOnTimeout(true, seconds, TimeUnit.SECONDS)
              .thenAccept(
                  late -> {
                    if (late) {
                      abandon();
                    }
                  });
    }
    return expired;
  }

  default void abandon() {
    try {
      close();
    } catch (IOException ignored) {
      // Nothing more was to be sent.
    }
  }

  /** A TCP connection, with or without TLS. */
  record Tcp(Socket socket) implements Link {
    @Override
    public void connect(SocketAddress address, Settings settings) throws IOException {
      socket.setTcpNoDelay(true);
      if (settings.number(Parameter.KEEPALIVES, 1) != 0) {
        socket.setKeepAlive(true);
        tune(ExtendedSocketOptions.TCP_KEEPIDLE, Parameter.KEEPALIVES_IDLE, settings);
        tune(ExtendedSocketOptions.TCP_KEEPINTERVAL, Parameter.KEEPALIVES_INTERVAL, settings);
        tune(ExtendedSocketOptions.TCP_KEEPCOUNT, Parameter.KEEPALIVES_COUNT, settings);
      }
      socket.connect(address);
    }

    private void tune(SocketOption<Integer> option, Parameter parameter, Settings settings)
        throws IOException {
      int value = settings.number(parameter, 0);
      if (value > 0) {
        requireSupport(socket.supportedOptions().contains(option), parameter);
        socket.setOption(option, value);
      }
    }

    @Override
    public InputStream input() throws IOException {
      return socket.getInputStream();
    }

    @Override
    public OutputStream output() throws IOException {
      return socket.getOutputStream();
    }

    @Override
    public Optional<SSLSession> tlsSession() {
      return socket instanceof SSLSocket tls ? Optional.of(tls.getSession()) : Optional.empty();
    }

    @Override
    public void close() throws IOException {
      socket.close();
    }
  }

  /** A Unix socket. The streams of {@code Channels} share a lock, so a read would block a write. */
  record Unix(SocketChannel channel) implements Link {
    @Override
    public void connect(SocketAddress address, Settings settings) throws IOException {
      channel.connect(address);
      Optional<String> required = settings.find(Parameter.REQUIREPEER);
      if (required.isPresent()) {
        requireSupport(
            channel.supportedOptions().contains(ExtendedSocketOptions.SO_PEERCRED),
            Parameter.REQUIREPEER);
        String peer = channel.getOption(ExtendedSocketOptions.SO_PEERCRED).user().getName();
        if (!peer.equals(required.get())) {
          throw new PgleapException(
              "requirepeer is \"" + required.get() + "\", but the server runs as \"" + peer + "\"",
              "check that this is the server you mean");
        }
      }
    }

    @Override
    public InputStream input() {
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

    @Override
    public OutputStream output() {
      return new OutputStream() {
        @Override
        public void write(int value) throws IOException {
          write(new byte[] {(byte) value}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
          // The JDK copies each write into a native buffer of the same size, and keeps it.
          int limit = 256 * 1024;
          for (int sent = 0; sent < length; ) {
            sent +=
                channel.write(
                    ByteBuffer.wrap(bytes, offset + sent, Math.min(limit, length - sent)));
          }
        }
      };
    }

    @Override
    public Optional<SSLSession> tlsSession() {
      return Optional.empty();
    }

    @Override
    public void close() throws IOException {
      channel.close();
    }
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
