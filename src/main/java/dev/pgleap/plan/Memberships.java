package dev.pgleap.plan;

import dev.pgleap.api.PgleapException;
import dev.pgleap.catalog.SqlText;
import dev.pgleap.plan.step.EntrySql;
import dev.pgleap.plan.step.Plan;
import dev.pgleap.plan.step.Roles;
import dev.pgleap.plan.step.Step;
import dev.pgleap.plan.target.Snippets;
import dev.pgleap.sql.Quoting;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Lets a user who is no superuser act for owners and grantors, as a member of their roles. The SQL
 * decides when it runs, so it suits a script, {@code --role} and a resumed restore alike.
 */
final class Memberships {
  /** Since version 16 a role's creator may grant it, but is no member by default. */
  private static final String JOIN =
      """
      DECLARE
        wanted pg_catalog.name;
        since_16 boolean := pg_catalog.current_setting('server_version_num')::integer >= 160000;
      BEGIN
        FOR wanted IN SELECT rolname FROM pg_catalog.pg_roles WHERE rolname IN (%s)
            AND NOT (pg_catalog.pg_has_role(oid, 'USAGE')
              AND pg_catalog.pg_has_role(oid, CASE WHEN since_16 THEN 'SET' ELSE 'MEMBER' END))
            ORDER BY rolname LOOP
          BEGIN
            EXECUTE pg_catalog.format('GRANT %%I TO CURRENT_USER', wanted)
              || CASE WHEN since_16 THEN ' WITH INHERIT TRUE, SET TRUE' ELSE '' END;
            RAISE INFO 'granted role %% to %%, who needs it to restore its objects and grants',
              pg_catalog.quote_ident(wanted), pg_catalog.quote_ident(current_user)
              USING ERRCODE = '%s';
          EXCEPTION WHEN insufficient_privilege OR invalid_grant_operation THEN
            RAISE WARNING 'could not grant role %% to %%: %%',
              pg_catalog.quote_ident(wanted), pg_catalog.quote_ident(current_user), SQLERRM
              USING ERRCODE = '%2$s',
                HINT = 'have it granted, or put another role in its place with --map-role';
          END;
        END LOOP;
      END;\
      """;

  private Memberships() {}

  /** The step that grants the user the roles that the plan acts for; none if it needs none. */
  static List<Step> granted(Plan plan) {
    String roles =
        Roles.actedFor(plan).stream()
            .filter(role -> !Roles.isPredefined(role))
            .map(role -> Snippets.literal(plan.toc(), role))
            .collect(Collectors.joining(", "));
    String sql = Snippets.block(JOIN.formatted(roles, Snippets.NOTICE_FOR_USER));
    return roles.isEmpty()
        ? List.of()
        : List.of(new Step.Change(Step.Verb.ALTER, EntryKind.ROLE, null, "memberships", sql));
  }

  /** The steps with SET ROLE for a grantor, since only a superuser may set the session's user. */
  static List<Step> grantingAsMember(Plan plan) throws PgleapException {
    String role = plan.settings().identity().role();
    String back =
        role == null
            ? "RESET ROLE;\n"
            : "SET ROLE " + Quoting.identifier(Roles.raw(plan.toc(), role)) + ";\n";
    Set<Integer> delegated = new HashSet<>();
    for (Step.OfEntry step : plan.entrySteps()) {
      if (step.is(EntryKind.ACL) && step.entry().definition().contains(" WITH GRANT OPTION")) {
        step.entry().dependencies().stream().limit(1).forEach(delegated::add);
      }
    }
    return plan.steps().stream()
        .map(
            step ->
                step instanceof Step.Define acl
                        && acl.is(EntryKind.ACL)
                        && acl.entry().dependencies().stream().anyMatch(delegated::contains)
                    ? acl.with(withSetRole(plan.toc(), acl.entry(), back))
                    : step)
        .toList();
  }

  private static TocEntry withSetRole(Toc toc, TocEntry acl, String back) {
    String asOwner = asOwner(toc, acl);
    StringBuilder sql = new StringBuilder(asOwner);
    for (SqlText statement : SqlText.of(toc, acl).statements()) {
      if (statement.is(0, "set", "session", "authorization")) {
        sql.append("SET ROLE ").append(Quoting.identifier(statement.get(3).value())).append(";\n");
      } else if (statement.is(0, "reset", "session", "authorization")) {
        sql.append(back).append(asOwner);
      } else if (statement.size() > 0) {
        sql.append(statement.sql().strip()).append('\n');
      }
    }
    return acl.withDefinition(sql + (asOwner.isEmpty() ? "" : back));
  }

  /** Else the server records as grantor whichever of the user's roles has the grant option. */
  private static String asOwner(Toc toc, TocEntry acl) {
    String owner = acl.owner();
    if (owner == null || owner.isEmpty() || EntrySql.isLargeObjectGroup(acl)) {
      return "";
    }
    String schema = acl.schema() == null || acl.schema().isEmpty() ? "pg_catalog" : acl.schema();
    return Snippets.block(
        """
        IF pg_catalog.current_setting('is_superuser') = 'off' AND pg_catalog.pg_has_role(%1$s, 'USAGE')
            AND pg_catalog.has_schema_privilege(%1$s, %2$s, 'USAGE') THEN
          SET ROLE %3$s;
        END IF;\
        """
            .formatted(
                Snippets.literal(toc, owner),
                Snippets.literal(toc, schema),
                Quoting.identifier(owner)));
  }
}
