package dev.pgleap.restore.adapt;

import dev.pgleap.api.Finding;
import dev.pgleap.api.Message;
import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.SqlText;
import dev.pgleap.db.SqlError;
import dev.pgleap.plan.adapt.Changes;
import dev.pgleap.plan.step.Pass;
import dev.pgleap.plan.step.Roles;
import dev.pgleap.plan.step.Step;
import dev.pgleap.plan.target.Cause;
import dev.pgleap.sql.Quoting;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Does without the roles, owners, grants and settings that are beyond the user's rights. */
final class RoleRetries {
  private final Catalog catalog;
  private final Toc toc;
  private final Omissions omissions;
  private final Changes changes;
  private final Set<String> uncreated = ConcurrentHashMap.newKeySet();

  RoleRetries(Catalog catalog, Omissions omissions, Changes changes) {
    this.catalog = catalog;
    toc = catalog.toc();
    this.omissions = omissions;
    this.changes = changes;
  }

  /** Carries on without a role that the user may not create. */
  boolean doWithout(Step.Change change, Refusal refusal) {
    if (change.kind() != EntryKind.ROLE || !refusal.is(Refusal.INSUFFICIENT_PRIVILEGE)) {
      return false;
    }
    uncreated.add(change.name());
    changes.skipped(
        Cause.NOT_PERMITTED,
        null,
        "left out role %s and the grants to it: %s"
            .formatted(changes.name(change.name()), refusal.reason(toc)));
    return true;
  }

  /** Whether the entry failed for want of a role that cannot be had. */
  boolean lacksRole(Refusal refusal, TocEntry entry) {
    SqlText sql = new SqlText(toc, refusal.sql());
    // Grants may be made under SET ROLE, alone or in a block.
    boolean switchesRole = sql.is(0, "set", "role") || sql.is(0, "do");
    return (refusal.is(SqlError.UNDEFINED_OBJECT) || switchesRole)
        && Roles.needed(toc, List.of(entry)).stream()
            .anyMatch(role -> uncreated.contains(role) && (sql.mentions(role) || sql.is(0, "do")))
        && (Pass.of(entry) == Pass.ACL
            || switch (entry.kind()) {
              case POLICY, USER_MAPPING, DATABASE_PROPERTIES -> true;
              default -> false;
            });
  }

  /** Leaves an object with the owner that it has, if it cannot be given to the archive's. */
  boolean keepOwner(TocEntry entry, Refusal refusal) throws IOException {
    String owner = entry.owner();
    if (owner == null
        || !refusal.sql().strip().endsWith(" OWNER TO " + Quoting.identifier(owner) + ';')
        || !(refusal.is(Refusal.INSUFFICIENT_PRIVILEGE) || uncreated.contains(owner))) {
      return false;
    }
    changes.adapted(
        Cause.NOT_PERMITTED,
        null,
        "objects that cannot be given to role %s keep their owner here (-v lists them)"
            .formatted(changes.name(owner)),
        "put another role in its place with --map-role");
    changes.tell(
        Cause.NOT_PERMITTED,
        Finding.Kind.ADAPTATION,
        entry,
        Message.verbose(catalog.describe(entry) + " keeps its owner: " + refusal.reason(toc)));
    String isSuperuser =
        "SELECT rolsuper FROM pg_catalog.pg_roles WHERE rolname = " + toc.literal(owner);
    if (actsAsOwner(entry) && !refusal.connection().confirms(isSuperuser)) {
      omissions.withhold(
          entry, "it would act with your rights, not those of " + changes.name(owner), refusal);
    }
    return true;
  }

  /**
   * Runs as much of an entry of grants or settings as the server takes, but no grant behind a
   * REVOKE that failed. Returns the first error that the user's rights do not explain.
   */
  @Nullable SqlError runOneByOne(TocEntry entry, Refusal whole) throws IOException {
    List<SqlError> errors = new ArrayList<>();
    whole.connection().atomically(() -> runEach(entry, whole, errors));
    return errors.isEmpty() ? null : errors.get(0);
  }

  private void runEach(TocEntry entry, Refusal whole, List<SqlError> errors) throws IOException {
    boolean isSettings = entry.kind() == EntryKind.DATABASE_PROPERTIES;
    boolean revokeFailed = false;
    for (SqlText sql : new SqlText(toc, whole.sql()).statements()) {
      boolean revokes = sql.after("revoke") >= 0;
      if (sql.size() == 0 || (revokeFailed && !revokes && sql.after("grant") >= 0)) {
        continue;
      }
      Refusal refusal = whole.attempt(sql.sql());
      if (refusal == null || lacksRole(refusal, entry)) {
        continue;
      }
      if (refusal.is(Refusal.INSUFFICIENT_PRIVILEGE)
          || (isSettings && refusal.is(Refusal.INVALID_PARAMETER, SqlError.UNDEFINED_OBJECT))) {
        // A setting's value may be a secret.
        String what =
            isSettings
                ? "a setting of database " + changes.name(entry.tag())
                : toc.encoding().display(sql.sql().strip().replaceFirst(";$", ""));
        changes.skipped(
            Cause.NOT_PERMITTED, entry, "left out %s: %s".formatted(what, refusal.reason(toc)));
      } else {
        errors.add(refusal.error());
      }
      revokeFailed |= revokes;
    }
    if (revokeFailed) {
      omissions.withholdBehind(entry, whole);
    }
  }

  /** Whether those who use the object get the rights of its owner. */
  private boolean actsAsOwner(TocEntry entry) {
    return switch (entry.kind()) {
      case VIEW, MATERIALIZED_VIEW -> true;
      case FUNCTION, PROCEDURE -> SqlText.of(toc, entry).contains("security", "definer");
      case TABLE -> catalog.parts(entry).stream().anyMatch(part -> part.kind() == EntryKind.RULE);
      default -> false;
    };
  }
}
