package dev.pgleap.plan;

import dev.pgleap.api.RestoreFlag;
import dev.pgleap.api.RestoreOptions;
import dev.pgleap.plan.step.Step;
import dev.pgleap.sql.Quoting;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.TocEntry;
import java.util.function.UnaryOperator;

/** Rewrites steps for the options that set owners, tablespaces and access methods aside. */
record EntrySettings(RestoreOptions options) implements UnaryOperator<Step> {
  @Override
  public Step apply(Step any) {
    if (!(any instanceof Step.OfEntry step)) {
      return any;
    }
    boolean noOwner = options.has(RestoreFlag.NO_OWNER);
    boolean noTablespace = options.has(RestoreFlag.NO_TABLESPACES);
    boolean noMethod = options.has(RestoreFlag.NO_TABLE_ACCESS_METHOD);
    if (noOwner || noTablespace || noMethod) {
      step =
          step.with(
              step.entry()
                  .with(
                      copy -> {
                        copy.owner = noOwner ? null : copy.owner;
                        copy.tablespace = noTablespace ? null : copy.tablespace;
                        copy.accessMethod = noMethod ? null : copy.accessMethod;
                      }));
    }
    return step instanceof Step.Define define && define.setsOwner() ? withOwnership(define) : step;
  }

  private Step withOwnership(Step.Define step) {
    TocEntry entry = step.entry();
    boolean isSchema = entry.kind() == EntryKind.SCHEMA;
    if (options.has(RestoreFlag.NO_OWNER)) {
      // Old archives name the owner in CREATE SCHEMA.
      String bare = "CREATE SCHEMA " + Quoting.identifier(entry.tag()) + ";\n";
      return new Step.Define(
          isSchema && !entry.isOnlyComment() ? entry.withDefinition(bare) : entry,
          step.content(),
          false);
    }
    // A schema that is not created, such as public, cannot get its owner by being created as one.
    boolean ownedByCreation =
        options.has(RestoreFlag.USE_SET_SESSION_AUTHORIZATION)
            && !(isSchema && entry.isOnlyComment());
    return new Step.Define(entry, step.content(), !ownedByCreation);
  }
}
