package dev.pgleap.store.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.pgleap.io.Failures;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.HttpURLConnection;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLException;

/**
 * Tells transient failures from permanent ones, and words them. Error pages and the JDK's
 * exceptions may repeat the signed URL, so neither is quoted whole or kept as a cause.
 */
final class HttpFailures {
  private static final int MAX_ERROR_PAGE = 4096;
  private static final int NEW_SIGNATURES = 3;
  private static final Pattern ERROR_CODE = Pattern.compile("<Code>([A-Za-z]{1,60})</Code>");

  /** How S3 and Google, and then Azure, put it. */
  private static final Pattern EXPIRED = Pattern.compile("(?i)expired|specified time frame");

  private HttpFailures() {}

  /** The server cannot answer just now. */
  static final class Busy extends IOException {
    private static final long serialVersionUID = 1;

    private final Duration retryAfter;

    Busy(String message, Duration retryAfter) {
      super(message);
      this.retryAfter = retryAfter;
    }

    Duration retryAfter() {
      return retryAfter;
    }
  }

  /** Whether a status is a refusal that asking the same URL again would not change. */
  static boolean isFinal(int status) {
    return status >= 400 && !isTransient(status);
  }

  private static boolean isTransient(int status) {
    return status == 408 || status == 429 || status >= 500;
  }

  /** Returns {@link Busy}, or a final error; {@code failures} counts those just before this one. */
  static IOException ofStatus(
      HttpObject object, long position, HttpURLConnection response, int failures)
      throws IOException {
    int status = response.getResponseCode();
    String page = errorPage(response);
    Matcher found = ERROR_CODE.matcher(page);
    String code = found.find() ? found.group(1) : "";
    String answer = "the server answered " + status + (code.isEmpty() ? "" : " (" + code + ")");
    if (isTransient(status)) {
      return new Busy(answer, retryAfter(response));
    }
    if (status == HttpURLConnection.HTTP_PROXY_AUTH) {
      return object.failure(position, "the proxy answered " + status, proxyHint(object));
    }
    Signer signer = object.signer();
    if (signer != null) {
      return signer.adaptTo(status, code, response::getHeaderField) && failures < NEW_SIGNATURES
          ? new Busy(answer, Duration.ZERO)
          : new Refused(object.failure(position, answer, signer.hint(status, code)), status, code);
    }
    String query = Objects.requireNonNullElse(object.url().getRawQuery(), "");
    boolean denied = status == 400 || status == 401 || status == 403;
    if (denied && (EXPIRED.matcher(page).find() || hasExpired(query))) {
      return object.failure(
          position,
          "the URL's signature has expired: " + answer,
          "sign a new URL that lasts for the whole restore");
    }
    String hint =
        denied
            ? "check that the URL is signed for GET, and quote it: a shell cuts it at the first &"
            : "check the URL's bucket and path";
    return object.failure(position, answer, hint);
  }

  static String cause(IOException failure) {
    // Newer JDKs report a short body themselves.
    if (failure instanceof EOFException || "Premature EOF".equals(failure.getMessage())) {
      return "the connection was dropped";
    }
    if (failure instanceof SocketTimeoutException) {
      boolean connecting = String.valueOf(failure.getMessage()).matches("(?i)connect.*");
      return connecting ? "timed out while connecting" : "timed out waiting for data";
    }
    if (failure instanceof UnknownHostException) {
      return "unknown host";
    }
    return Failures.reason(failure).replaceAll("\\?\\S+", "");
  }

  /** At first contact a wrong address is likelier than a transient fault, so it is not retried. */
  static Optional<String> hintIfPermanent(
      HttpObject object, IOException failure, boolean firstContact) {
    // The JDK has no other sign of a refused tunnel.
    if (Failures.reason(failure).matches("(?is)Unable to tunnel.*HTTP/\\S+ 40[0-7].*")) {
      return Optional.of(proxyHint(object));
    }
    if (failure instanceof SSLException && failure.getCause() instanceof CertificateException) {
      return Optional.of(
          "check the host name; to trust a private authority, add"
              + " -Djavax.net.ssl.trustStore=FILE to JAVA_OPTS");
    }
    boolean unreachable =
        failure instanceof UnknownHostException || failure instanceof ConnectException;
    boolean notTls =
        failure instanceof SSLException
            && Failures.reason(failure).contains("unrecognized SSL message");
    if (!firstContact || !(unreachable || notTls)) {
      return Optional.empty();
    }
    return Optional.of(
        unreachable && object.proxyVariable() != null
            ? proxyHint(object)
            : "check the host, the port, and http:// against https://"
                + (object.signer() == null ? "" : " in AWS_ENDPOINT_URL"));
  }

  private static String proxyHint(HttpObject object) {
    return "check the proxy and its password in %s, or put the host in no_proxy"
        .formatted(Objects.toString(object.proxyVariable(), "the JVM's settings"));
  }

  /** The header holds seconds, or a date by the server's clock, which may differ from ours. */
  private static Duration retryAfter(HttpURLConnection response) {
    int seconds = response.getHeaderFieldInt("Retry-After", -1);
    if (seconds >= 0) {
      return Duration.ofSeconds(seconds);
    }
    long now = response.getHeaderFieldDate("Date", System.currentTimeMillis());
    return Duration.ofMillis(Math.max(0, response.getHeaderFieldDate("Retry-After", now) - now));
  }

  private static String errorPage(HttpURLConnection response) {
    try {
      InputStream page = response.getErrorStream();
      return page == null ? "" : new String(page.readNBytes(MAX_ERROR_PAGE), UTF_8);
    } catch (IOException e) {
      return "";
    }
  }

  /** Some servers give no reason, but the URL says until when it is good. */
  private static boolean hasExpired(String query) {
    Optional<String> signed = parameter(query, "X-(?:Amz|Goog)-Date", "\\d{8}T\\d{6}Z");
    Optional<String> seconds = parameter(query, "(?:X-Amz-|X-Goog-)?Expires", "\\d{1,12}");
    try {
      DateTimeFormatter format = DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmssX");
      Instant from =
          signed.map(text -> ZonedDateTime.parse(text, format).toInstant()).orElse(Instant.EPOCH);
      boolean absolute = parameter(query, "Expires", "\\d+").isPresent();
      return seconds.isPresent()
          && (signed.isPresent() || absolute)
          && from.plusSeconds(Long.parseLong(seconds.get())).isBefore(Instant.now());
    } catch (DateTimeParseException e) {
      return false;
    }
  }

  private static Optional<String> parameter(String query, String name, String value) {
    Matcher found = Pattern.compile("(?:^|&)" + name + "=(" + value + ")(?:&|$)").matcher(query);
    return found.find() ? Optional.of(found.group(1)) : Optional.empty();
  }
}
