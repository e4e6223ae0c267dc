package dev.pgleap.plan.table;

import dev.pgleap.api.PgleapException;
import dev.pgleap.plan.Anatomy;
import dev.pgleap.plan.EntrySql;
import dev.pgleap.plan.target.ObjectClass;
import dev.pgleap.plan.target.ObjectName;
import dev.pgleap.plan.target.Snippets;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.Optional;

/**
 * Undoes the target's default privileges on a new object. An archive's grants start from the
 * built-in ones: everything for the owner, and on routines and types for everyone.
 */
final class Privileges {
  private static final String RESET =
      """
      DECLARE
        object text := %s;
        acl pg_catalog.aclitem[];
        owner_id pg_catalog.oid;
        holder pg_catalog.oid;
      BEGIN
        SELECT o.%sacl, o.%2$sowner INTO acl, owner_id %s;
        IF acl IS NOT NULL THEN
          FOR holder IN SELECT DISTINCT grantee FROM pg_catalog.aclexplode(NULLIF(acl, '{}')) LOOP
            EXECUTE pg_catalog.format('REVOKE ALL ON %%s FROM %%s CASCADE', object,
              CASE holder WHEN 0 THEN 'PUBLIC' ELSE holder::pg_catalog.regrole::text END);
          END LOOP;
          EXECUTE pg_catalog.format('GRANT ALL ON %%s TO %s%%s', object, owner_id::pg_catalog.regrole);
        END IF;
      END;\
      """;

  private Privileges() {}

  /** Empty for an entry that default privileges do not reach. */
  static Optional<String> reset(Toc toc, TocEntry entry) throws PgleapException {
    ObjectClass type = ObjectClass.of(entry);
    String columnPrefix =
        switch (entry.kind()) {
          case TABLE, FOREIGN_TABLE, VIEW, MATERIALIZED_VIEW, SEQUENCE -> "rel";
          case TYPE, DOMAIN -> "typ";
          case FUNCTION, PROCEDURE -> "pro";
          case SCHEMA -> "nsp";
          default -> "";
        };
    if (type == null || columnPrefix.isEmpty()) {
      return Optional.empty();
    }
    ObjectName name = type.named(entry.schema(), entry.tag());
    String object =
        Anatomy.isRelation(entry) ? "TABLE " + name.sql() : EntrySql.ownedObject(entry).orElse("");
    boolean open = type == ObjectClass.TYPE || type == ObjectClass.ROUTINE;
    return Optional.of(
        Snippets.block(
            RESET.formatted(
                Snippets.literal(toc, object),
                columnPrefix,
                type.locate(toc, name),
                open ? "PUBLIC, " : "")));
  }
}
