package dev.pgleap.plan.fit;

import dev.pgleap.api.Finding;
import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.ObjectClass;
import dev.pgleap.catalog.ObjectName;
import dev.pgleap.catalog.SqlText;
import dev.pgleap.plan.step.Plan;
import dev.pgleap.plan.step.Step;
import dev.pgleap.plan.target.Cause;
import dev.pgleap.plan.target.TargetFacts;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Leaves alone the schemas and extensions that the target has, where creating them must fail. */
final class ExistingObjects {
  private final Plan plan;
  private final Toc toc;
  private final TargetFacts facts;
  private final Set<ObjectName> kept;
  private final MessageListener messages;

  /** {@code kept} is what {@code --clean} was to drop and does not. */
  ExistingObjects(Plan plan, TargetFacts facts, Set<ObjectName> kept, MessageListener messages) {
    this.plan = plan;
    toc = plan.toc();
    this.facts = facts;
    this.kept = kept;
    this.messages = messages;
  }

  static boolean isPublic(TocEntry entry) {
    return entry.kind() == EntryKind.SCHEMA && entry.tag().equals(TargetFacts.PUBLIC.name());
  }

  Plan leaveAlone() {
    List<Step> steps = new ArrayList<>();
    for (Step step : plan.steps()) {
      Step fitted = step instanceof Step.Define define ? fitted(define) : step;
      if (fitted != null) {
        steps.add(fitted);
      }
    }
    if (kept.stream().anyMatch(name -> name.type() == ObjectClass.EXTENSION)) {
      plan.dataEntries().forEach(this::warnIfExtensionsTable);
    }
    return plan.with(plan.drops(), steps);
  }

  private @Nullable Step fitted(Step.Define step) {
    return switch (step.entry().kind()) {
      case SCHEMA -> schema(step);
      case EXTENSION -> isLeftAlone(step.entry()) ? null : step;
      case COMMENT -> isOthersComment(step.entry()) ? null : step;
      default -> step;
    };
  }

  /** The schema still gets its owner, as {@code public} does from a dump of a whole database. */
  private Step schema(Step.Define step) {
    TocEntry entry = step.entry();
    ObjectName name = ObjectClass.SCHEMA.named(entry.tag());
    if (entry.isOnlyComment()) {
      return step;
    }
    if (isPublic(entry)) {
      if (!facts.has(name) || dropsPublic()) {
        return step;
      }
      Message message = Message.verbose("schema public is there already");
      Cause.ALREADY_EXISTS.tell(messages, Finding.Kind.ADAPTATION, toc, entry, message);
    } else if (kept.contains(name)) {
      tellKept(entry, name);
    } else {
      return step;
    }
    return new Step.Define(entry.withDefinition(""), step.content(), entry.hasOwner());
  }

  private boolean dropsPublic() {
    return Drops.entriesOf(plan).stream()
        .filter(ExistingObjects::isPublic)
        .anyMatch(drop -> Objects.requireNonNullElse(drop.dropStatement(), "").startsWith("DROP"));
  }

  private boolean isLeftAlone(TocEntry extension) {
    ObjectName name = ObjectClass.EXTENSION.named(extension.tag());
    if (facts.belongsToOthers(name)) {
      String text =
          " is there already and has another owner, so it is left alone, with its comment";
      Cause.ALREADY_EXISTS.skipped(messages, toc, extension, name.describe(toc) + text);
      return true;
    }
    if (kept.contains(name)) {
      tellKept(extension, name);
    }
    return false;
  }

  /** Leaving out the comment that every database has on {@code public} loses nothing. */
  private boolean isOthersComment(TocEntry comment) {
    if (comment.tag().startsWith("EXTENSION ")) {
      return facts.belongsToOthers(
          ObjectClass.EXTENSION.named(SqlText.of(toc, comment).get(3).value()));
    }
    return comment.tag().startsWith("SCHEMA ")
        && comment
            .definition()
            .replace("\"", "")
            .startsWith("COMMENT ON SCHEMA public IS 'standard public schema';")
        && facts.belongsToOthers(TargetFacts.PUBLIC);
  }

  private void tellKept(TocEntry entry, ObjectName name) {
    String text = " is not dropped, because objects that are not part of this restore need it";
    Cause.DROP_BLOCKED.adapted(messages, toc, entry, name.describe(toc) + text);
  }

  /** The archive does not say which extension a table belongs to. */
  private void warnIfExtensionsTable(TocEntry data) {
    ObjectName table = Catalog.relationName(data);
    if (LoadOrder.lacksTable(toc, data) && facts.has(table)) {
      String text = "%s may keep its rows along with its extension; the archive's rows are added";
      Message warning = Message.warning(text.formatted(table.display(toc)), null);
      Cause.TABLE_HAS_ROWS.tell(messages, Finding.Kind.WARNING, toc, data, warning);
    }
  }
}
