package dev.pgleap.db;

import dev.pgleap.api.MessageListener;
import dev.pgleap.api.PgleapException;
import dev.pgleap.db.settings.Host;
import dev.pgleap.db.settings.Password;
import dev.pgleap.db.settings.Passwords;
import dev.pgleap.db.settings.Settings;
import dev.pgleap.db.transport.Causes;
import dev.pgleap.sql.Encoding;
import java.io.EOFException;
import java.io.IOException;
import java.net.SocketAddress;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.QueryExecutor;

/** One address of one host, and all that it takes to open sessions there. */
record Endpoint(
    Settings settings,
    Passwords passwords,
    Host host,
    SocketAddress address,
    MessageListener messages) {

  /** Opens a session on a server that has worked before. */
  Session connectAgain(@Nullable String database, Encoding encoding) throws PgleapException {
    try {
      return connect(database, encoding);
    } catch (IOException e) {
      throw explain(e);
    }
  }

  Session connect(@Nullable String database, Encoding encoding) throws IOException {
    QueryExecutor driver = logIn(database, encoding);
    try {
      Session session = new WireSession(driver, encoding, messages, ended -> driver.close());
      // pgjdbc raises extra_float_digits on servers before 12, which libpq leaves alone.
      if (session.serverVersion() < 12_00_00) {
        session.execute("RESET extra_float_digits");
      }
      return session;
    } catch (IOException | RuntimeException e) {
      driver.close();
      throw e;
    }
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

  private QueryExecutor logIn(@Nullable String database, Encoding encoding) throws IOException {
    String name = database == null ? settings.database() : encoding.display(database);
    try {
      return logIn(name, database == null ? Login.raw(name) : database);
    } catch (Startup.Refused e) {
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

  private QueryExecutor logIn(String name, String rawName) throws IOException {
    Password password = passwords.find(host, name);
    try {
      return new Login(settings, host, address, messages).open(rawName, password.text());
    } catch (Startup.PasswordNeeded e) {
      if (!passwords.ask()) {
        throw e;
      }
      return logIn(name, rawName);
    } catch (Startup.Refused e) {
      throw e.sqlState().equals("28P01") ? e.withHint(password.hint()) : e;
    }
  }
}
