package dev.pgleap.db;

import java.io.IOException;

/** What a session runs on: a connection of our own, or one borrowed from pgjdbc. */
interface ServerConnection {
  /** Reads exactly that many bytes. Another thread may write meanwhile. */
  byte[] read(int length) throws IOException;

  void write(byte[] bytes, int offset, int length) throws IOException;

  void flush() throws IOException;

  int serverVersion();

  /** The process ID that the server announced at login. */
  int processId();

  /** Asks the server to cancel what is running. Does nothing if it cannot be reached. */
  void cancel();

  /** Keeps a NOTIFY for the connection's owner, if it has one. */
  default void keepNotification(int sender, String channel, String payload) {}

  /** Closes the socket at once. */
  void abort();

  /** Closes the connection or gives it back. The session is outside any transaction, or lost. */
  void release(Session session);
}
