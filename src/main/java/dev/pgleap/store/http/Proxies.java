package dev.pgleap.store.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.pgleap.api.PgleapException;
import java.io.IOException;
import java.net.Authenticator;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.net.PasswordAuthentication;
import java.net.Proxy;
import java.net.URL;
import java.net.URLDecoder;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Chooses a proxy as curl does: by {@code https_proxy}, {@code no_proxy} and their kin. */
final class Proxies {
  static final Proxies OF_PROCESS = new Proxies(System.getenv());

  private static final Pattern ADDRESS =
      Pattern.compile(
          "(?i)(?:(http|socks5h?)://)?(?:([^:]*)(?::(.*))?@)?(\\[[^]]+]|[\\w.-]+)(?::(\\d{1,5}))?/?");
  private static final Pattern IPV4 = Pattern.compile("\\d{1,3}(\\.\\d{1,3}){3}");

  private final Map<String, String> environment;

  /** The JDK reuses a connection only for requests with the same authenticator. */
  private final Map<String, Authenticator> logins = new ConcurrentHashMap<>();

  Proxies(Map<String, String> environment) {
    this.environment = environment;
  }

  HttpURLConnection open(URL url) throws IOException {
    String variable = variableFor(url);
    if (variable == null) {
      return (HttpURLConnection) url.openConnection();
    }
    Matcher address = ADDRESS.matcher(valueOf(variable));
    boolean valid = address.matches();
    int port = valid && address.group(5) != null ? Integer.parseInt(address.group(5)) : 1080;
    if (!valid || port > 65535) {
      throw new PgleapException(
          "the variable " + variable + " does not name an http or socks5 proxy",
          "write it as http://HOST:PORT or http://USER:PASSWORD@HOST:PORT");
    }
    boolean socks = address.group(1) != null && !address.group(1).equalsIgnoreCase("http");
    Authenticator login =
        address.group(2) == null ? null : logins.computeIfAbsent(variable, key -> login(address));
    Proxy proxy =
        new Proxy(
            socks ? Proxy.Type.SOCKS : Proxy.Type.HTTP,
            InetSocketAddress.createUnresolved(address.group(4), port));
    HttpURLConnection request = (HttpURLConnection) url.openConnection(proxy);
    if (login != null) {
      request.setAuthenticator(login);
    }
    return request;
  }

  /** The variable that names the URL's proxy; null if there is none, or the JVM has its own. */
  @Nullable String variableFor(URL url) {
    String scheme = url.getProtocol();
    if (System.getProperty(scheme + ".proxyHost") != null) {
      return null;
    }
    // Under CGI a request's Proxy header arrives as HTTP_PROXY, so curl ignores that spelling.
    return Stream.of(
            scheme + "_proxy",
            scheme.equals("https") ? "HTTPS_PROXY" : "",
            "all_proxy",
            "ALL_PROXY")
        .filter(name -> !valueOf(name).isEmpty())
        .findFirst()
        .filter(name -> !isExempt(url))
        .orElse(null);
  }

  private boolean isExempt(URL url) {
    String list = valueOf("no_proxy").isEmpty() ? valueOf("NO_PROXY") : valueOf("no_proxy");
    String host = bare(url.getHost());
    int port = url.getPort() < 0 ? url.getDefaultPort() : url.getPort();
    return Pattern.compile("[,\\s]+")
        .splitAsStream(list)
        .map(item -> bare(item.replaceFirst("(?<!:):" + port + "$", "")))
        .anyMatch(
            item ->
                item.equals("*")
                    || item.equals(host)
                    || (IPV4.matcher(host).matches()
                        ? isInNetwork(host, item)
                        : !item.isEmpty() && host.endsWith('.' + item)));
  }

  private static String bare(String host) {
    return host.toLowerCase(Locale.ROOT).replaceAll("^\\*?\\.|\\.$|[\\[\\]]", "");
  }

  private static boolean isInNetwork(String address, String network) {
    String[] parts = network.split("/", -1);
    if (parts.length != 2
        || !IPV4.matcher(parts[0]).matches()
        || !parts[1].matches("[12]?\\d|3[012]")) {
      return false;
    }
    return (number(address) ^ number(parts[0])) >> (32 - Integer.parseInt(parts[1])) == 0;
  }

  private static long number(String address) {
    return Arrays.stream(address.split("\\."))
        .mapToLong(Long::parseLong)
        .reduce(0, (a, b) -> a << 8 | b);
  }

  private String valueOf(String variable) {
    return environment.getOrDefault(variable, "").strip();
  }

  private static Authenticator login(Matcher address) {
    // By default the JDK sends no Basic password for a tunnel, and it has no other switch.
    System.getProperties().putIfAbsent("jdk.http.auth.tunneling.disabledSchemes", "");
    PasswordAuthentication password =
        new PasswordAuthentication(
            decoded(address.group(2)),
            decoded(Objects.toString(address.group(3), "")).toCharArray());
    return new Authenticator() {
      @Override
      protected @Nullable PasswordAuthentication getPasswordAuthentication() {
        return getRequestorType() == RequestorType.PROXY ? password : null;
      }
    };
  }

  private static String decoded(String text) {
    return URLDecoder.decode(
        text.replace("+", "%2B").replaceAll("%(?!\\p{XDigit}{2})", "%25"), UTF_8);
  }
}
