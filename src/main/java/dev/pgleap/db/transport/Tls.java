package dev.pgleap.db.transport;

import static java.nio.charset.StandardCharsets.UTF_8;
import static javax.net.ssl.StandardConstants.SNI_HOST_NAME;

import dev.pgleap.api.PgleapException;
import dev.pgleap.db.settings.ConnectionSettings;
import dev.pgleap.db.settings.Host;
import dev.pgleap.db.settings.Parameter;
import java.io.EOFException;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.stream.Stream;
import javax.naming.InvalidNameException;
import javax.net.ssl.SNIServerName;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.jspecify.annotations.Nullable;

/** Starts TLS on a connection, with libpq's files and checks. */
public record Tls(ConnectionSettings settings, Host host, TlsMode mode) {
  private static final int SSL_REQUEST = 1234 << 16 | 5679;

  /** TLS could not be set up, so {@code sslmode=prefer} may go on without. */
  public static final class Failure extends PgleapException {
    private static final long serialVersionUID = 1;

    Failure(String problem, @Nullable String hint, @Nullable Throwable cause) {
      super(problem, hint, cause);
    }
  }

  /** Returns the transport unchanged if the server has no TLS and the mode allows that. */
  public Transport negotiate(Transport plain) throws IOException {
    boolean needsCertificate = settings.is(Parameter.SSLCERTMODE, "require");
    if (!settings.is(Parameter.SSLNEGOTIATION, "direct") && !serverAgrees(plain)) {
      if (mode.requiresTls() || needsCertificate) {
        throw new Failure(
            "the server does not support TLS, but TLS was required",
            "turn ssl on in the server, or lower sslmode",
            null);
      }
      return plain;
    }
    SSLSocket socket = configure(plain);
    X509Certificate certificate;
    try {
      socket.startHandshake();
      certificate = (X509Certificate) socket.getSession().getPeerCertificates()[0];
      if (mode == TlsMode.VERIFY_FULL) {
        HostNameCheck.require(host.name(), certificate);
      }
    } catch (IOException | GeneralSecurityException | InvalidNameException e) {
      throw e instanceof Failure known ? known : failure(e);
    }
    if (needsCertificate && socket.getSession().getLocalCertificates() == null) {
      throw certificateNotUsed();
    }
    return new Transport(
        plain.socket(), socket.getInputStream(), socket.getOutputStream(), certificate);
  }

  public static PgleapException certificateNotUsed() {
    return new PgleapException(
        "sslcertmode is \"require\", but no client certificate was asked for and sent",
        "check sslcert, sslmode and the server's ssl_ca_file");
  }

  /**
   * In TLS 1.3 the server refuses our certificate only after the handshake. If it has closed the
   * socket by the time that we write, its alert is lost to a reset.
   */
  public static IOException explain(IOException failure) {
    return failure instanceof SSLException || failure instanceof SocketException
        ? failure(failure)
        : failure;
  }

  private static Failure failure(Exception cause) {
    return new Failure(
        "TLS failed: " + Causes.of(cause),
        "check that sslrootcert holds the authority that signed the server's certificate, and"
            + " that the server trusts any client certificate",
        cause);
  }

  private static boolean serverAgrees(Transport plain) throws IOException {
    plain.output().write(ByteBuffer.allocate(8).putInt(8).putInt(SSL_REQUEST).array());
    // One byte and no more: nothing sent in the clear may count as part of the session.
    return switch (plain.input().read()) {
      case 'S' -> true;
      case 'N' -> false;
      case 'E' -> throw new IOException("the server sent an error in place of its answer on TLS");
      case -1 -> throw new EOFException();
      default -> throw Transport.notPostgres();
    };
  }

  private SSLSocket configure(Transport plain) throws IOException {
    SSLContext context;
    try {
      context = SSLContext.getInstance("TLS");
      context.init(
          ClientCertificate.keyManagers(settings), TrustedRoots.trust(settings, mode), null);
    } catch (GeneralSecurityException e) {
      throw failure(e);
    } catch (PgleapException e) {
      throw new Failure(String.valueOf(e.getMessage()), e.hint().orElse(null), e);
    }
    SSLSocket socket =
        (SSLSocket)
            context
                .getSocketFactory()
                .createSocket((Socket) plain.socket(), host.name(), host.port(), true);
    SSLParameters parameters = socket.getSSLParameters();
    parameters.setApplicationProtocols(new String[] {"postgresql"});
    parameters.setProtocols(protocols());
    // SNIHostName refuses an underscore, and by default a name with no dot is left out.
    SNIServerName name = new SNIServerName(SNI_HOST_NAME, host.name().getBytes(UTF_8)) {};
    boolean sendsName = settings.is(Parameter.SSLSNI, "1") && !HostNameCheck.isAddress(host.name());
    parameters.setServerNames(sendsName ? List.of(name) : List.of());
    socket.setSSLParameters(parameters);
    return socket;
  }

  private String[] protocols() {
    String min = settings.choice(Parameter.SSL_MIN_PROTOCOL_VERSION);
    String max = settings.choice(Parameter.SSL_MAX_PROTOCOL_VERSION);
    return Stream.of("TLSv1.3", "TLSv1.2")
        .filter(name -> name.compareToIgnoreCase(min) >= 0 && name.compareToIgnoreCase(max) <= 0)
        .toArray(String[]::new);
  }
}
