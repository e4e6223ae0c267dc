package dev.pgleap.restore.resume;

import dev.pgleap.db.Session;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The target's tables and sequences at one moment, and which of them a crash would empty. */
final class Relations {
  private final Map<List<@Nullable String>, Boolean> unlogged = new HashMap<>();

  Relations(Session session) throws IOException {
    for (List<@Nullable String> row :
        session.query(
            """
            SELECT n.nspname, c.relname, c.relpersistence
            FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
            WHERE c.relkind IN ('r', 'p', 'S')
            """)) {
      unlogged.put(Arrays.asList(row.get(0), row.get(1)), "u".equals(row.get(2)));
    }
  }

  /** Whether the target has the relation that the entry is named after. */
  boolean has(TocEntry entry) {
    return unlogged.containsKey(Arrays.asList(entry.schema(), entry.tag()));
  }

  boolean isUnlogged(TocEntry entry) {
    return unlogged.getOrDefault(Arrays.asList(entry.schema(), entry.tag()), false);
  }
}
