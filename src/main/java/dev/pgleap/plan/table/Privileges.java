package dev.pgleap.plan.table;

import dev.pgleap.api.PgleapException;
import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.ObjectClass;
import dev.pgleap.catalog.ObjectName;
import dev.pgleap.plan.step.EntrySql;
import dev.pgleap.plan.step.Plan;
import dev.pgleap.plan.step.Step;
import dev.pgleap.plan.target.ObjectLookup;
import dev.pgleap.plan.target.Snippets;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Undoes the target's default privileges on a new object. An archive's grants start from the
 * built-in ones: everything for the owner, and on routines and types for everyone.
 */
public final class Privileges {
  private static final String RESET =
      """
      DECLARE
        object text;
        acl pg_catalog.aclitem[];
        owner_id pg_catalog.oid;
        holder pg_catalog.oid;
      BEGIN
        FOR object, acl, owner_id IN SELECT %s, o.%sacl, o.%2$sowner %s AND o.%2$sacl IS NOT NULL LOOP
          FOR holder IN SELECT DISTINCT grantee FROM pg_catalog.aclexplode(NULLIF(acl, '{}')) LOOP
            EXECUTE pg_catalog.format('REVOKE ALL ON %%s FROM %%s CASCADE', object,
              CASE holder WHEN 0 THEN 'PUBLIC' ELSE holder::pg_catalog.regrole::text END);
          END LOOP;
          EXECUTE pg_catalog.format('GRANT ALL ON %%s TO %s%%s', object, owner_id::pg_catalog.regrole);
        END LOOP;
      END;\
      """;

  private Privileges() {}

  /** The plan, with a step before its grants that resets those relations. */
  public static Plan withoutDefaults(Plan plan, List<TocEntry> relations) {
    if (relations.isEmpty()) {
      return plan;
    }
    String sql = resetRelations(plan.toc(), relations);
    List<Step> steps = new ArrayList<>(plan.steps());
    steps.add(0, new Step.Change(Step.Verb.ALTER, EntryKind.ACL, null, "default privileges", sql));
    return plan.with(plan.drops(), steps);
  }

  /** One statement for all, since a table may have tens of thousands of partitions. */
  public static String resetRelations(Toc toc, List<TocEntry> relations) {
    String names =
        relations.stream()
            .map(each -> Snippets.literal(toc, Catalog.relationName(each).sql()))
            .collect(Collectors.joining(",\n    "));
    return Snippets.block(
        RESET.formatted(
            "'TABLE ' || o.oid::pg_catalog.regclass::text",
            "rel",
            "FROM pg_catalog.pg_class o WHERE o.oid = ANY (ARRAY["
                + names
                + "]::pg_catalog.regclass[])",
            ""));
  }

  static String resetSchema(Toc toc, ObjectName schema) {
    return reset(toc, schema, "SCHEMA " + schema.sql(), "nsp");
  }

  /** Empty for an entry that default privileges do not reach. */
  static Optional<String> reset(Toc toc, TocEntry entry) throws PgleapException {
    ObjectClass type = ObjectClass.of(entry);
    String columnPrefix =
        switch (entry.kind()) {
          case SEQUENCE, VIEW, MATERIALIZED_VIEW -> "rel";
          case TYPE, DOMAIN -> "typ";
          case FUNCTION, PROCEDURE, AGGREGATE -> "pro";
          case SCHEMA -> "nsp";
          default -> "";
        };
    if (type == null || columnPrefix.isEmpty() || entry.isOnlyComment()) {
      return Optional.empty();
    }
    ObjectName name = type.named(entry.schema(), entry.tag());
    String object =
        Catalog.isRelation(entry) ? "TABLE " + name.sql() : EntrySql.ownedObject(entry).orElse("");
    return Optional.of(reset(toc, name, object, columnPrefix));
  }

  private static String reset(Toc toc, ObjectName name, String object, String columnPrefix) {
    boolean open = name.type() == ObjectClass.TYPE || name.type() == ObjectClass.ROUTINE;
    return Snippets.block(
        RESET.formatted(
            // GRANT has no syntax for aggregates, and takes them as functions of their plain types.
            object.startsWith("AGGREGATE ")
                ? "'FUNCTION ' || o.oid::pg_catalog.regprocedure::text"
                : Snippets.literal(toc, object),
            columnPrefix,
            ObjectLookup.locate(toc, name),
            open ? "PUBLIC, " : ""));
  }
}
