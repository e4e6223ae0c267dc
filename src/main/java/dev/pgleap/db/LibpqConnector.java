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
  private @Nullable Server server;

  LibpqConnector(ConnectionOptions options, MessageListener messages) {
    this.options = options;
    this.messages = messages;
  }

  @Override
  public Session connect(@Nullable String database, Encoding encoding) throws IOException {
    Server known;
    synchronized (this) {
      if (server == null) {
        ServerSearch.Found found = search(database, encoding);
        server = found.server();
        return found.session();
      }
      known = server;
    }
    return known.connectAgain(database, encoding);
  }

  private ServerSearch.Found search(@Nullable String database, Encoding encoding)
      throws IOException {
    Settings settings = Settings.resolve(options);
    return new ServerSearch(settings, new Passwords(settings, options, messages), messages)
        .find(database, encoding);
  }
}
