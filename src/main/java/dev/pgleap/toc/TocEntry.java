package dev.pgleap.toc;

import dev.pgleap.api.Section;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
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

  /** Whether the definition creates nothing, as with schema {@code public}. */
  public boolean isOnlyComment() {
    return definition.startsWith("--");
  }

  /** Whether the entry names an owner that its object can be given to. */
  public boolean hasOwner() {
    return dropStatement != null && !dropStatement.isEmpty() && owner != null && !owner.isEmpty();
  }

  /** The OIDs that a {@code BLOB METADATA} entry lists. */
  public List<String> largeObjectOids() {
    return definition.lines().toList();
  }

  public TocEntry withDefinition(String sql) {
    return with(copy -> copy.definition = sql);
  }

  /** A copy with some fields changed. */
  public TocEntry with(Consumer<Changes> edit) {
    Changes to = new Changes();
    edit.accept(to);
    return new TocEntry(
        to.dumpId,
        hasData,
        tableOid,
        oid,
        to.tag,
        description,
        kind,
        to.section,
        to.definition,
        to.dropStatement,
        to.copyStatement,
        to.schema,
        to.tablespace,
        to.accessMethod,
        partitioned,
        to.owner,
        List.copyOf(to.dependencies),
        location);
  }

  /** The fields that a plan may change. */
  public final class Changes {
    public int dumpId = dumpId();
    public String tag = tag();
    public Section section = section();
    public String definition = definition();
    public @Nullable String dropStatement = dropStatement();
    public String copyStatement = copyStatement();
    public @Nullable String schema = schema();
    public @Nullable String tablespace = tablespace();
    public @Nullable String accessMethod = accessMethod();
    public @Nullable String owner = owner();
    public final List<Integer> dependencies = new ArrayList<>(dependencies());
  }
}
