package dev.pgleap.db;

import dev.pgleap.api.ConnectionOptions;
import dev.pgleap.api.MessageListener;
import dev.pgleap.api.PgleapException;
import dev.pgleap.db.settings.ConnectionSettings;
import dev.pgleap.db.settings.Host;
import dev.pgleap.db.settings.Parameter;
import dev.pgleap.db.settings.Passwords;
import dev.pgleap.sql.Encoding;
import java.io.IOException;
import java.net.SocketAddress;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Connects by libpq's rules. The first connection tries each address of each host until one answers
 * and is of the kind that was asked for. All later ones go there, so that a restore is never spread
 * over several hosts.
 */
final class LibpqConnector implements Connector {
  private final ConnectionOptions options;
  private final boolean createsDatabase;
  private final MessageListener messages;
  private final List<PgleapException> failures = new ArrayList<>();
  private @Nullable Endpoint chosen;

  LibpqConnector(ConnectionOptions options, boolean createsDatabase, MessageListener messages) {
    this.options = options;
    this.createsDatabase = createsDatabase;
    this.messages = messages;
  }

  @Override
  public Session connect(@Nullable String database, Encoding encoding) throws IOException {
    Session session = logIn(database, encoding);
    try {
      ClientEncoding.set(session, encoding, createsDatabase && database == null);
      return session;
    } catch (IOException | RuntimeException e) {
      session.close();
      throw e;
    }
  }

  private Session logIn(@Nullable String database, Encoding encoding) throws PgleapException {
    Endpoint endpoint;
    synchronized (this) {
      if (chosen == null) {
        return search(database, encoding);
      }
      endpoint = chosen;
    }
    try {
      return endpoint.connect(database, encoding);
    } catch (IOException e) {
      throw endpoint.explain(e);
    }
  }

  private Session search(@Nullable String database, Encoding encoding) throws PgleapException {
    ConnectionSettings settings = ConnectionSettings.resolve(options);
    Passwords passwords = new Passwords(settings, options, messages);
    List<Host> hosts = inOrder(Host.listedIn(settings), settings);
    String wanted = settings.choice(Parameter.TARGET_SESSION_ATTRS).toLowerCase(Locale.ROOT);
    failures.clear();
    for (String kind :
        wanted.equals("prefer-standby") ? List.of("standby", "any") : List.of(wanted)) {
      for (Host host : hosts) {
        for (SocketAddress address : inOrder(addresses(host), settings)) {
          Endpoint endpoint = new Endpoint(settings, passwords, host, address, messages);
          Optional<Session> session = tryEndpoint(endpoint, kind, database, encoding);
          if (session.isPresent()) {
            chosen = endpoint;
            return session.get();
          }
        }
      }
    }
    throw allFailures();
  }

  private Optional<Session> tryEndpoint(
      Endpoint endpoint, String kind, @Nullable String database, Encoding encoding)
      throws PgleapException {
    try {
      Session session = endpoint.connect(database, encoding);
      if (isOfKind(session, kind)) {
        return Optional.of(session);
      }
      session.close();
      failures.add(
          endpoint.explain(
              new PgleapException(
                  "target_session_attrs is \"" + kind + "\", which this server is not",
                  "list a server of that kind")));
    } catch (IOException e) {
      failures.add(endpoint.explain(e));
      // As in libpq, a server that refuses the login ends the search.
      if (e instanceof PgleapException && !LoginRefused.is(e, LoginRefused.STARTING_OR_STOPPING)) {
        throw allFailures();
      }
    }
    return Optional.empty();
  }

  /** Closes the session if the query fails. */
  private static boolean isOfKind(Session session, String kind) throws IOException {
    String test =
        switch (kind) {
          case "primary" -> "NOT pg_catalog.pg_is_in_recovery()";
          case "standby" -> "pg_catalog.pg_is_in_recovery()";
          case "read-write" -> "NOT pg_catalog.current_setting('transaction_read_only')::boolean";
          case "read-only" -> "pg_catalog.current_setting('transaction_read_only')::boolean";
          default -> "";
        };
    try {
      return test.isEmpty() || session.isTrue("SELECT " + test);
    } catch (IOException e) {
      session.close();
      throw e;
    }
  }

  private List<SocketAddress> addresses(Host host) {
    try {
      return host.resolve();
    } catch (UnknownHostException e) {
      failures.add(
          new PgleapException(
              "could not translate host name \"" + host.name() + "\" to an address",
              "check its spelling",
              e));
      return List.of();
    }
  }

  private static <T> List<T> inOrder(List<T> candidates, ConnectionSettings settings) {
    List<T> ordered = new ArrayList<>(candidates);
    if (settings.is(Parameter.LOAD_BALANCE_HOSTS, "random")) {
      Collections.shuffle(ordered);
    }
    return ordered;
  }

  private PgleapException allFailures() {
    PgleapException last = failures.get(failures.size() - 1);
    String text =
        failures.stream().map(Throwable::getMessage).distinct().collect(Collectors.joining("\n"));
    return new PgleapException(text, last.hint().orElse(null), last);
  }
}
