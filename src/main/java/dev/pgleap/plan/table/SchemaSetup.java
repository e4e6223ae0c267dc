package dev.pgleap.plan.table;

import dev.pgleap.api.RestoreFlag;
import dev.pgleap.api.RestoreOptions;
import dev.pgleap.catalog.ObjectClass;
import dev.pgleap.catalog.ObjectName;
import dev.pgleap.catalog.SchemaNames;
import dev.pgleap.catalog.SqlText;
import dev.pgleap.plan.step.Step;
import dev.pgleap.plan.target.ObjectLookup;
import dev.pgleap.plan.target.Snippets;
import dev.pgleap.plan.target.TargetFacts;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Brings a schema to the state from which the archive's grants and comment on it start. For {@code
 * public} that is what a new database has, which no entry says.
 */
final class SchemaSetup {
  private static final String PUBLIC = TargetFacts.PUBLIC.name();

  private final Toc toc;
  private final PickedEntries picked;
  private final RestoreOptions options;

  SchemaSetup(Toc toc, PickedEntries picked, RestoreOptions options) {
    this.toc = toc;
    this.picked = picked;
    this.options = options;
  }

  /** The entries that define the schema and give it its grants, comment and labels. */
  List<TocEntry> entriesOf(String schema) {
    return toc.entries().stream().filter(entry -> schema.equals(subjectOf(toc, entry))).toList();
  }

  /** The schema that the entry defines, grants, comments on or labels; otherwise null. */
  static @Nullable String subjectOf(Toc toc, TocEntry entry) {
    return switch (entry.kind()) {
      case SCHEMA -> entry.tag();
      case ACL, COMMENT, SECURITY_LABEL -> {
        // Old archives tag these with the bare name.
        SqlText sql = new SqlText(toc, SchemaNames.of(entry).isEmpty() ? entry.definition() : "");
        int name = sql.after("on", "schema");
        yield name < 0 ? null : sql.get(name).value();
      }
      default -> null;
    };
  }

  /** The entry, with nothing left to do but to give the schema to its owner. */
  static TocEntry withoutCreation(TocEntry entry) {
    return entry.kind() == EntryKind.SCHEMA ? entry.withDefinition("-- created above\n") : entry;
  }

  /** Creates the schema if the target lacks it. */
  Optional<Step> creation(String schema, String archivedAs) {
    ObjectName name = ObjectClass.SCHEMA.named(schema);
    Condition lacking = Condition.lacks(name);
    if (!picked.mayHold(lacking)) {
      return Optional.empty();
    }
    String sql =
        "CREATE SCHEMA %s;\n%s%s"
            .formatted(name.sql(), Privileges.resetSchema(toc, name), baseline(name, archivedAs));
    return Optional.of(change(Step.Verb.CREATE, schema, picked.provided(lacking, sql)));
  }

  /** Takes back a live schema's grants and comment, where the user has the right to. */
  Step reset(String schema, String archivedAs) {
    ObjectName name = ObjectClass.SCHEMA.named(schema);
    String sql =
        "COMMENT ON SCHEMA %s IS NULL;\n%s%s"
            .formatted(name.sql(), Privileges.resetSchema(toc, name), baseline(name, archivedAs));
    return change(Step.Verb.ALTER, schema, ifOwned(name, "true", sql));
  }

  /** Gives a {@code public} that was created by hand, and so has no grants, those of a new one. */
  Optional<Step> completion(String schema, String archivedAs) {
    ObjectName name = ObjectClass.SCHEMA.named(schema);
    return Optional.of(baseline(name, archivedAs))
        .filter(sql -> !sql.isEmpty())
        .map(sql -> change(Step.Verb.ALTER, schema, ifOwned(name, "o.nspacl IS NULL", sql)));
  }

  private String baseline(ObjectName schema, String archivedAs) {
    int release = dumpRelease();
    if (!archivedAs.equals(PUBLIC) || release < 11) {
      return "";
    }
    StringBuilder sql = new StringBuilder();
    if (!options.has(RestoreFlag.NO_PRIVILEGES)) {
      String privileges = release < 15 ? "ALL" : "USAGE";
      sql.append("GRANT %s ON SCHEMA %s TO PUBLIC;\n".formatted(privileges, schema.sql()));
    }
    if (!options.has(RestoreFlag.NO_COMMENTS) && schema.name().equals(PUBLIC)) {
      sql.append("COMMENT ON SCHEMA public IS 'standard public schema';\n");
    }
    if (!options.has(RestoreFlag.NO_OWNER) && release >= 15) {
      sql.append(
          Snippets.onlyIf(
              "pg_catalog.pg_has_role(pg_catalog.to_regrole('pg_database_owner'), 'USAGE')",
              "ALTER SCHEMA " + schema.sql() + " OWNER TO pg_database_owner"));
    }
    return sql.toString();
  }

  /** That of pg_dump, which decides what goes without saying. */
  private int dumpRelease() {
    String version = Objects.requireNonNullElse(toc.header().dumpVersion(), "");
    return Integer.parseInt("0" + version.replaceFirst("(?s)^(\\d{0,4}).*", "$1"));
  }

  private String ifOwned(ObjectName schema, String condition, String sql) {
    return Snippets.onlyIf(
        "EXISTS (SELECT 1 %s AND %s AND pg_catalog.pg_has_role(o.nspowner, 'USAGE'))"
            .formatted(ObjectLookup.locate(toc, schema), condition),
        sql);
  }

  private static Step change(Step.Verb verb, String schema, String sql) {
    return new Step.Change(verb, EntryKind.SCHEMA, null, schema, sql);
  }
}
