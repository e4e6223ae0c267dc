package dev.pgleap.restore.adapt;

import dev.pgleap.api.Finding;
import dev.pgleap.api.Message;
import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.SqlText;
import dev.pgleap.db.SqlError;
import dev.pgleap.plan.adapt.Changes;
import dev.pgleap.plan.step.EntrySql;
import dev.pgleap.plan.step.Plan;
import dev.pgleap.plan.step.Step;
import dev.pgleap.plan.target.Cause;
import dev.pgleap.progress.Work;
import dev.pgleap.restore.session.JobConnection;
import dev.pgleap.sql.Quoting;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Gives a search path to the functions whose bodies name things without their schema. It holds only
 * schemas in which nobody could plant an object for the restoring user to run.
 */
final class SearchPaths {
  /** An undefined function, table or other object. */
  private static final Set<String> NOT_FOUND = Set.of("42883", "42P01", SqlError.UNDEFINED_OBJECT);

  /** Whether a check, index, trigger, column or domain of a table calls a function with a body. */
  private static final String CALLS_BODIES =
      """
      SELECT EXISTS (SELECT 1 FROM pg_catalog.pg_depend part
        JOIN pg_catalog.pg_depend call ON call.classid = part.classid AND call.objid = part.objid
        JOIN pg_catalog.pg_proc p ON p.tableoid = call.refclassid AND p.oid = call.refobjid
        JOIN pg_catalog.pg_language l ON l.oid = p.prolang
        WHERE l.lanname NOT IN ('c', 'internal') AND (part.refclassid, part.refobjid) IN (
          SELECT 'pg_catalog.pg_class'::pg_catalog.regclass, pg_catalog.to_regclass(%1$s)::pg_catalog.oid
          UNION ALL SELECT t.tableoid, t.oid FROM pg_catalog.pg_attribute a
            JOIN pg_catalog.pg_type t ON t.oid = a.atttypid AND t.typtype = 'd'
            WHERE a.attrelid = pg_catalog.to_regclass(%1$s)))\
      """;

  /** Whoever owns the table or the database can make the restore run code anyway. */
  private static final String TRUSTED_SCHEMAS =
      """
      WITH trusted AS (SELECT oid FROM pg_catalog.pg_roles WHERE rolname IN (current_user, %s)
        UNION SELECT relowner FROM pg_catalog.pg_class WHERE oid = pg_catalog.to_regclass(%s)
        UNION SELECT datdba FROM pg_catalog.pg_database WHERE datname = pg_catalog.current_database())
      SELECT nspname, NOT pg_catalog.has_schema_privilege('public', n.oid, 'CREATE')
        AND NOT EXISTS (SELECT 1 FROM pg_catalog.pg_roles r
          WHERE pg_catalog.has_schema_privilege(r.oid, n.oid, 'CREATE')
            AND r.rolname <> 'pg_database_owner'
            AND NOT EXISTS (SELECT 1 FROM trusted t WHERE pg_catalog.pg_has_role(r.oid, t.oid, 'MEMBER')))
      FROM pg_catalog.pg_namespace n WHERE nspname IN (%s)
      ORDER BY nspname <> %s, nspname <> 'public', nspname\
      """;

  /** Two jobs cannot alter one function at once. The key is arbitrary. */
  private static final String LOCK =
      "SELECT pg_catalog.pg_advisory_xact_lock(8099561829154910018);\n";

  private final Toc toc;
  private final Catalog catalog;
  private final Changes changes;
  private final Set<String> ownSchemas = new TreeSet<>(Set.of("public"));

  /** The schemas in which the archive's grants let others create objects, once they have run. */
  private final Set<String> openedLater = new HashSet<>();

  SearchPaths(Plan plan, Changes changes) {
    toc = plan.toc();
    catalog = plan.catalog().get();
    this.changes = changes;
    for (TocEntry entry : toc.entries()) {
      ownSchemas.add(Objects.requireNonNullElse(entry.schema(), ""));
      if (entry.kind() == EntryKind.EXTENSION) {
        SqlText sql = SqlText.of(toc, entry);
        ownSchemas.add(sql.get(sql.after("with", "schema")).value());
      }
    }
    ownSchemas.removeAll(Set.of("", "pg_catalog"));
    for (Step.OfEntry step : plan.entrySteps()) {
      if (step.is(EntryKind.ACL) && step.entry().definition().contains(" ON SCHEMA ")) {
        for (SqlText sql : SqlText.of(toc, step.entry()).statements()) {
          if (sql.is(0, "grant")
              && (sql.contains("all") || sql.contains("create"))
              && !sql.get(sql.after("to")).value().equals(step.entry().owner())) {
            openedLater.add(sql.get(sql.after("on", "schema")).value());
          }
        }
      }
    }
  }

  /** Rows that cannot be sent twice get the path beforehand, if any function could need it. */
  void load(TocEntry data, boolean repeatable, JobConnection connection, Work load)
      throws IOException {
    SqlError refused = null;
    if (repeatable) {
      try {
        load.run();
        return;
      } catch (SqlError e) {
        refused = e;
      }
    }
    List<String> schemas =
        (refused == null || NOT_FOUND.contains(refused.sqlState()))
                && connection.confirms(CALLS_BODIES.formatted(relation(data)))
            ? trustedSchemas(data, refused != null, connection)
            : List.of();
    if (!schemas.isEmpty()) {
      underPath(data, schemas, connection, load);
    } else if (refused == null) {
      load.run();
    } else {
      throw refused;
    }
  }

  /** Null if the entry has been created; else the refusal that stands. */
  @Nullable Refusal retry(TocEntry entry, Refusal refusal) throws IOException {
    if (!NOT_FOUND.contains(refusal.error().sqlState()) || !runsFunctions(entry)) {
      return refusal;
    }
    Set<TocEntry> used = new LinkedHashSet<>();
    addUsed(entry, used);
    List<TocEntry> functions = used.stream().filter(this::dependsOnPath).toList();
    JobConnection connection = refusal.connection();
    boolean ignoresSession =
        connection.session().serverVersion() >= 17_00_00
            && Set.of(EntryKind.INDEX, EntryKind.CONSTRAINT, EntryKind.MATERIALIZED_VIEW_DATA)
                .contains(entry.kind());
    if (functions.isEmpty()
        && (ignoresSession || used.stream().noneMatch(it -> it.kind() == EntryKind.EXTENSION))) {
      return refusal;
    }
    try {
      List<String> schemas = trustedSchemas(entry, true, connection);
      if (schemas.isEmpty()) {
        return refusal;
      } else if (ignoresSession) {
        withPathOn(functions, entry, schemas, refusal);
      } else {
        underPath(entry, schemas, connection, () -> connection.execute(refusal.sql()));
      }
      return null;
    } catch (SqlError e) {
      return new Refusal(refusal.sql(), e, connection);
    }
  }

  private void underPath(TocEntry entry, List<String> schemas, JobConnection connection, Work work)
      throws IOException {
    boolean nested = connection.inTransaction();
    String before = String.valueOf(connection.session().value("SHOW search_path"));
    // An old archive's own statements rely on the path that they have.
    String path = (toc.searchPath() == null ? before + ", " : "") + path(schemas) + ", pg_temp";
    connection.atomically(
        () -> {
          connection.execute(setLocally(path));
          work.run();
          if (nested) {
            connection.execute(setLocally(before));
          }
        });
    changes.adapted(
        Cause.SEARCH_PATH,
        entry,
        "restored %s under the search path %s, for the functions that are called"
            .formatted(catalog.describe(entry), toc.encoding().display(path(schemas))),
        null);
  }

  /**
   * From version 17 only a function's own path reaches index builds and refreshes. It stays, for
   * ANALYZE, REINDEX and REFRESH, unless it would hold a schema that others can write to later.
   */
  private void withPathOn(
      List<TocEntry> functions, TocEntry entry, List<String> schemas, Refusal refusal)
      throws IOException {
    boolean stays = schemas.stream().noneMatch(openedLater::contains);
    StringBuilder set = new StringBuilder(LOCK);
    StringBuilder reset = new StringBuilder();
    for (TocEntry function : functions) {
      String alter = "ALTER " + EntrySql.ownedObject(function).orElseThrow();
      set.append(alter + " SET search_path = " + path(schemas) + ", pg_temp;\n");
      reset.append(stays ? "" : alter + " RESET search_path;\n");
    }
    JobConnection connection = refusal.connection();
    connection.atomically(() -> connection.execute(set + refusal.sql() + reset));
    for (TocEntry function : functions) {
      changes.adapted(
          Cause.SEARCH_PATH,
          function,
          "set the search path %s on %s, %s"
              .formatted(
                  toc.encoding().display(path(schemas)),
                  catalog.describe(function),
                  stays ? "for indexes and refreshes" : "only to build " + catalog.describe(entry)),
          stays ? null : "write schemas into its body, or ANALYZE, REINDEX and REFRESH will fail");
    }
  }

  /** The entry's own schema comes first, then public. */
  private List<String> trustedSchemas(TocEntry entry, boolean needed, JobConnection connection)
      throws IOException {
    String query =
        TRUSTED_SCHEMAS.formatted(
            toc.literal(Objects.requireNonNullElse(entry.owner(), "")),
            relation(catalog.outermost(entry)),
            ownSchemas.stream().map(toc::literal).collect(Collectors.joining(", ")),
            toc.literal(Objects.requireNonNullElse(entry.schema(), "")));
    List<List<@Nullable String>> rows = new ArrayList<>();
    connection.atomically(() -> rows.addAll(connection.session().query(query)));
    List<String> trusted = new ArrayList<>();
    for (List<@Nullable String> row : rows) {
      String schema = String.valueOf(row.get(0));
      if ("t".equals(row.get(1))) {
        trusted.add(schema);
      } else if (needed) {
        changes.tell(
            Cause.SEARCH_PATH,
            Finding.Kind.WARNING,
            null,
            Message.warning(
                "schema %s stays out of the search path, because other roles can create objects in it"
                    .formatted(changes.name(schema)),
                "if a function needs it, revoke CREATE on the schema and restore again"));
      }
    }
    return trusted;
  }

  /** Follows views, operators and the like, but not the tables that the entry only reads. */
  private void addUsed(TocEntry entry, Set<TocEntry> used) {
    List<TocEntry> direct = new ArrayList<>(catalog.dependencies(entry));
    if (entry.kind() == EntryKind.MATERIALIZED_VIEW_DATA) {
      direct.add(catalog.outermost(entry));
    }
    for (TocEntry dependency : direct) {
      if (!Catalog.isTable(dependency) && used.add(dependency)) {
        addUsed(dependency, used);
      }
    }
  }

  private boolean dependsOnPath(TocEntry function) {
    if (function.kind() != EntryKind.FUNCTION) {
      return false;
    }
    SqlText sql = SqlText.of(toc, function);
    return !Set.of("c", "internal").contains(sql.get(sql.after("language")).value())
        && !sql.mentions("search_path");
  }

  private static boolean runsFunctions(TocEntry entry) {
    return switch (entry.kind()) {
      case TABLE, INDEX, CONSTRAINT, CHECK_CONSTRAINT, MATERIALIZED_VIEW, MATERIALIZED_VIEW_DATA ->
          true;
      default -> false;
    };
  }

  private String relation(TocEntry entry) {
    return toc.literal(Catalog.relationName(entry).sql());
  }

  private String setLocally(String path) {
    return "SELECT pg_catalog.set_config('search_path', " + toc.literal(path) + ", true)";
  }

  private static String path(List<String> schemas) {
    return schemas.stream().map(Quoting::identifier).collect(Collectors.joining(", "));
  }
}
