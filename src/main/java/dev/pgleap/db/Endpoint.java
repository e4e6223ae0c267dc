package dev.pgleap.db;

import dev.pgleap.api.MessageListener;
import dev.pgleap.api.PgleapException;
import dev.pgleap.db.settings.ConnectionSettings;
import dev.pgleap.db.settings.Host;
import dev.pgleap.db.settings.Passwords;
import dev.pgleap.db.transport.Causes;
import dev.pgleap.sql.Encoding;
import java.io.EOFException;
import java.io.IOException;
import java.net.SocketAddress;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One address of one host, and all that it takes to open sessions there. */
record Endpoint(
    ConnectionSettings settings,
    Passwords passwords,
    Host host,
    SocketAddress address,
    MessageListener messages) {

  Session connect(@Nullable String database, Encoding encoding) throws IOException {
    return new WireSession(logIn(database, encoding), encoding, messages);
  }

  /** Says which server failed, why, and what to do. */
  PgleapException explain(IOException failure) {
    String prefix = "connection to server " + host.describe(address) + " failed: ";
    if (failure instanceof PgleapException known) {
      return new PgleapException(prefix + known.getMessage(), known.hint().orElse(null), known);
    }
    String why = failure instanceof EOFException ? "the server hung up" : Causes.of(failure);
    return new PgleapException(
        prefix + why,
        "check that the server is running there; -h and -p name another host and port",
        failure);
  }

  private OwnConnection logIn(@Nullable String database, Encoding encoding) throws IOException {
    String name = database == null ? settings.database() : encoding.display(database);
    try {
      return logIn(name, database == null ? Login.raw(name) : database);
    } catch (LoginRefused e) {
      if (database == null || database.chars().allMatch(c -> c < 128)) {
        throw e;
      }
      return logIn(name, storedName(name).orElseThrow(() -> e));
    }
  }

  /** The server compares bytes, in the encoding of the database that CREATE DATABASE ran in. */
  private Optional<String> storedName(String name) throws IOException {
    try (Session session = connect(null, Encoding.UTF8)) {
      return new Encoding(String.valueOf(session.value("SHOW server_encoding"))).raw(name);
    }
  }

  private OwnConnection logIn(String name, String rawName) throws IOException {
    try {
      return new Login(this, rawName, passwords.find(host, name)).open();
    } catch (Authentication.PasswordNeeded e) {
      if (!passwords.ask()) {
        throw e;
      }
      return logIn(name, rawName);
    }
  }
}
