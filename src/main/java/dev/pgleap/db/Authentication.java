package dev.pgleap.db;

import static java.util.Objects.requireNonNull;

import dev.pgleap.api.PgleapException;
import dev.pgleap.db.settings.ConnectionSettings;
import dev.pgleap.db.settings.Parameter;
import dev.pgleap.db.settings.Password;
import dev.pgleap.sql.Encoding;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.cert.X509Certificate;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * Answers the authentication requests of one login. {@code require_auth} and {@code
 * channel_binding} are checked before anything made from the password is sent.
 */
final class Authentication {
  private static final int OK = 0;
  private static final int CLEAR_TEXT = 3;
  private static final int MD5 = 5;
  private static final int SASL = 10;
  private static final int SASL_CONTINUE = 11;
  private static final int SASL_FINAL = 12;

  /** The server wants a password, and we have none. */
  static final class PasswordNeeded extends PgleapException {
    private static final long serialVersionUID = 1;

    PasswordNeeded() {
      super(
          "the server wants a password, and none was supplied",
          "put it in ~/.pgpass or PGPASSWORD");
    }
  }

  private final ConnectionSettings settings;
  private final Password password;
  private final @Nullable X509Certificate serverCertificate;
  private @Nullable Scram scram;
  private int lastRequest = -1;

  Authentication(
      ConnectionSettings settings, Password password, @Nullable X509Certificate serverCertificate) {
    this.settings = settings;
    this.password = password;
    this.serverCertificate = serverCertificate;
  }

  boolean isComplete() {
    return lastRequest == OK;
  }

  void answer(BackendMessage message, ServerConnection server) throws IOException {
    int request = message.body().getInt();
    // Skipping the end of SCRAM would spare a server the proof that it knows the password.
    boolean midScram = lastRequest == SASL || lastRequest == SASL_CONTINUE;
    if (lastRequest < 0) {
      requireAllowed(request);
    } else if (request != (midScram ? lastRequest + 1 : OK)) {
      throw new PgleapException(
          "the server did not finish the authentication that it began",
          "check that this is the server you mean");
    }
    lastRequest = request;
    try {
      String reply = reply(request, message);
      if (reply != null) {
        Wire.write(server, 'p', ByteBuffer.wrap(reply.getBytes(Encoding.RAW)));
      }
    } catch (GeneralSecurityException e) {
      throw new PgleapException(
          "authentication failed: " + e.getMessage(),
          "check channel_binding, sslmode and the server's pg_hba.conf",
          e);
    }
  }

  LoginRefused refusal(ServerReport report) {
    return new LoginRefused(report, password);
  }

  private void requireAllowed(int request) throws PgleapException {
    String method =
        switch (request) {
          case OK -> "none";
          case CLEAR_TEXT -> "password";
          case MD5 -> "md5";
          case SASL -> "scram-sha-256";
          default ->
              throw new PgleapException(
                  "the server wants GSSAPI, SSPI or another method that is not supported",
                  "log in with a password or a client certificate");
        };
    String but = ", but the server's authentication method is \"" + method + "\"";
    String hint = "check that this is the server you mean, and its pg_hba.conf";
    if (!settings.allowsAuthentication(method)) {
      String required = settings.find(Parameter.REQUIRE_AUTH).orElseThrow();
      throw new PgleapException("require_auth is \"" + required + "\"" + but, hint);
    }
    if (settings.is(Parameter.CHANNEL_BINDING, "require") && request != SASL) {
      throw new PgleapException("channel_binding is \"require\"" + but, hint);
    }
  }

  /** Raw; null if the request needs no reply. */
  private @Nullable String reply(int request, BackendMessage message)
      throws IOException, GeneralSecurityException {
    if (request == SASL) {
      scram = new Scram(message, settings, serverCertificate);
    }
    if (request != OK && password.text().isEmpty()) {
      throw new PasswordNeeded();
    }
    return switch (request) {
      case CLEAR_TEXT -> Login.raw(password.text()) + '\0';
      case MD5 ->
          "md5" + md5(md5(Login.raw(password.text() + settings.user())) + message.rest()) + '\0';
      case SASL -> requireNonNull(scram).firstMessage();
      case SASL_CONTINUE -> requireNonNull(scram).finalMessage(message.rest(), password.text());
      case SASL_FINAL -> {
        requireNonNull(scram).checkServerProof(message.rest());
        yield null;
      }
      default -> null;
    };
  }

  private static String md5(String raw) throws GeneralSecurityException {
    MessageDigest md5 = MessageDigest.getInstance("MD5");
    return HexFormat.of().formatHex(md5.digest(raw.getBytes(Encoding.RAW)));
  }
}
