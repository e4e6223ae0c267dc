package dev.pgleap.db;

import dev.pgleap.api.ConnectionOptions;
import dev.pgleap.api.MessageListener;
import javax.sql.DataSource;

/** The two ways to a server. Neither does any work before its first connection. */
public final class Connectors {
  private Connectors() {}

  /** Connects as libpq would. */
  public static Connector of(ConnectionOptions options, MessageListener messages) {
    return new LibpqConnector(options, false, messages);
  }

  /** As {@link #of}, for when the named database only serves to create another. */
  public static Connector forCreating(ConnectionOptions options, MessageListener messages) {
    return new LibpqConnector(options, true, messages);
  }

  /** Borrows pgjdbc connections, and gives each back as it was. */
  public static Connector of(DataSource source, MessageListener messages) {
    return (database, encoding) -> BorrowedConnection.borrow(source, database, encoding, messages);
  }
}
