package dev.pgleap.restore;

import dev.pgleap.toc.TocEntry;
import java.io.IOException;

/** Where a whole plan goes, transactions and data too: a script or a connection. */
public interface SqlSink extends StatementSink {
  default boolean isScript() {
    return false;
  }

  /**
   * Opens one of the transactions that the user asked for.
   *
   * @param scriptEnding the line feeds that pg_restore's script has behind this statement
   */
  void begin(String scriptEnding) throws IOException;

  void commit(String scriptEnding) throws IOException;

  void reconnect(String database) throws IOException;

  void rows(TocEntry entry) throws IOException;

  void largeObjects(TocEntry entry) throws IOException;
}
