package dev.pgleap.plan;

import dev.pgleap.api.MessageListener;
import dev.pgleap.api.PgleapException;
import dev.pgleap.catalog.ObjectClass;
import dev.pgleap.catalog.ObjectName;
import dev.pgleap.plan.step.Plan;
import dev.pgleap.plan.step.Roles;
import dev.pgleap.plan.step.Step;
import dev.pgleap.plan.target.Cause;
import dev.pgleap.plan.target.ObjectLookup;
import dev.pgleap.plan.target.Snippets;
import dev.pgleap.plan.target.Target;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The rewrite of {@code --create-roles}. */
final class MissingRoles {
  private MissingRoles() {}

  /** Without a target, each step looks for its role when it runs. */
  static Plan created(Plan plan, @Nullable Target target, MessageListener messages)
      throws PgleapException {
    Toc toc = plan.toc();
    List<Step> creations = new ArrayList<>();
    DumpedRoles dumped = new DumpedRoles(toc);
    List<String> kept = new ArrayList<>();
    for (String role : dumped.withTheirGroups(Roles.needed(plan))) {
      String definition = dumped.definition(role);
      ObjectName name = ObjectClass.ROLE.named(role);
      if (Roles.isPredefined(role) || (target != null && target.has(name))) {
        if (definition != null) {
          kept.add(toc.encoding().display(role));
        }
        continue;
      }
      if (target != null) {
        String how = definition == null ? ", without login" : ", as the dump defines it";
        Cause.ROLE_MISSING.adapted(messages, toc, null, "creating role " + name.display(toc) + how);
      }
      String create = definition == null ? "CREATE ROLE " + name.sql() + " NOLOGIN;\n" : definition;
      String sql = "IF NOT %s THEN\n  %sEND IF;".formatted(ObjectLookup.exists(toc, name), create);
      creations.add(
          new Step.Change(Step.Verb.CREATE, EntryKind.ROLE, null, role, Snippets.block(sql)));
    }
    if (!kept.isEmpty()) {
      messages.report(DumpedRoles.kept(kept));
    }
    List<Step> steps = plan.steps();
    if (plan.settings().identity().lendsPrivileges()) {
      creations.addAll(Memberships.granted(plan));
      steps = Memberships.grantingAsMember(plan);
    }
    // Drops come first, and need the owner's rights.
    boolean beforeDrops = !plan.drops().isEmpty();
    creations.addAll(beforeDrops ? plan.drops() : steps);
    return beforeDrops ? plan.with(creations, steps) : plan.with(plan.drops(), creations);
  }
}
