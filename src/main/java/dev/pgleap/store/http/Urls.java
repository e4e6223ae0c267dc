package dev.pgleap.store.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.pgleap.api.PgleapException;
import java.net.MalformedURLException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLDecoder;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Optional;
import java.util.regex.Pattern;

/** Reads URLs, and keeps their secrets (the query and the password) out of messages. */
final class Urls {
  private static final Pattern NEEDS_ESCAPE =
      Pattern.compile("[^\\w.~:/?#\\[\\]@!$&'()*+,;=%-]|%(?!\\p{XDigit}{2})");

  private static final Pattern HOST_AND_PORT = Pattern.compile("(\\[[^]]+]|[^:]+)(:\\d{0,5})?");

  private Urls() {}

  /** Escapes what a browser would, and leaves all else alone, since a signature covers it. */
  static URI parse(String text) throws PgleapException {
    HexFormat percent = HexFormat.of().withPrefix("%").withUpperCase();
    try {
      return new URI(
          NEEDS_ESCAPE
              .matcher(text.strip())
              .replaceAll(found -> percent.formatHex(found.group().getBytes(UTF_8))));
    } catch (URISyntaxException e) {
      throw invalid(e.getReason());
    }
  }

  /** The URL to request, which has no user or password. */
  static URL toRequest(URI url) throws PgleapException {
    if (!isScheme(url, "http") && !isScheme(url, "https")) {
      throw new PgleapException(
          "cannot read a URL that is not http or https",
          "make a presigned https URL for the object, or download it");
    }
    // A password with a bare slash or question mark ends up here, as a port.
    if (!HOST_AND_PORT.matcher(hostAndPort(url)).matches()) {
      throw invalid("no host name, or a bad port");
    }
    try {
      String query = url.getRawQuery() == null ? "" : "?" + url.getRawQuery();
      URL request = new URI(display(url) + query).toURL();
      if (request.getPort() > 65535) {
        throw invalid("a bad port");
      }
      return request;
    } catch (URISyntaxException | MalformedURLException e) {
      throw invalid("a bad host name");
    }
  }

  static String display(URI url) {
    return origin(url) + url.getRawPath();
  }

  static String origin(URI url) {
    return url.getScheme() + "://" + hostAndPort(url);
  }

  static boolean isScheme(URI url, String scheme) {
    return scheme.equalsIgnoreCase(url.getScheme());
  }

  /** The Authorization header for a URL that has {@code user:password@}. */
  static Optional<String> authorization(URI url) {
    String authority = url.getRawAuthority();
    int end = authority.lastIndexOf('@');
    if (end < 0) {
      return Optional.empty();
    }
    String user = URLDecoder.decode(authority.substring(0, end).replace("+", "%2B"), UTF_8);
    String credentials = user.contains(":") ? user : user + ":";
    return Optional.of("Basic " + Base64.getEncoder().encodeToString(credentials.getBytes(UTF_8)));
  }

  /** {@link URI#getHost} is null for names with an underscore, which containers often have. */
  private static String hostAndPort(URI url) {
    String authority = url.getRawAuthority() == null ? "" : url.getRawAuthority();
    return authority.substring(authority.lastIndexOf('@') + 1);
  }

  private static PgleapException invalid(String reason) {
    return new PgleapException(
        "invalid URL: " + reason,
        "paste the whole URL between single quotes, and percent-encode any password in it");
  }
}
