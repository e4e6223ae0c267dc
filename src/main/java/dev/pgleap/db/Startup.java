package dev.pgleap.db;

import dev.pgleap.api.PgleapException;
import dev.pgleap.db.transport.Link;
import dev.pgleap.db.transport.LinkSocket;
import dev.pgleap.sql.Encoding;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Stands between pgjdbc and the server while they log in, and then lets bytes through.
 *
 * <p>pgjdbc's start-up packet imposes the JVM's time zone, ISO dates and UTF-8, which would change
 * what materialized views are filled with. So libpq's packet goes out in its place, and pgjdbc is
 * not shown the server's reports of those settings, at which it would hang up.
 */
final class Startup {
  private static final int PROTOCOL_3_0 = 3 << 16;
  private static final int MAX_MESSAGE = 30_000;
  private static final Set<String> HIDDEN = Set.of("client_encoding", "DateStyle", "TimeZone");

  /** Authentication requests: clear text, MD5 and SASL; GSSAPI and SSPI. */
  private static final Set<Integer> PASSWORD_REQUESTS = Set.of(3, 5, 10);

  private static final Set<Integer> KERBEROS_REQUESTS = Set.of(7, 9);

  /** The server wants a password, and we have none. */
  static final class PasswordNeeded extends PgleapException {
    private static final long serialVersionUID = 1;

    PasswordNeeded() {
      super(
          "the server wants a password, and none was supplied",
          "put it in ~/.pgpass or PGPASSWORD");
    }
  }

  /** The server said no. */
  static final class Refused extends PgleapException {
    private static final long serialVersionUID = 1;

    private final String sqlState;

    Refused(ServerReport report) {
      this(report.text("").strip(), report.sqlState(), hint(report.sqlState()));
    }

    private Refused(String text, String sqlState, String hint) {
      super(text, hint);
      this.sqlState = sqlState;
    }

    Refused withHint(String hint) {
      return new Refused(String.valueOf(getMessage()), sqlState, hint);
    }

    String sqlState() {
      return sqlState;
    }

    private static String hint(String sqlState) {
      return switch (sqlState) {
        case "28000" -> "check the user name, and the server's pg_hba.conf";
        case "3D000" -> "create the database first, or use -C and connect to another one";
        case "53300" -> "use fewer jobs, or raise the limit on connections";
        default -> "see the server's log";
      };
    }
  }

  private final Link link;
  private final boolean hasPassword;
  private final Consumer<ServerReport> notices;

  Startup(Link link, boolean hasPassword, Consumer<ServerReport> notices) {
    this.link = link;
    this.hasPassword = hasPassword;
    this.notices = notices;
  }

  /** Sends the start-up packet, whose values are raw, and returns the socket for pgjdbc. */
  Socket begin(Map<String, String> parameters) throws IOException {
    StringBuilder text = new StringBuilder();
    parameters.forEach((name, value) -> text.append(name).append('\0').append(value).append('\0'));
    byte[] body = text.append('\0').toString().getBytes(Encoding.RAW);
    ByteBuffer packet = ByteBuffer.allocate(2 * Integer.BYTES + body.length);
    link.output().write(packet.putInt(packet.capacity()).putInt(PROTOCOL_3_0).put(body).array());
    return new LinkSocket(link, new FromServer(link.input()), new ToServer(link.output()));
  }

  /** Drops all before the first flush, which is pgjdbc's start-up packet. */
  private static final class ToServer extends OutputStream {
    private final OutputStream server;
    private boolean started;

    ToServer(OutputStream server) {
      this.server = server;
    }

    @Override
    public void write(int value) throws IOException {
      write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      if (started) {
        server.write(bytes, offset, length);
      }
    }

    @Override
    public void flush() {
      started = true;
    }
  }

  /** Looks at each message until the server is ready for queries. */
  private final class FromServer extends InputStream {
    private final DataInputStream server;
    private ByteArrayInputStream message = new ByteArrayInputStream(new byte[0]);
    private boolean ready;

    FromServer(InputStream server) {
      this.server = new DataInputStream(server);
    }

    @Override
    public int read() throws IOException {
      return source().read();
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
      return source().read(bytes, offset, length);
    }

    private InputStream source() throws IOException {
      while (!ready && message.available() == 0) {
        byte type = server.readByte();
        int length = server.readInt();
        if ("RESKNZv".indexOf(type) < 0 || length > MAX_MESSAGE) {
          throw Link.notPostgres();
        }
        byte[] body = new byte[Packet.bodyLength(length)];
        server.readFully(body);
        if (isForDriver(new Packet((char) type, body))) {
          ByteBuffer whole = ByteBuffer.allocate(1 + length).put(type).putInt(length).put(body);
          message = new ByteArrayInputStream(whole.array());
        }
        ready = type == 'Z';
      }
      return message.available() > 0 ? message : server;
    }
  }

  private boolean isForDriver(Packet packet) throws PgleapException {
    switch (packet.type()) {
      case 'E' -> throw new Refused(ServerReport.of(packet, Encoding.UTF8));
      case 'N' -> notices.accept(ServerReport.of(packet, Encoding.UTF8));
      case 'R' -> checkAuthentication(packet.body().getInt());
      case 'S' -> {
        // pgjdbc cannot decode other encodings, and needs none of the values that are not ASCII.
        return !HIDDEN.contains(packet.string()) && packet.string().chars().allMatch(c -> c < 128);
      }
      default -> {}
    }
    return packet.type() != 'N';
  }

  private void checkAuthentication(int request) throws PgleapException {
    if (PASSWORD_REQUESTS.contains(request) && !hasPassword) {
      throw new PasswordNeeded();
    }
    if (KERBEROS_REQUESTS.contains(request)) {
      throw new PgleapException(
          "the server wants GSSAPI or SSPI authentication, which is not supported",
          "log in with a password or a client certificate");
    }
  }
}
