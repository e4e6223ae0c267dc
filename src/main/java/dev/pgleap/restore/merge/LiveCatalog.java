package dev.pgleap.restore.merge;

import dev.pgleap.catalog.ObjectClass;
import dev.pgleap.catalog.ObjectName;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a merge must know of the target. Columns that PostgreSQL 10 lacks are read through JSON. */
final class LiveCatalog {
  private static final String NAMES =
      """
      WITH rel AS (
        SELECT c.oid, nspname, relname, relkind, relispartition
        FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
      ), op AS (
        SELECT o.oid, quote_ident(nspname) || '.' || oprname AS name
        FROM pg_operator o JOIN pg_namespace n ON n.oid = oprnamespace
      )
      """;

  private static final String PARTITIONS =
      """
      SELECT c.nspname, c.relname, p.nspname, p.relname
      FROM pg_inherits JOIN rel c ON c.oid = inhrelid JOIN rel p ON p.oid = inhparent
      WHERE p.relkind = 'p' ORDER BY 1, 2
      """;

  /** Without the copies that partitions get. */
  private static final String FOREIGN_KEYS =
      """
      SELECT k.oid, conname, f.nspname, f.relname, t.nspname, t.relname, confdeltype, confupdtype,
        ta.attname, op.name, fa.attname
      FROM pg_constraint k JOIN rel f ON f.oid = conrelid JOIN rel t ON t.oid = confrelid
      CROSS JOIN unnest(conkey, confkey, conpfeqop) WITH ORDINALITY u(fnum, tnum, operator, place)
      JOIN pg_attribute fa ON fa.attrelid = conrelid AND fa.attnum = fnum
      JOIN pg_attribute ta ON ta.attrelid = confrelid AND ta.attnum = tnum
      JOIN op ON op.oid = operator
      WHERE contype = 'f' AND coalesce(to_jsonb(k) ->> 'conparentid', '0') = '0'
      ORDER BY 3, 4, 2, place
      """;

  private static final String TABLE =
      """
      SELECT oid, relkind, row_security_active(oid) FROM rel
      WHERE nspname = %s AND relname = %s AND relkind IN ('r', 'p')
      """;

  private static final String FIELDS =
      """
      SELECT attname, format_type(atttypid, atttypmod) || coalesce((
          SELECT format(' COLLATE %%s.%%I', collnamespace::regnamespace, collname)
          FROM pg_collation WHERE oid = attcollation), ''),
        CASE WHEN to_jsonb(a) ->> 'attgenerated' <> '' THEN pg_get_expr(adbin, adrelid) END,
        attidentity, s.nspname, s.relname
      FROM pg_attribute a
      LEFT JOIN pg_attrdef def ON adrelid = attrelid AND adnum = attnum
      LEFT JOIN LATERAL (
        SELECT nspname, relname FROM rel WHERE relkind = 'S' AND oid IN (
          SELECT objid FROM pg_depend
          WHERE classid = 'pg_class'::regclass AND refclassid = classid
            AND refobjid = attrelid AND refobjsubid = attnum
          UNION ALL
          SELECT refobjid FROM pg_depend WHERE classid = 'pg_attrdef'::regclass AND objid = def.oid)
        LIMIT 1) s ON true
      WHERE attrelid = %s AND attnum > 0 AND NOT attisdropped ORDER BY attnum
      """;

  /** Strategy 3 is a B-tree's equality. An expression has no column, and so no name. */
  private static final String KEYS =
      """
      SELECT i.relname, CASE WHEN attnotnull AND NOT EXISTS (
          SELECT FROM pg_constraint WHERE conrelid = indrelid AND contype = 'n'
            AND conkey[1] = attnum AND NOT convalidated) THEN attname END, op.name
      FROM pg_index JOIN rel i ON i.oid = indexrelid
      CROSS JOIN generate_subscripts(indclass, 1) place
      JOIN pg_opclass c ON c.oid = indclass[place]
      JOIN pg_am am ON am.oid = opcmethod AND amname = 'btree'
      JOIN pg_amop ON amopfamily = opcfamily AND amopstrategy = 3
        AND amoplefttype = opcintype AND amoprighttype = opcintype
      JOIN op ON op.oid = amopopr
      LEFT JOIN pg_attribute ON attrelid = indrelid AND attnum = indkey[place]
      WHERE indrelid = %s AND indisunique AND indisvalid AND indpred IS NULL
      ORDER BY NOT indisprimary, indnatts, 1, place
      """;

  private final Transaction transaction;
  private final Map<ObjectName, ObjectName> parents = new LinkedHashMap<>();
  private final Map<String, ForeignKey> foreignKeys = new LinkedHashMap<>();

  LiveCatalog(Transaction transaction) throws IOException {
    this.transaction = transaction;
    for (List<String> row : ask(PARTITIONS)) {
      parents.put(relation(row, 0), relation(row, 2));
    }
    for (List<String> row : ask(FOREIGN_KEYS)) {
      foreignKeys
          .computeIfAbsent(
              row.get(0),
              oid ->
                  new ForeignKey(
                      row.get(1),
                      relation(row, 2),
                      relation(row, 4),
                      ForeignKey.Action.of(row.get(6)),
                      ForeignKey.Action.of(row.get(7)),
                      new Match()))
          .match()
          .pairs()
          .add(new Match.Pair(row.get(8), row.get(9), row.get(10)));
    }
  }

  /** Null if the target has no table of that name. */
  @Nullable LiveTable table(ObjectName name) throws IOException {
    List<List<String>> found =
        ask(TABLE.formatted(transaction.literal(name.schema()), transaction.literal(name.name())));
    if (found.isEmpty()) {
      return null;
    }
    List<String> table = found.get(0);
    String oid = "'" + table.get(0) + "'";
    List<LiveTable.Field> fields = new ArrayList<>();
    for (List<String> row : ask(FIELDS.formatted(oid))) {
      ObjectName sequence = row.get(5).isEmpty() ? null : relation(row, 4);
      fields.add(
          new LiveTable.Field(
              row.get(0), row.get(1), row.get(2), row.get(3).equals("a"), sequence));
    }
    Map<String, LiveTable.Key> keys = new LinkedHashMap<>();
    for (List<String> row : ask(KEYS.formatted(oid))) {
      keys.computeIfAbsent(row.get(0), index -> new LiveTable.Key(index, new Match()))
          .match()
          .pairs()
          .add(new Match.Pair(row.get(1), row.get(2), row.get(1)));
    }
    keys.values().removeIf(key -> key.match().keyColumns().contains(""));
    return new LiveTable(
        name,
        table.get(1).equals("p"),
        table.get(2).equals("t"),
        fields,
        List.copyOf(keys.values()));
  }

  /** The table, and its partitions at every level. */
  List<ObjectName> withPartitions(ObjectName table) {
    List<ObjectName> tree = new ArrayList<>(List.of(table));
    parents.keySet().stream()
        .filter(partition -> !partition.equals(table) && isWithin(partition, table))
        .forEach(tree::add);
    return tree;
  }

  /** Whether the two are one table, or one is a partition of the other at some level. */
  boolean shareRows(ObjectName one, ObjectName other) {
    return isWithin(one, other) || isWithin(other, one);
  }

  /** Those that may refer to rows of the table. */
  List<ForeignKey> keysTo(ObjectName table) {
    return foreignKeys.values().stream().filter(key -> shareRows(key.to(), table)).toList();
  }

  /** Those that rows of the table may have. */
  List<ForeignKey> keysFrom(ObjectName table) {
    return foreignKeys.values().stream().filter(key -> shareRows(key.from(), table)).toList();
  }

  boolean isWithin(ObjectName table, ObjectName top) {
    ObjectName parent = parents.get(table);
    return table.equals(top) || (parent != null && isWithin(parent, top));
  }

  private List<List<String>> ask(String query) throws IOException {
    // Before PostgreSQL 12 a WITH query is always computed whole, and later if it is used twice.
    boolean inlines = transaction.session().serverVersion() >= 12_00_00;
    return transaction.rows(
        (inlines ? NAMES.replace(" AS (", " AS NOT MATERIALIZED (") : NAMES) + query);
  }

  private static ObjectName relation(List<String> row, int schemaAt) {
    return ObjectClass.RELATION.named(row.get(schemaAt), row.get(schemaAt + 1));
  }
}
