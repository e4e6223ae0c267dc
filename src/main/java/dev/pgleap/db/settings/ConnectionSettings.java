package dev.pgleap.db.settings;

import dev.pgleap.api.ConnectionOptions;
import dev.pgleap.api.PgleapException;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The value of each connection parameter, gathered from all sources in libpq's order. */
public final class ConnectionSettings {
  static final boolean WINDOWS = File.separatorChar == '\\';

  private static final List<String> AUTH_METHODS =
      List.of("password", "md5", "gss", "sspi", "scram-sha-256", "oauth", "none");

  private final Map<Parameter, String> values = new EnumMap<>(Parameter.class);
  private final Map<String, String> environment;

  private ConnectionSettings(Map<String, String> environment) {
    this.environment = environment;
  }

  public static ConnectionSettings resolve(ConnectionOptions options) throws PgleapException {
    ConnectionSettings settings = new ConnectionSettings(options.environment());
    settings.values.putAll(ConnectionString.parse(options.database().orElse("")));
    settings.offer(Parameter.HOST, options.host());
    settings.offer(Parameter.PORT, options.port());
    settings.offer(Parameter.USER, options.user());
    settings.offer(Parameter.PASSWORD, options.password());
    settings.offerService();
    for (Parameter parameter : Parameter.values()) {
      settings.offer(parameter, settings.variable(parameter.variable()));
      settings.check(parameter);
    }
    settings.checkRequiredMethods();
    return settings;
  }

  /** An empty value hides those of later sources, and then counts as not given. */
  public Optional<String> find(Parameter parameter) {
    return Optional.ofNullable(values.get(parameter)).filter(value -> !value.isEmpty());
  }

  /** The value of a parameter that has choices, or its default. */
  public String choice(Parameter parameter) {
    return find(parameter).orElse(parameter.choices().get(0));
  }

  public boolean is(Parameter parameter, String choice) {
    return choice(parameter).equalsIgnoreCase(choice);
  }

  public int number(Parameter parameter, int fallback) throws PgleapException {
    try {
      return find(parameter).map(value -> Integer.parseInt(value.strip())).orElse(fallback);
    } catch (NumberFormatException e) {
      throw new PgleapException(
          "connection parameter " + describe(parameter) + " is not a whole number",
          "write digits only, with no unit");
    }
  }

  /** Whether {@code require_auth} lets the server use a method, such as {@code md5}. */
  public boolean allowsAuthentication(String method) {
    List<String> listed = list(Parameter.REQUIRE_AUTH);
    return listed.contains(method)
        || listed.stream().allMatch(item -> item.startsWith("!") && !item.equals("!" + method));
  }

  List<String> list(Parameter parameter) {
    return find(parameter).stream()
        .flatMap(list -> Stream.of(list.split(",", -1)))
        .map(String::strip)
        .toList();
  }

  public String user() {
    return find(Parameter.USER).orElse(System.getProperty("user.name"));
  }

  public String database() {
    return find(Parameter.DBNAME).orElse(user());
  }

  Path passwordFile() {
    return find(Parameter.PASSFILE).map(Path::of).orElse(userFile(".pgpass", "pgpass.conf"));
  }

  /** The file that a TLS parameter names, or the one of that name in {@code ~/.postgresql}. */
  public Path tlsFile(Parameter parameter, String name) {
    return find(parameter).map(Path::of).orElse(userFile(".postgresql/" + name, name));
  }

  /** The server settings that libpq puts in its start-up packet, and no others. */
  public Map<String, String> serverSettings() {
    Map<String, String> settings = new LinkedHashMap<>();
    settings.put(
        "application_name",
        find(Parameter.APPLICATION_NAME)
            .or(() -> find(Parameter.FALLBACK_APPLICATION_NAME))
            .orElse("pgleap"));
    find(Parameter.OPTIONS).ifPresent(options -> settings.put("options", options));
    Map.of("PGTZ", "timezone", "PGDATESTYLE", "datestyle", "PGGEQO", "geqo")
        .forEach(
            (variable, name) ->
                variable(variable)
                    .filter(value -> !value.equalsIgnoreCase("default"))
                    .ifPresent(value -> settings.put(name, value)));
    return settings;
  }

  private void offer(Parameter parameter, Optional<String> value) {
    value.filter(text -> !text.isEmpty()).ifPresent(text -> values.putIfAbsent(parameter, text));
  }

  private void offerService() throws PgleapException {
    offer(Parameter.SERVICE, variable(Parameter.SERVICE.variable()));
    Optional<String> service = find(Parameter.SERVICE);
    if (service.isEmpty()) {
      return;
    }
    Optional<Path> named = variable("PGSERVICEFILE").map(Path::of);
    List<Path> files = new ArrayList<>();
    files.add(named.orElse(userFile(".pg_service.conf", ".pg_service.conf")));
    // libpq's system directory is chosen when it is built; these are Debian's and Red Hat's.
    variable("PGSYSCONFDIR")
        .map(List::of)
        .orElse(List.of("/etc/postgresql-common", "/etc/sysconfig/pgsql"))
        .forEach(directory -> files.add(Path.of(directory, "pg_service.conf")));
    for (Path file : files) {
      if (Files.exists(file) || named.equals(Optional.of(file))) {
        Optional<Map<Parameter, String>> section = ServiceFile.find(file, service.get());
        if (section.isPresent()) {
          section.get().forEach(values::putIfAbsent);
          return;
        }
      }
    }
    throw new PgleapException(
        "definition of service \"" + service.get() + "\" not found",
        "add a [" + service.get() + "] section to " + files.get(0) + ", or set PGSERVICEFILE");
  }

  private void check(Parameter parameter) throws PgleapException {
    if (parameter.isSecret() && parameter.choices().isEmpty()) {
      return;
    }
    if (find(parameter).orElse("").indexOf(0) >= 0) {
      throw new PgleapException(
          "connection parameter " + describe(parameter) + " holds a NUL character", "remove it");
    }
    List<String> choices = parameter.choices();
    if (choices.isEmpty() || choices.stream().anyMatch(choice -> is(parameter, choice))) {
      return;
    }
    String name = "connection parameter " + describe(parameter);
    if (choices.get(0).isEmpty()) {
      throw new PgleapException(name + " is not supported", "leave it out");
    }
    throw new PgleapException(
        name + " cannot be \"" + choice(parameter) + "\"",
        "leave it out, or use one of: " + String.join(", ", choices));
  }

  private void checkRequiredMethods() throws PgleapException {
    List<String> listed = list(Parameter.REQUIRE_AUTH);
    String sign = listed.stream().anyMatch(item -> item.startsWith("!")) ? "!" : "";
    if (AUTH_METHODS.stream().filter(name -> listed.contains(sign + name)).count()
        < listed.size()) {
      throw new PgleapException(
          "connection parameter " + describe(Parameter.REQUIRE_AUTH) + " is not a list of methods",
          "name each of " + AUTH_METHODS + " at most once, with a ! before all of them or none");
    }
  }

  /** Names the variable too, if the value may have come from there. */
  private String describe(Parameter parameter) {
    boolean fromVariable = variable(parameter.variable()).equals(find(parameter));
    return parameter.keyword() + (fromVariable ? " (" + parameter.variable() + ")" : "");
  }

  private Optional<String> variable(String name) {
    return Optional.ofNullable(environment.get(name)).filter(value -> !value.isEmpty());
  }

  private Path userFile(String inHome, String onWindows) {
    String home = System.getProperty("user.home");
    return WINDOWS
        ? Path.of(variable("APPDATA").orElse(home), "postgresql", onWindows)
        : Path.of(variable("HOME").orElse(home), inHome);
  }
}
