package dev.pgleap.db;

import dev.pgleap.api.ConnectionOptions;
import dev.pgleap.api.MessageListener;
import dev.pgleap.sql.Encoding;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Connects by libpq's rules. The first connection finds the server and the password, and all later
 * ones use the same: with several hosts, a restore must not be spread over them.
 */
final class LibpqConnector implements Connector {
  private final ConnectionOptions options;
  private final MessageListener messages;
  private final boolean createsDatabase;
  private @Nullable Endpoint endpoint;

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

  private Session logIn(@Nullable String database, Encoding encoding) throws IOException {
    Endpoint known;
    synchronized (this) {
      if (endpoint == null) {
        EndpointSearch.Found found = new EndpointSearch(options, messages).find(database, encoding);
        endpoint = found.endpoint();
        return found.session();
      }
      known = endpoint;
    }
    try {
      return known.connect(database, encoding);
    } catch (IOException e) {
      throw known.explain(e);
    }
  }
}
