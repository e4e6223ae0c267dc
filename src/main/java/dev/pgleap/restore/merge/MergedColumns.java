package dev.pgleap.restore.merge;

import dev.pgleap.sql.Quoting;
import java.util.List;
import java.util.stream.Stream;

/** How the columns that the archive has values of relate to those of the live table. */
record MergedColumns(LiveTable live, List<String> archived) {
  /** Those whose archived values are stored. */
  List<String> written() {
    return archived.stream()
        .filter(name -> live.field(name) != null && !isGenerated(name))
        .toList();
  }

  /** The written ones that an UPDATE may set. */
  List<String> updatable() {
    List<String> fixed = identities();
    return written().stream().filter(name -> !fixed.contains(name)).toList();
  }

  /** The GENERATED ALWAYS AS IDENTITY ones. */
  List<String> identities() {
    return live.fields().stream()
        .filter(LiveTable.Field::alwaysIdentity)
        .map(LiveTable.Field::name)
        .toList();
  }

  /** Those that a staged row can have: the archived ones, and those generated from them. */
  List<String> known() {
    return Stream.concat(
            archived.stream(),
            live.fields().stream().filter(LiveTable.Field::generated).map(LiveTable.Field::name))
        .distinct()
        .toList();
  }

  /** Whether a staged row can have all these live columns. */
  boolean knows(List<String> names) {
    return known().containsAll(names);
  }

  List<String> dropped() {
    return archived.stream().filter(name -> live.field(name) == null).toList();
  }

  /** The live columns that get their defaults. */
  List<LiveTable.Field> newer() {
    return live.fields().stream()
        .filter(field -> !field.generated() && !archived.contains(field.name()))
        .toList();
  }

  boolean isGenerated(String name) {
    LiveTable.Field field = live.field(name);
    return field != null && field.generated();
  }

  /** For a temporary table. */
  String definition(String name, boolean computed) {
    LiveTable.Field field = live.field(name);
    if (field == null) {
      return Quoting.identifier(name) + " pg_catalog.text";
    }
    String generation = computed ? " GENERATED ALWAYS AS (" + field.generation() + ") STORED" : "";
    return Quoting.identifier(name) + ' ' + field.type() + generation;
  }
}
