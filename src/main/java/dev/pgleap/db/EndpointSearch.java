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

/** Tries each address of each host until one answers and is of the kind that was asked for. */
final class EndpointSearch {
  private final ConnectionSettings settings;
  private final Passwords passwords;
  private final MessageListener messages;
  private final List<PgleapException> failures = new ArrayList<>();

  /** The server, and the first session on it. */
  record Found(Endpoint endpoint, Session session) {}

  EndpointSearch(ConnectionOptions options, MessageListener messages) throws PgleapException {
    this.settings = ConnectionSettings.resolve(options);
    this.passwords = new Passwords(settings, options, messages);
    this.messages = messages;
  }

  Found find(@Nullable String database, Encoding encoding) throws PgleapException {
    List<Host> hosts = inOrder(Host.listedIn(settings));
    String wanted = settings.choice(Parameter.TARGET_SESSION_ATTRS).toLowerCase(Locale.ROOT);
    for (String kind :
        wanted.equals("prefer-standby") ? List.of("standby", "any") : List.of(wanted)) {
      for (Host host : hosts) {
        for (SocketAddress address : addresses(host)) {
          Endpoint endpoint = new Endpoint(settings, passwords, host, address, messages);
          Optional<Session> session = tryEndpoint(endpoint, kind, database, encoding);
          if (session.isPresent()) {
            return new Found(endpoint, session.get());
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
      // As in libpq, a server that answers and turns us down ends the search.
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
      return inOrder(host.resolve());
    } catch (UnknownHostException e) {
      failures.add(
          new PgleapException(
              "could not translate host name \"" + host.name() + "\" to an address",
              "check its spelling",
              e));
      return List.of();
    }
  }

  private <T> List<T> inOrder(List<T> candidates) {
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
