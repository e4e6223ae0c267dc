package dev.pgleap.restore;

import dev.pgleap.toc.TocEntry;
import java.io.IOException;

/** Where the SQL of a plan goes: a script or a connection. All text is raw. */
interface SqlSink {
  /** Introduces an entry; only a script shows it. */
  void banner(TocEntry entry, String prefix) throws IOException;

  /** One piece of SQL that succeeds or fails as a unit, with the line feeds of its script form. */
  void statement(String sql) throws IOException;

  /** A SET of a session default, with the words that report its failure. */
  void setting(String sql, String failure) throws IOException;

  /** A change of session user. Its failure is fatal: objects would get the wrong owner. */
  void switchUser(String sql, String user) throws IOException;

  /** Opens one of the transactions that the user asked for. */
  void begin(String scriptEnding) throws IOException;

  void commit(String scriptEnding) throws IOException;

  void reconnect(String database) throws IOException;

  void rows(TocEntry entry) throws IOException;

  void largeObjects(TocEntry entry) throws IOException;

  /** The newest PostgreSQL whose settings and functions may be used, as server_version_num. */
  int serverVersion();
}
