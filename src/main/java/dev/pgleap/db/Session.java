package dev.pgleap.db;

import dev.pgleap.io.ByteRuns;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One connection that behaves as libpq's does. SQL and results are raw text in the session's
 * encoding, passed byte for byte. Transactions are the caller's own BEGIN and COMMIT. A refused
 * statement is a {@link SqlError}; any other exception means that the session is lost. For one
 * thread at a time, but for {@link #cancel}.
 */
public interface Session extends Closeable {
  /** Sends the text as one simple-protocol query, neither split nor rewritten. */
  void execute(String sql) throws IOException;

  /** Runs INSERT statements as {@link #execute} does, and returns how many rows they stored. */
  long insert(String sql) throws IOException;

  /** Runs one query and returns its rows as text. */
  List<List<@Nullable String>> query(String sql) throws IOException;

  /** The first value of a query's first row; null if that is NULL or there is no row. */
  default @Nullable String value(String sql) throws IOException {
    List<List<@Nullable String>> rows = query(sql);
    return rows.isEmpty() ? null : rows.get(0).get(0);
  }

  /** Whether a query's {@link #value} is true. */
  default boolean isTrue(String sql) throws IOException {
    return "t".equals(value(sql));
  }

  /** Starts a {@code COPY ... FROM stdin}. */
  Copy copy(String statement) throws IOException;

  /** Starts a {@code COPY ... TO stdout}. Closing its output early loses the session. */
  ByteRuns copyOut(String statement) throws IOException;

  /** Fills an existing large object from its start. The sink's calls fail if there is none. */
  Sink writeLargeObject(long oid);

  /** As {@code server_version_num}. */
  int serverVersion();

  /** Asks the server to cancel the running statement or COPY. From any thread; never fails. */
  void cancel();

  /** Rolls back any open transaction. A borrowed connection gets its settings back. */
  @Override
  void close();

  /** Takes bytes for the server. */
  interface Sink {
    void write(byte[] bytes, int offset, int length) throws IOException;

    /** Ends the data and waits for the server to accept or refuse it. */
    void finish() throws IOException;
  }

  /** A running COPY. */
  interface Copy extends Sink {
    /** Fails the COPY, so that none of its rows stay. Harmless once it has ended or failed. */
    void abort() throws IOException;

    /** The server's count of the rows that it stored, once the COPY has finished. */
    long rows();
  }
}
