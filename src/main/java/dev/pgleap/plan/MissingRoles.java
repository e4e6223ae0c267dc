package dev.pgleap.plan;

import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.catalog.ObjectClass;
import dev.pgleap.catalog.ObjectName;
import dev.pgleap.plan.step.Plan;
import dev.pgleap.plan.step.Roles;
import dev.pgleap.plan.step.Step;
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
  static Plan created(Plan plan, @Nullable Target target, MessageListener messages) {
    Toc toc = plan.toc();
    List<Step> creations = new ArrayList<>();
    for (String role : Roles.needed(plan)) {
      ObjectName name = ObjectClass.ROLE.named(role);
      if (Roles.isPredefined(role) || (target != null && target.has(name))) {
        continue;
      }
      if (target != null) {
        messages.report(Message.note("creating role " + name.display(toc) + ", without login"));
      }
      String sql =
          "IF NOT %s THEN\n  CREATE ROLE %s NOLOGIN;\nEND IF;"
              .formatted(ObjectLookup.exists(toc, name), name.sql());
      creations.add(
          new Step.Change(Step.Verb.CREATE, EntryKind.ROLE, null, role, Snippets.block(sql)));
    }
    // Drops come first, and may run as the owner.
    boolean beforeDrops = plan.settings().identity().switchesUser() && !plan.drops().isEmpty();
    creations.addAll(beforeDrops ? plan.drops() : plan.steps());
    return beforeDrops ? plan.with(creations, plan.steps()) : plan.with(plan.drops(), creations);
  }
}
