package dev.pgleap.db;

import static dev.pgleap.db.LoginRefused.NOT_AUTHORIZED;
import static dev.pgleap.db.LoginRefused.WRONG_PASSWORD;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.pgleap.api.PgleapException;
import dev.pgleap.db.settings.ConnectionSettings;
import dev.pgleap.db.settings.Parameter;
import dev.pgleap.db.settings.Password;
import dev.pgleap.db.transport.Tls;
import dev.pgleap.db.transport.TlsMode;
import dev.pgleap.db.transport.Transport;
import dev.pgleap.sql.Encoding;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.nio.BufferUnderflowException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Logs in at one address, with and without TLS as {@code sslmode} says. */
final class Login {
  private final Endpoint endpoint;
  private final ConnectionSettings settings;
  private final Password password;
  private final Map<String, String> parameters = new LinkedHashMap<>();

  /** Whether the last attempt got as far as speaking TLS. */
  private boolean triedTls;

  Login(Endpoint endpoint, String rawDatabase, Password password) {
    this.endpoint = endpoint;
    this.settings = endpoint.settings();
    this.password = password;
    parameters.put("user", raw(settings.user()));
    parameters.put("database", rawDatabase);
    settings.serverSettings().forEach((name, value) -> parameters.put(name, raw(value)));
  }

  /** The bytes that libpq would send for what a person typed. */
  static String raw(String text) {
    return new String(text.getBytes(UTF_8), Encoding.RAW);
  }

  OwnConnection open() throws IOException {
    TlsMode mode = endpoint.host().isSocket() ? TlsMode.DISABLE : TlsMode.of(settings);
    boolean plainFirst = mode == TlsMode.ALLOW;
    try {
      return attempt(plainFirst ? TlsMode.DISABLE : mode);
    } catch (PgleapException first) {
      boolean hasOtherWay = plainFirst || (mode == TlsMode.PREFER && triedTls);
      if (!hasOtherWay
          || !(LoginRefused.is(first, NOT_AUTHORIZED, WRONG_PASSWORD)
              || first instanceof Tls.Failure)) {
        throw first;
      }
      try {
        return attempt(plainFirst ? TlsMode.PREFER : TlsMode.DISABLE);
      } catch (LoginRefused second) {
        if (!LoginRefused.is(second, NOT_AUTHORIZED)) {
          throw second;
        }
        // pg_hba.conf may just forbid the second way, so the first failure can be the real one.
        String again = plainFirst ? "\nwith TLS: " : "\nwithout TLS: ";
        throw new PgleapException(
            first.getMessage() + again + second.getMessage(), first.hint().orElse(null), first);
      }
    }
  }

  private OwnConnection attempt(TlsMode mode) throws IOException {
    triedTls = false;
    int seconds = settings.number(Parameter.CONNECT_TIMEOUT, 0);
    CompletableFuture<Boolean> abandon = new CompletableFuture<>();
    if (seconds > 0) {
      var unused = abandon.completeOnTimeout(true, seconds, TimeUnit.SECONDS);
    }
    try {
      Transport transport = secure(Transport.connect(endpoint.address(), settings, abandon), mode);
      OwnConnection connection = new OwnConnection(endpoint, transport);
      connection.start(
          parameters, new Authentication(settings, password, transport.serverCertificate()));
      if (!abandon.cancel(false)) {
        throw new SocketTimeoutException();
      }
      return connection;
    } catch (IOException | RuntimeException e) {
      if (!abandon.complete(true)) {
        throw new SocketTimeoutException("timeout expired after " + seconds + " s");
      }
      if (triedTls && e instanceof IOException failure) {
        throw Tls.explain(failure);
      }
      if (e instanceof BufferUnderflowException || e instanceof NumberFormatException) {
        throw Transport.notPostgres();
      }
      throw e;
    }
  }

  private Transport secure(Transport plain, TlsMode mode) throws IOException {
    Transport transport = plain;
    triedTls = mode != TlsMode.DISABLE;
    if (triedTls) {
      transport = new Tls(settings, endpoint.host(), mode).negotiate(plain);
      triedTls = transport.serverCertificate() != null;
    } else if (settings.is(Parameter.SSLCERTMODE, "require")) {
      throw Tls.certificateNotUsed();
    }
    if (!triedTls && settings.is(Parameter.CHANNEL_BINDING, "require")) {
      throw new PgleapException(
          "channel_binding is \"require\", but the connection does not use TLS",
          "connect over TCP with sslmode=require or stronger");
    }
    return transport;
  }
}
