package dev.pgleap.db;

import static java.util.Map.entry;
import static java.util.Objects.requireNonNull;

import dev.pgleap.rows.binary.ColumnType;
import dev.pgleap.rows.value.ValueType;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads the types of a table's columns from the catalog of PostgreSQL 12 or later. */
public final class TargetColumns {
  /** The columns, then every type that they lead to. Without array_nulls, NULL is a string. */
  private static final String QUERY =
      """
      WITH RECURSIVE columns AS (
        SELECT attname, atttypid FROM pg_catalog.pg_attribute
        WHERE attrelid = pg_catalog.to_regclass(%s) AND attnum > 0 AND NOT attisdropped
          AND attgenerated = ''
      ), types(oid) AS (
        SELECT atttypid FROM columns
        UNION SELECT CASE t.typtype WHEN 'd' THEN t.typbasetype ELSE t.typelem END
        FROM types JOIN pg_catalog.pg_type t USING (oid)
      )
      SELECT 'column', attname, atttypid FROM columns
      UNION ALL
      SELECT CASE WHEN t.typtype = 'd' THEN 'domain' WHEN t.typtype = 'e' THEN 'enum'
          WHEN t.typinput = 'pg_catalog.array_in'::pg_catalog.regproc
            AND pg_catalog.current_setting('array_nulls') = 'on' THEN 'array' END,
        oid::pg_catalog.text::pg_catalog.name,
        CASE t.typtype WHEN 'd' THEN t.typbasetype ELSE t.typelem END
      FROM types JOIN pg_catalog.pg_type t USING (oid)
      """;

  /** By OID, which never changes for a built-in type. */
  private static final Map<String, ValueType> BUILT_IN =
      Map.ofEntries(
          entry("16", ValueType.BOOLEAN),
          entry("17", ValueType.BYTEA),
          entry("19", ValueType.NAME),
          entry("20", ValueType.BIGINT),
          entry("21", ValueType.SMALLINT),
          entry("23", ValueType.INTEGER),
          entry("25", ValueType.TEXT),
          entry("26", ValueType.OID),
          entry("114", ValueType.TEXT), // json
          entry("700", ValueType.REAL),
          entry("701", ValueType.DOUBLE),
          entry("1042", ValueType.TEXT), // character
          entry("1043", ValueType.TEXT), // character varying
          entry("1082", ValueType.DATE),
          entry("1083", ValueType.TIME),
          entry("1114", ValueType.TIMESTAMP),
          entry("1184", ValueType.TIMESTAMPTZ),
          entry("1186", ValueType.INTERVAL),
          entry("1266", ValueType.TIMETZ),
          entry("1700", ValueType.NUMERIC),
          entry("2950", ValueType.UUID),
          entry("3802", ValueType.JSONB));

  /** A type that a user or the server made; {@code inner} is a domain's base or an element. */
  private record Derived(String kind, String inner) {}

  private TargetColumns() {}

  /**
   * The columns that COPY can fill by raw name. A type that has no binary conversion here is empty.
   *
   * @param table a literal that holds the table's quoted name
   */
  public static Map<String, Optional<ColumnType>> read(Session session, String table)
      throws IOException {
    Map<String, String> columns = new HashMap<>();
    Map<String, Derived> derived = new HashMap<>();
    for (List<@Nullable String> row : session.query(QUERY.formatted(table))) {
      String kind = row.get(0);
      if ("column".equals(kind)) {
        columns.put(requireNonNull(row.get(1)), requireNonNull(row.get(2)));
      } else if (kind != null) {
        derived.put(requireNonNull(row.get(1)), new Derived(kind, requireNonNull(row.get(2))));
      }
    }
    Map<String, Optional<ColumnType>> types = new HashMap<>();
    columns.forEach((name, oid) -> types.put(name, resolve(oid, derived)));
    return types;
  }

  private static Optional<ColumnType> resolve(String oid, Map<String, Derived> derived) {
    Derived type = derived.get(oid);
    if (type == null) {
      return Optional.ofNullable(BUILT_IN.get(oid)).map(ColumnType.Scalar::new);
    }
    return switch (type.kind()) {
      case "enum" -> Optional.of(new ColumnType.Scalar(ValueType.TEXT));
      case "domain" -> resolve(type.inner(), derived);
      default ->
          resolve(type.inner(), derived)
              .map(
                  element -> new ColumnType.Array(element, Integer.parseUnsignedInt(type.inner())));
    };
  }
}
