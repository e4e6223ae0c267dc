package dev.pgleap.db.settings;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.pgleap.api.PgleapException;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads {@code postgresql://user:password@host:port,host:port/database?keyword=value&...}, in which
 * every part is optional, and pgjdbc's URLs. {@link java.net.URI} takes neither several hosts nor
 * the unescaped characters that libpq allows, and its errors quote the password.
 */
final class ConnectionUri {
  /**
   * The scheme, then all that comes before the path or the query; the user and password end at its
   * last {@code @}. The loops are possessive, since backtracking would take stack per character.
   */
  private static final Pattern START =
      Pattern.compile(
          "(?:jdbc:)?postgres(?:ql)?://(?<authority>(?:(?!\\?\\w+=)[^/:])*+"
              + "(?::(?:(?!\\?(?:user|password|options)=)[^/])*+)?)");

  private static final Pattern AFTER_LOGIN =
      Pattern.compile(
          "(?<hosts>[^/?]*)(?:/(?<database>[^?]*))?(?:\\?(?<query>.*))?", Pattern.DOTALL);
  private static final Pattern HOST =
      Pattern.compile("(?:\\[(?<address>[^\\]]+)]|(?<name>[^:\\[]*))(?::(?<port>\\d*))?");

  private static final Map<String, Parameter> JDBC_NAMES =
      Map.of(
          "ApplicationName", Parameter.APPLICATION_NAME,
          "connectTimeout", Parameter.CONNECT_TIMEOUT,
          "loginTimeout", Parameter.CONNECT_TIMEOUT,
          "channelBinding", Parameter.CHANNEL_BINDING,
          "gssEncMode", Parameter.GSSENCMODE,
          "requireAuth", Parameter.REQUIRE_AUTH,
          "sslNegotiation", Parameter.SSLNEGOTIATION);

  /** These tune JDBC statements, which a restore does not use. */
  private static final Set<String> JDBC_WITHOUT_EFFECT =
      Set.of(
          "autosave",
          "binaryTransfer",
          "currentSchema",
          "defaultRowFetchSize",
          "loggerLevel",
          "preferQueryMode",
          "prepareThreshold",
          "reWriteBatchedInserts",
          "stringtype");

  private final boolean jdbc;
  private final Map<Parameter, String> values = new EnumMap<>(Parameter.class);

  private boolean mayHoldSecret;

  private ConnectionUri(boolean jdbc) {
    this.jdbc = jdbc;
  }

  static Map<Parameter, String> parse(String text) throws PgleapException {
    String whole = text.replaceFirst("^jdbc:postgresql:(?!//)/?", "jdbc:postgresql:///");
    Matcher start = START.matcher(whole);
    if (!start.lookingAt()) {
      throw new PgleapException(
          "invalid connection URI: unknown scheme", "start it with postgresql:// or postgres://");
    }
    String authority = start.group("authority");
    int at = authority.lastIndexOf('@');
    Matcher rest = AFTER_LOGIN.matcher(whole.substring(start.start("authority") + at + 1));
    rest.matches(); // Any text does.
    return new ConnectionUri(text.startsWith("jdbc:"))
        .read(authority.substring(0, Math.max(0, at)).split(":", 2), rest);
  }

  private Map<Parameter, String> read(String[] login, Matcher uri) throws PgleapException {
    // In user:12/34@host/db, the halves of a password would pass for a port and a database.
    boolean hasColon = login.length > 1 || group(uri, "hosts").contains(":");
    if (hasColon && group(uri, "database").contains("@")) {
      throw error("an @ follows a /, so a password may hold a slash");
    }
    if (jdbc) {
      values.put(Parameter.HOST, "localhost");
    }
    putPart(Parameter.USER, login[0]);
    putPart(Parameter.PASSWORD, login.length > 1 ? login[1] : "");
    readHosts(group(uri, "hosts"));
    putPart(Parameter.DBNAME, group(uri, "database"));
    mayHoldSecret = hasColon && group(uri, "query").contains("@");
    for (String pair : group(uri, "query").split("&", -1)) {
      if (!pair.isEmpty()) {
        readPair(pair);
      }
    }
    return values;
  }

  private void readHosts(String list) throws PgleapException {
    List<String> hosts = new ArrayList<>();
    List<String> ports = new ArrayList<>();
    for (String item : list.split(",", -1)) {
      Matcher host = HOST.matcher(item);
      if (!host.matches()) {
        throw error("a host is not of the form name:port or [address]:port");
      }
      hosts.add(group(host, "address") + group(host, "name"));
      ports.add(group(host, "port"));
    }
    putPart(Parameter.HOST, String.join(",", hosts));
    putPart(Parameter.PORT, String.join(",", ports));
  }

  private void readPair(String pair) throws PgleapException {
    String[] sides = pair.split("=", 2);
    String keyword = decode(sides[0]);
    if (keyword.equals("ssl") && (sides.length == 1 ? jdbc : sides[1].equals("true"))) {
      values.putIfAbsent(Parameter.SSLMODE, jdbc ? "verify-full" : "require");
      return;
    }
    if (jdbc && (JDBC_WITHOUT_EFFECT.contains(keyword) || pair.equals("ssl=false"))) {
      return;
    }
    Optional<Parameter> parameter =
        Parameter.named(keyword)
            .or(() -> Optional.ofNullable(jdbc ? JDBC_NAMES.get(keyword) : null));
    if (parameter.isEmpty() || sides.length == 1) {
      String problem = parameter.isEmpty() ? "unknown parameter" : "no value for parameter";
      throw error(problem + " " + describe(keyword));
    }
    values.put(parameter.get(), decode(sides[1]));
    mayHoldSecret |= parameter.get().isSecret();
  }

  /** A password with a bare ampersand runs on into the next parameters. */
  private String describe(String keyword) {
    return mayHoldSecret || !keyword.matches("\\w+")
        ? "(not shown: it may be part of a password)"
        : '"' + keyword + '"';
  }

  private void putPart(Parameter parameter, String encoded) throws PgleapException {
    if (!encoded.isEmpty()) {
      values.put(parameter, decode(encoded));
    }
  }

  private String decode(String encoded) throws PgleapException {
    try {
      // A plus sign is a space to pgjdbc, and itself to libpq.
      return URLDecoder.decode(jdbc ? encoded : encoded.replace("+", "%2B"), UTF_8);
    } catch (IllegalArgumentException e) {
      // Not kept as the cause, since its message quotes the text.
      throw error("a percent sign is not followed by two hexadecimal digits");
    }
  }

  private static String group(Matcher matcher, String name) {
    String text = matcher.group(name);
    return text == null ? "" : text;
  }

  private static PgleapException error(String problem) {
    return new PgleapException(
        "invalid connection URI: " + problem,
        "check the spelling; in a name or password write % as %25, / as %2F, @ as %40, ? as %3F"
            + " and & as %26");
  }
}
