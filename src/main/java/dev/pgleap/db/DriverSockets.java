package dev.pgleap.db;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.Properties;
import javax.net.SocketFactory;

/** Hands our sockets to pgjdbc, which creates this class by name; hence it is public. */
public final class DriverSockets extends SocketFactory {
  /** Gives the socket to log in on, and then one for each cancel request. */
  interface Source {
    Socket next() throws IOException;
  }

  private final Source source;

  public DriverSockets(Properties properties) {
    source = (Source) requireNonNull(properties.get(Source.class));
  }

  static void install(Properties properties, Source source) {
    properties.setProperty("socketFactory", DriverSockets.class.getName());
    properties.put(Source.class, source);
  }

  @Override
  public Socket createSocket() throws IOException {
    return source.next();
  }

  @Override
  public Socket createSocket(String host, int port) throws IOException {
    return createSocket();
  }

  @Override
  public Socket createSocket(String host, int port, InetAddress from, int fromPort)
      throws IOException {
    return createSocket();
  }

  @Override
  public Socket createSocket(InetAddress host, int port) throws IOException {
    return createSocket();
  }

  @Override
  public Socket createSocket(InetAddress host, int port, InetAddress from, int fromPort)
      throws IOException {
    return createSocket();
  }
}
