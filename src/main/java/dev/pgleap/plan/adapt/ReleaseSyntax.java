package dev.pgleap.plan.adapt;

import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.SqlText;
import dev.pgleap.plan.target.Cause;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.TocEntry;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Respells definitions that the target's release of PostgreSQL writes in another way. */
record ReleaseSyntax(Catalog catalog, int version, Changes changes)
    implements UnaryOperator<TocEntry> {
  /** The functions whose arguments became {@code anycompatible} in PostgreSQL 14. */
  private static final Set<String> RETYPED =
      Set.of(
          "array_append",
          "array_prepend",
          "array_cat",
          "array_position",
          "array_positions",
          "array_remove",
          "array_replace",
          "width_bucket");

  private static final Map<String, String> SINCE_14 =
      Map.of("anyarray", "anycompatiblearray", "anyelement", "anycompatible");
  private static final Map<String, String> BEFORE_14 =
      Map.of("anycompatiblearray", "anyarray", "anycompatible", "anyelement");
  private static final Map<String, Long> LARGEST =
      Map.of("smallint", (long) Short.MAX_VALUE, "integer", (long) Integer.MAX_VALUE);

  @Override
  public TocEntry apply(TocEntry entry) {
    return switch (entry.kind()) {
      case AGGREGATE, OPERATOR -> retyped(entry, entry);
      case ACL, COMMENT, SECURITY_LABEL -> retyped(entry, catalog.outermost(entry));
      case SEQUENCE -> version < 10_00_00 ? withoutType(entry) : entry;
      case TRIGGER, EVENT_TRIGGER -> version < 11_00_00 ? executingProcedure(entry) : entry;
      default -> entry;
    };
  }

  /** The entry is the object, or names it with its argument types. */
  private TocEntry retyped(TocEntry entry, TocEntry object) {
    if (object.kind() != EntryKind.AGGREGATE && object.kind() != EntryKind.OPERATOR) {
      return entry;
    }
    Map<String, String> types = version >= 14_00_00 ? SINCE_14 : BEFORE_14;
    SqlText sql = SqlText.of(catalog.toc(), object);
    boolean callsRetyped =
        IntStream.range(0, sql.size())
            .anyMatch(
                at ->
                    RETYPED.contains(sql.get(at).value())
                        && (sql.follows(at, "=") || sql.follows(at, "pg_catalog", ".")));
    if (!callsRetyped || types.keySet().stream().noneMatch(sql::mentions)) {
      return entry;
    }
    changes.adapted(
        Cause.ANYARRAY_AGGREGATE,
        object,
        "declaring %s with %s, as this server's array functions are"
            .formatted(
                catalog.describe(object), version >= 14_00_00 ? "anycompatiblearray" : "anyarray"),
        null);
    String drop = entry.dropStatement();
    return entry.with(
        copy -> {
          copy.definition = renamed(entry.definition(), types);
          copy.dropStatement = drop == null ? null : renamed(drop, types);
        });
  }

  private String renamed(String text, Map<String, String> types) {
    SqlText sql = new SqlText(catalog.toc(), text);
    Map<Integer, String> edits = new HashMap<>();
    for (int at = 0; at < sql.size(); at++) {
      if (sql.startsName(at) && types.containsKey(sql.get(at).value())) {
        edits.put(at, types.get(sql.get(at).value()));
      }
    }
    return sql.with(edits);
  }

  /** The type only sets the default limits, so those are spelled out. */
  private TocEntry withoutType(TocEntry sequence) {
    SqlText sql = SqlText.of(catalog.toc(), sequence);
    int type = sql.after("as");
    Long largest = LARGEST.get(sql.get(type).value());
    if (largest == null) {
      return sequence;
    }
    Map<Integer, String> edits = new HashMap<>(Map.of(type - 1, "", type, ""));
    boolean descends = sql.contains("increment", "by", "-");
    int limit = sql.after("no", descends ? "minvalue" : "maxvalue");
    if (limit >= 0) {
      edits.put(limit - 2, "");
      edits.put(limit - 1, descends ? "MINVALUE " + (-largest - 1) : "MAXVALUE " + largest);
    }
    changes.adapted(
        Cause.SEQUENCE_TYPE,
        sequence,
        "creating %s with the limits of its type, since this server has no AS %s"
            .formatted(catalog.describe(sequence), sql.get(type).value()),
        null);
    return sequence.withDefinition(sql.with(edits));
  }

  private TocEntry executingProcedure(TocEntry trigger) {
    SqlText sql = SqlText.of(catalog.toc(), trigger);
    int name = sql.after("execute", "function");
    if (name < 0) {
      return trigger;
    }
    changes.adapted(
        Cause.SERVER_TOO_OLD,
        null,
        "writing EXECUTE PROCEDURE in triggers, as this server does",
        null);
    return trigger.withDefinition(sql.with(Map.of(name - 1, "PROCEDURE")));
  }
}
