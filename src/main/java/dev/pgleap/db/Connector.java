package dev.pgleap.db;

import dev.pgleap.sql.Encoding;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Opens sessions on the target server. Safe to share between threads. */
public interface Connector {
  /**
   * Opens a session that exchanges raw text in the given client encoding.
   *
   * @param database a raw name that replaces the configured one, as {@code -C} needs; or null
   */
  Session connect(@Nullable String database, Encoding encoding) throws IOException;
}
