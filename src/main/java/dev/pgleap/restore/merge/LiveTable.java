package dev.pgleap.restore.merge;

import dev.pgleap.catalog.ObjectName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A table as the target has it.
 *
 * @param hidesRows whether row security applies to the user
 * @param keys the primary key first, then the unique indexes on NOT NULL columns
 */
record LiveTable(
    ObjectName name, boolean partitioned, boolean hidesRows, List<Field> fields, List<Key> keys) {
  /**
   * A column.
   *
   * @param type with its collation
   * @param generation the expression of a generated column, or empty
   * @param sequence the one that gives it values
   */
  record Field(
      String name,
      String type,
      String generation,
      boolean alwaysIdentity,
      @Nullable ObjectName sequence) {
    boolean generated() {
      return !generation.isEmpty();
    }
  }

  record Key(String index, Match match) {}

  /** As queries name it: with its partitions, and without inheritance children. */
  String sql() {
    return (partitioned ? "" : "ONLY ") + name.sql();
  }

  @Nullable Field field(String column) {
    return fields.stream().filter(field -> field.name().equals(column)).findFirst().orElse(null);
  }
}
