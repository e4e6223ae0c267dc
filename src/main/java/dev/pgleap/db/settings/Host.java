package dev.pgleap.db.settings;

import dev.pgleap.api.PgleapException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * One of the servers to try.
 *
 * @param name a host name, address or socket directory; what a certificate must match
 * @param address the {@code hostaddr} that spares looking the name up, or empty
 */
public record Host(String name, String address, int port) {
  private static final int DEFAULT_PORT = 5432;

  /** libpq's is chosen when it is built: the first by Linux distributions, the second by others. */
  private static final List<String> SOCKET_DIRECTORIES = List.of("/var/run/postgresql", "/tmp");

  public static List<Host> listedIn(ConnectionSettings settings) throws PgleapException {
    List<String> names = settings.list(Parameter.HOST);
    List<String> addresses = settings.list(Parameter.HOSTADDR);
    List<String> ports = settings.list(Parameter.PORT);
    int count = Math.max(1, Math.max(names.size(), addresses.size()));
    if (!names.isEmpty() && !addresses.isEmpty() && names.size() != addresses.size()) {
      throw new PgleapException(
          "could not match " + names.size() + " hosts to " + addresses.size() + " hostaddr values",
          "give one address for each host");
    }
    if (ports.size() > 1 && ports.size() != count) {
      throw new PgleapException(
          "could not match " + ports.size() + " port numbers to " + count + " hosts",
          "give one port, or one for each host");
    }
    List<Host> hosts = new ArrayList<>();
    for (int at = 0; at < count; at++) {
      int port = port(item(ports, ports.size() == 1 ? 0 : at));
      String address = item(addresses, at);
      String name = item(names, at).isEmpty() ? address : item(names, at);
      if (name.startsWith("@")) {
        throw new PgleapException(
            "host \"" + name + "\" is an abstract socket, which is not supported",
            "name a socket directory or a TCP host");
      }
      hosts.add(new Host(name.isEmpty() ? defaultName(port) : name, address, port));
    }
    return hosts;
  }

  public boolean isSocket() {
    return address.isEmpty() && (name.startsWith("/") || name.matches("[A-Za-z]:[\\\\/].*"));
  }

  /** In a password file, {@code localhost} also stands for the default socket. */
  List<String> passwordFileNames() {
    return SOCKET_DIRECTORIES.contains(name) ? List.of("localhost", name) : List.of(name);
  }

  public List<SocketAddress> resolve() throws UnknownHostException {
    if (isSocket()) {
      return List.of(UnixDomainSocketAddress.of(socketFile(name, port)));
    }
    return Arrays.stream(InetAddress.getAllByName(address.isEmpty() ? name : address))
        .<SocketAddress>map(found -> new InetSocketAddress(found, port))
        .toList();
  }

  /** Describes one of this host's addresses as libpq does. */
  public String describe(SocketAddress resolved) {
    if (resolved instanceof InetSocketAddress internet) {
      String numeric = internet.getAddress().getHostAddress();
      String also = numeric.equals(name) ? "" : " (" + numeric + ")";
      return "at \"" + name + "\"" + also + ", port " + port;
    }
    return "on socket \"" + resolved + "\"";
  }

  private static String defaultName(int port) {
    if (ConnectionSettings.WINDOWS) {
      return "localhost";
    }
    return SOCKET_DIRECTORIES.stream()
        .filter(directory -> Files.exists(socketFile(directory, port)))
        .findFirst()
        .orElse(SOCKET_DIRECTORIES.get(0));
  }

  private static Path socketFile(String directory, int port) {
    return Path.of(directory, ".s.PGSQL." + port);
  }

  private static int port(String text) throws PgleapException {
    if (text.isEmpty()) {
      return DEFAULT_PORT;
    }
    int port = text.matches("\\d{1,5}") ? Integer.parseInt(text) : 0;
    if (port < 1 || port > 65535) {
      throw new PgleapException(
          "invalid port number: \"" + text + "\"", "use a number from 1 to 65535");
    }
    return port;
  }

  private static String item(List<String> items, int at) {
    return at < items.size() ? items.get(at) : "";
  }
}
