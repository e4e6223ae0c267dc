package dev.pgleap.db;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.api.PgleapException;
import dev.pgleap.db.settings.Host;
import dev.pgleap.db.settings.Parameter;
import dev.pgleap.db.settings.Settings;
import dev.pgleap.db.transport.Causes;
import dev.pgleap.db.transport.Link;
import dev.pgleap.db.transport.LinkSocket;
import dev.pgleap.db.transport.Tls;
import dev.pgleap.db.transport.TlsMode;
import dev.pgleap.sql.Encoding;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketTimeoutException;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.postgresql.core.ConnectionFactory;
import org.postgresql.core.QueryExecutor;
import org.postgresql.util.HostSpec;

/** Logs in at one address. We open the link, and pgjdbc authenticates over it. */
final class Login {
  private static final int CANCEL_SECONDS = 10;

  private final Settings settings;
  private final Host host;
  private final SocketAddress address;
  private final MessageListener messages;

  /** Whether the last attempt got as far as speaking TLS. */
  private boolean triedTls;

  Login(Settings settings, Host host, SocketAddress address, MessageListener messages) {
    this.settings = settings;
    this.host = host;
    this.address = address;
    this.messages = messages;
  }

  /** The bytes that libpq would send for what a person typed. */
  static String raw(String text) {
    return new String(text.getBytes(UTF_8), Encoding.RAW);
  }

  /**
   * Opens a connection, trying with and without TLS as {@code sslmode} says.
   *
   * @param database raw
   * @param password empty if there is none
   */
  QueryExecutor open(String database, String password) throws IOException {
    Map<String, String> parameters = new LinkedHashMap<>();
    parameters.put("user", raw(settings.user()));
    parameters.put("database", database);
    settings.serverSettings().forEach((name, value) -> parameters.put(name, raw(value)));

    TlsMode mode = host.isSocket() ? TlsMode.DISABLE : TlsMode.of(settings);
    try {
      return attempt(mode == TlsMode.ALLOW ? TlsMode.DISABLE : mode, parameters, password);
    } catch (Startup.PasswordNeeded e) {
      throw e;
    } catch (IOException first) {
      boolean denied = first instanceof Startup.Refused no && no.sqlState().startsWith("28");
      boolean otherWay =
          mode == TlsMode.ALLOW
              ? denied
              : mode == TlsMode.PREFER && triedTls && (denied || first instanceof Tls.Failure);
      if (!otherWay) {
        throw first;
      }
      try {
        return attempt(
            mode == TlsMode.ALLOW ? TlsMode.PREFER : TlsMode.DISABLE, parameters, password);
      } catch (Startup.Refused second) {
        // That pg_hba.conf wants the first way says less than what went wrong there.
        throw String.valueOf(second.getMessage()).contains("pg_hba.conf") ? first : second;
      }
    }
  }

  private QueryExecutor attempt(TlsMode mode, Map<String, String> parameters, String password)
      throws IOException {
    int seconds = settings.number(Parameter.CONNECT_TIMEOUT, 0);
    Link plain = Link.to(address);
    CompletableFuture<Boolean> expired = plain.closeAfter(seconds);
    try {
      plain.connect(address, settings);
      Link link = plain;
      if (mode != TlsMode.DISABLE && plain instanceof Link.Tcp tcp) {
        triedTls = true;
        link = new Tls(settings, host, mode).negotiate(tcp);
        triedTls = link.tlsSession().isPresent();
      } else if (settings.is(Parameter.SSLCERTMODE, "require")) {
        throw Tls.certificateNotUsed();
      }
      QueryExecutor driver = authenticate(link, parameters, password);
      if (!expired.complete(false)) {
        throw new SocketTimeoutException();
      }
      return driver;
    } catch (IOException | RuntimeException e) {
      plain.abandon();
      expired.complete(false);
      if (expired.join()) {
        throw new SocketTimeoutException("timeout expired after " + seconds + " s");
      }
      throw e;
    }
  }

  private QueryExecutor authenticate(Link link, Map<String, String> parameters, String password)
      throws IOException {
    boolean encrypted = link.tlsSession().isPresent();
    if (!encrypted && settings.is(Parameter.CHANNEL_BINDING, "require")) {
      throw new PgleapException(
          "channel_binding is \"require\", but the connection does not use TLS",
          "connect over TCP with sslmode=require or stronger");
    }
    Properties properties = new Properties();
    properties.setProperty("user", settings.user());
    properties.setProperty("password", password);
    properties.setProperty("PGDBNAME", settings.database());
    properties.setProperty("sslmode", "disable");
    properties.setProperty("gssEncMode", "disable");
    properties.setProperty(
        "channelBinding", encrypted ? settings.choice(Parameter.CHANNEL_BINDING) : "disable");
    settings.find(Parameter.REQUIRE_AUTH).ifPresent(list -> properties.put("requireAuth", list));
    // Keeps pgjdbc from setting application_name afterwards.
    properties.setProperty("assumeMinServerVersion", "9.4");

    Startup startup =
        new Startup(
            link,
            !password.isEmpty(),
            notice -> messages.report(Message.verbose(notice.text("").strip())));
    AtomicReference<Socket> first = new AtomicReference<>(startup.begin(parameters));
    DriverSockets.install(
        properties,
        () -> {
          Socket socket = first.getAndSet(null);
          return socket != null ? socket : cancelSocket();
        });
    try {
      HostSpec[] hosts = {new HostSpec(host.name(), host.port())};
      return ConnectionFactory.openConnection(hosts, properties);
    } catch (SQLException e) {
      if (e.getCause() instanceof IOException cause) {
        throw link.tlsSession().isPresent() ? Tls.explain(cause) : cause;
      }
      throw new PgleapException(
          Causes.of(e), "check require_auth, channel_binding and the server's pg_hba.conf", e);
    }
  }

  /** A cancel request goes to the same address, without TLS, as pg_restore's does. */
  private Socket cancelSocket() throws IOException {
    Link link = Link.to(address);
    var unused = link.closeAfter(CANCEL_SECONDS);
    link.connect(address, settings);
    return new LinkSocket(link, link.input(), link.output());
  }
}
