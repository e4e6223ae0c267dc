package dev.pgleap.restore.trial;

import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.ObjectName;
import dev.pgleap.catalog.SqlText;
import dev.pgleap.plan.step.Plan;
import dev.pgleap.plan.step.RunSettings;
import dev.pgleap.plan.target.Snippets;
import dev.pgleap.sql.ColumnList;
import dev.pgleap.sql.Quoting;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** SQL that stands in for what a rollback would not undo: it fails alike, and changes nothing. */
final class Probes {
  private static final Pattern SETVAL =
      Pattern.compile("(?s)SELECT pg_catalog\\.setval\\((.*), -?\\d+, (true|false)\\);\\s*");

  private static final String MAY_CREATE_DATABASE =
      """
      IF NOT (SELECT rolcreatedb OR rolsuper FROM pg_catalog.pg_roles WHERE rolname = current_user) THEN
        RAISE insufficient_privilege USING MESSAGE = 'permission denied to create database';
      END IF;
      """;

  /** Any user may set lc_time, and the server checks it as it does a database's locale. */
  private static final String HAS_LOCALE =
      """
      BEGIN
        PERFORM pg_catalog.set_config('lc_time', %1$s, true);
      EXCEPTION WHEN invalid_parameter_value THEN
        RAISE wrong_object_type USING MESSAGE = 'invalid LC_COLLATE locale name: "' || %1$s || '"';
      END;
      """;

  private static final String MAY_DROP_DATABASE =
      """
      IF %1$s = pg_catalog.current_database() THEN
        RAISE object_in_use USING MESSAGE = 'cannot drop the currently open database';
      ELSIF NOT (SELECT pg_catalog.pg_has_role(datdba, 'USAGE') FROM pg_catalog.pg_database
          WHERE datname = %1$s) THEN
        RAISE insufficient_privilege USING MESSAGE = 'must be owner of database ' || %1$s;
      ELSIF EXISTS (SELECT FROM pg_catalog.pg_stat_activity
          WHERE datname = %1$s AND usesysid IS NOT NULL) THEN
        RAISE object_in_use
          USING MESSAGE = 'database "' || %1$s || '" is being accessed by other users';
      END IF;\
      """;

  private Probes() {}

  /** Has the server check the table's columns, and the user's privileges on it. */
  static String load(Plan plan, TocEntry data) {
    String table = Catalog.relationName(data).sql();
    List<String> columns =
        ColumnList.ofCopy(data.copyStatement(), plan.toc().encoding()).stream()
            .filter(column -> !(plan.settings().adapts() && column.equals("oid"))) // It is added.
            .map(Quoting::identifier)
            .toList();
    String values =
        columns.isEmpty()
            ? "DEFAULT VALUES"
            : "(%s) VALUES (%s)"
                .formatted(
                    String.join(", ", columns),
                    String.join(", ", Collections.nCopies(columns.size(), "DEFAULT")));
    RunSettings settings = plan.settings();
    // The rollback gives the lock back at once.
    String triggers =
        settings.loading().disablesTriggers()
                && !settings.adapts()
                && settings.identity().superuser().isEmpty()
            ? "SAVEPOINT probe; ALTER TABLE %s DISABLE TRIGGER ALL; ROLLBACK TO probe; RELEASE probe;"
                .formatted(table)
            : "";
    return "EXPLAIN INSERT INTO " + table + ' ' + values + ";\n" + triggers;
  }

  /** Empty if the entry is more than a plain setval. */
  static Optional<String> setval(Toc toc, TocEntry value) {
    Matcher call = SETVAL.matcher(value.definition());
    if (!call.matches()) {
      return Optional.empty();
    }
    return Optional.of(
        Snippets.block(
            """
            IF NOT pg_catalog.has_sequence_privilege(%s, 'UPDATE') THEN
              RAISE insufficient_privilege USING MESSAGE = 'permission denied for sequence ' || %s;
            END IF;\
            """
                .formatted(call.group(1), Snippets.literal(toc, value.tag()))));
  }

  /** Only a table's owner may add an index, a key or the like. */
  static String alter(Toc toc, ObjectName table) {
    return Snippets.block(
        """
        IF NOT (SELECT pg_catalog.pg_has_role(relowner, 'USAGE') FROM pg_catalog.pg_class
            WHERE oid = %s::pg_catalog.regclass) THEN
          RAISE insufficient_privilege USING MESSAGE = 'must be owner of table ' || %s;
        END IF;\
        """
            .formatted(Snippets.literal(toc, table.sql()), Snippets.literal(toc, table.name())));
  }

  static String createDatabase(Toc toc, SqlText sql) {
    StringBuilder checks = new StringBuilder(MAY_CREATE_DATABASE);
    for (String option : List.of("locale", "lc_collate", "lc_ctype")) {
      int at = sql.after(option, "=");
      if (at >= 0) {
        checks.append(HAS_LOCALE.formatted(Snippets.literal(toc, sql.get(at).value())));
      }
    }
    return Snippets.block(checks.toString());
  }

  static String dropDatabase(Toc toc, String name) {
    return Snippets.block(MAY_DROP_DATABASE.formatted(Snippets.literal(toc, name)));
  }
}
