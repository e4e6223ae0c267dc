package dev.pgleap.toc;

import dev.pgleap.api.Section;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One item of the table of contents. Strings are raw (see {@link dev.pgleap.sql.Encoding}). Null
 * and empty differ where a field is nullable, because pg_restore's output shows it.
 *
 * @param description the archive's spelling of the kind, which unknown kinds need
 * @param tag the unquoted name
 * @param copyStatement empty for INSERT-style data and for entries without rows
 * @param dependencies dump IDs; they may repeat or be absent from the archive
 */
public record TocEntry(
    int dumpId,
    boolean hasData,
    int tableOid,
    int oid,
    String tag,
    String description,
    EntryKind kind,
    Section section,
    String definition,
    @Nullable String dropStatement,
    String copyStatement,
    @Nullable String schema,
    @Nullable String tablespace,
    @Nullable String accessMethod,
    boolean partitioned,
    @Nullable String owner,
    List<Integer> dependencies,
    DataLocation location) {

  /** {@code schema.tag} without quotes, for messages; still raw. */
  public String label() {
    return schema == null || schema.isEmpty() ? tag : schema + '.' + tag;
  }
}
