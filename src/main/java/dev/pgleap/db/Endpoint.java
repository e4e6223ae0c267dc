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
      String reset = session.serverVersion() < 12_00_00 ? "RESET extra_float_digits; " : "";
      session.execute(reset + WireSession.CLEAR_SEARCH_PATH);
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
    if (database == null || database.equals(Login.raw(name))) {
      return logIn(name, Login.raw(name), encoding);
    }
    // The server compares bytes, and stored the name in the encoding of the database that
    // CREATE DATABASE ran in: the archive's own, or most likely UTF-8.
    try {
      return logIn(name, database, encoding);
    } catch (Startup.Refused e) {
      return logIn(name, Login.raw(name), encoding);
    }
  }

  private QueryExecutor logIn(String name, String rawName, Encoding encoding) throws IOException {
    Password password = passwords.find(host, name);
    try {
      return new Login(settings, host, address, messages).open(rawName, encoding, password.text());
    } catch (Startup.PasswordNeeded e) {
      if (!passwords.ask()) {
        throw e;
      }
      return logIn(name, rawName, encoding);
    } catch (Startup.Refused e) {
      throw e.sqlState().equals("28P01") ? e.withHint(password.hint()) : e;
    }
  }
}
