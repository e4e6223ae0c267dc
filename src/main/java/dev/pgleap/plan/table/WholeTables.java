package dev.pgleap.plan.table;

import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.api.PgleapException;
import dev.pgleap.api.RestoreFlag;
import dev.pgleap.api.RestoreOptions;
import dev.pgleap.plan.Anatomy;
import dev.pgleap.plan.Entries;
import dev.pgleap.plan.Plan;
import dev.pgleap.plan.Selection;
import dev.pgleap.plan.Step;
import dev.pgleap.plan.target.ObjectClass;
import dev.pgleap.plan.target.ObjectName;
import dev.pgleap.plan.target.Obstacle;
import dev.pgleap.plan.target.Target;
import dev.pgleap.sql.Quoting;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Plans {@code --with-dependents} and {@code --rename-table}. */
public final class WholeTables {
  private final Toc toc;
  private final RestoreOptions options;
  private final MessageListener messages;
  private final List<Obstacle> obstacles;
  private final Entries madeUp;
  private final Anatomy anatomy;
  private final TableChoice choice;
  private final @Nullable Replacement replacement;

  /** As the drops, if any, leave it; null for a script. */
  private final @Nullable Target target;

  private final Picks picks;
  private final Omissions omissions;
  private final LonePartitions lonePartitions;

  /** Adds to the obstacles what speaks against the plan in this target. */
  public WholeTables(
      Toc toc,
      RestoreOptions options,
      @Nullable Target live,
      Entries madeUp,
      List<Obstacle> obstacles,
      MessageListener messages)
      throws PgleapException {
    this.toc = toc;
    this.options = options;
    this.madeUp = madeUp;
    this.obstacles = obstacles;
    this.messages = messages;
    anatomy = new Anatomy(toc);
    choice = new TableChoice(toc, options, messages);
    replacement =
        live != null && options.has(RestoreFlag.CLEAN)
            ? new Replacement(toc, choice, live, madeUp)
            : null;
    target = replacement == null ? live : replacement.targetAfterDrops();
    Selection allowed = Selection.of(toc, WholeTableOptions.withoutNames(options), messages);
    picks = new Picks(toc, anatomy, target, allowed.steps());
    omissions = new Omissions(toc, anatomy, picks, messages);
    lonePartitions = new LonePartitions(toc, anatomy, choice, picks);
  }

  public Plan plan() throws PgleapException {
    for (TocEntry member : choice.members()) {
      picks.add(member, part -> comesAlong(part, member));
      anatomy.parts(member).forEach(part -> pickIfPossible(part, member));
    }
    InheritedParts inherited = new InheritedParts(toc, anatomy, choice, picks, omissions, madeUp);
    for (TocEntry member : choice.members()) {
      lonePartitions.separate(member, madeUp, omissions);
      inherited.pick(member);
    }
    ForeignKeys keys = new ForeignKeys(toc, anatomy, choice, picks, omissions);
    toc.entries().stream().filter(e -> e.kind() == EntryKind.FK_CONSTRAINT).forEach(keys::consider);
    Prerequisites prerequisites = new Prerequisites(toc, anatomy, choice, picks, obstacles);
    prerequisites.pick();
    new ExtensionMembers(toc, anatomy, picks, omissions, prerequisites.extensions())
        .pick(target == null);
    omissions.tellOfLargeObjects(choice);
    omissions.skipUsers(choice);
    omissions.tellOfRowsElsewhere(choice);
    keepLiveSequencesFromGoingBack();
    TableCopies copies = new TableCopies(toc, anatomy, choice, picks);
    copies.rewrite(messages);
    copies.tables().forEach(copy -> prerequisites.needSchema(copy.schema()));
    Schemas schemas = new Schemas(toc, anatomy, choice, picks, omissions, copies.tables());
    schemas.pickSettings();
    if (target != null) {
      obstacles.addAll(copies.publishers(target));
      obstacles.addAll(new Clashes(toc, anatomy, choice, replacement != null).of(picks, target));
      warnOfPublishers(target);
    }
    List<Step> steps =
        assemble(schemas.undefined(madeUp), target == null ? copies.publicationCheck() : "");
    if (replacement != null) {
      obstacles.addAll(new Losses(toc, anatomy, choice, replacement).of(picks));
      steps.addAll(replacement.catchUps(picks));
    }
    boolean serial = target == null || options.jobs() == 1 || lonePartitions.attachesAny();
    if (serial && target != null && options.jobs() > 1) {
      messages.report(Message.note("a partition is attached in one transaction, so -j is ignored"));
    }
    return new Plan(
        toc,
        WholeTableOptions.forPlan(options, serial),
        replacement == null ? List.of() : replacement.drops(),
        steps);
  }

  /** Whether a part, at any depth, is restored with its member whatever the target has. */
  private boolean comesAlong(TocEntry part, TocEntry member) {
    if (choice.isCopied(member) && TableCopies.leavesOut(part)) {
      return false;
    }
    return switch (part.kind()) {
      case FK_CONSTRAINT, PUBLICATION_TABLE -> false;
      case TABLE_ATTACH, INDEX_ATTACH -> !choice.isTop(member);
      case TRIGGER -> lonePartitions.outerTriggerOf(part) == null;
      case SEQUENCE -> !isLiveSequence(part, member);
      default -> true;
    };
  }

  private void pickIfPossible(TocEntry part, TocEntry member) {
    if (choice.isCopied(member) && TableCopies.leavesOut(part)) {
      omissions.skip(part, "a copy has none");
    } else if (part.kind() == EntryKind.PUBLICATION_TABLE) {
      ObjectName publication = ObjectClass.PUBLICATION.named(anatomy.ownName(part));
      picks.addIf(List.of(Picks.Condition.has(publication)), part, each -> true);
      omissions.skipUnless(
          Picks.Condition.has(publication), part, "the target has no such publication");
    } else if (part.kind() == EntryKind.TRIGGER) {
      ObjectName outer = lonePartitions.outerTriggerOf(part);
      if (outer != null) {
        picks.addIf(List.of(Picks.Condition.has(outer)), part, each -> true);
        omissions.skipUnless(
            Picks.Condition.has(outer), part, "the target has no such trigger above the partition");
      }
    } else if (part.kind() == EntryKind.SEQUENCE && isLiveSequence(part, member)) {
      adopt(part);
    }
  }

  /** An identity column cannot take over a sequence, so there the name is simply in the way. */
  private boolean isLiveSequence(TocEntry sequence, TocEntry member) {
    return choice.isRestored(member)
        && !Anatomy.isIdentity(sequence)
        && picks.targetHas(Anatomy.relationName(sequence));
  }

  /** A table's sequence that outlived it keeps its settings and grants, and is owned again. */
  private void adopt(TocEntry sequence) {
    boolean taken =
        picks.targetHas(ObjectClass.OWNED_SEQUENCE.named(sequence.schema(), sequence.tag()));
    for (TocEntry part : anatomy.parts(sequence)) {
      if (part.kind() == EntryKind.SEQUENCE_SET) {
        picks.put(part);
      } else if (part.kind() == EntryKind.SEQUENCE_OWNED_BY && !taken) {
        // The server wants a sequence to have the owner of its table.
        String owner =
            options.has(RestoreFlag.NO_OWNER) || sequence.owner() == null
                ? "CURRENT_USER"
                : Quoting.identifier(sequence.owner());
        String handOver =
            "ALTER SEQUENCE %s OWNER TO %s;\n"
                .formatted(Anatomy.relationName(sequence).sql(), owner);
        picks.put(Entries.withDefinition(part, handOver + part.definition()));
      }
    }
    if (taken) {
      omissions.skip(sequence, "a live table owns it, and the restored one will draw on it too");
    }
  }

  private void keepLiveSequencesFromGoingBack() throws PgleapException {
    for (Step step : picks.steps()) {
      TocEntry sequence = anatomy.whole(step.entry());
      if (step.entry().kind() == EntryKind.SEQUENCE_SET
          && (sequence == null || !picks.runs(sequence))) {
        picks.put(SequenceValues.neverBack(toc, step.entry()));
      }
    }
  }

  /** A table that is listed in a publication joins it only after its rows are in. */
  private void warnOfPublishers(Target target) {
    choice.members().stream()
        .filter(table -> table.kind() == EntryKind.TABLE && choice.isRestored(table))
        .map(table -> Anatomy.relationName(table).schema())
        .distinct()
        .flatMap(schema -> target.publishersOf(schema).stream())
        .distinct()
        .map(publication -> publication.describe(toc) + " publishes the restored rows as inserts")
        .forEach(text -> messages.report(Message.warning(text, "empty the subscribers' tables")));
  }

  /** Adds to the picked entries the SQL that the archive does not have. */
  private List<Step> assemble(List<Step> newSchemas, String lastCheck) throws PgleapException {
    List<Step> steps = new ArrayList<>();
    if (!picks.inspection().isEmpty()) {
      steps.add(madeUp.step(Entries.CHECK, null, "what the target has", picks.inspection()));
    }
    steps.addAll(newSchemas);
    boolean resets =
        !options.has(RestoreFlag.NO_PRIVILEGES)
            && (target == null || !target.all(ObjectClass.DEFAULT_PRIVILEGES).isEmpty());
    List<Step> picked = picks.steps();
    List<TocEntry> relations =
        picked.stream().map(Step::entry).filter(Anatomy::isRelation).toList();
    if (resets && !relations.isEmpty()) {
      String sql = Privileges.resetRelations(toc, relations);
      steps.add(madeUp.step(Entries.ACL, null, "without default privileges: the tables", sql));
    }
    for (Step step : commentsBehindConstraints(picked)) {
      TocEntry entry = step.entry();
      TocEntry guarded = picks.guarded(entry, !options.has(RestoreFlag.NO_OWNER));
      steps.add(new Step(guarded, step.schema(), step.data(), step.statistics()));
      Optional<String> reset = resets ? Privileges.reset(toc, entry) : Optional.empty();
      if (reset.isPresent()) {
        String tag = "without default privileges: " + entry.tag();
        steps.add(
            madeUp.step(Entries.ACL, entry.schema(), tag, picks.alongWith(entry, reset.get())));
      }
    }
    lonePartitions.insertAttachments(steps);
    if (!lastCheck.isEmpty()) {
      steps.add(madeUp.step(Entries.CHECK, null, "that no copy is published", lastCheck));
    }
    return steps;
  }

  /** The archive does not order a comment on an inherited constraint behind what creates that. */
  private List<Step> commentsBehindConstraints(List<Step> steps) {
    List<Step> ordered = new ArrayList<>();
    List<TocEntry> comments = new ArrayList<>();
    for (Step step : steps) {
      if (anatomy.isCommentOnInheritedConstraint(step.entry())) {
        comments.add(step.entry());
      } else {
        ordered.add(step);
      }
    }
    List<Integer> unvalidated =
        comments.isEmpty()
            ? List.of()
            : ordered.stream()
                .map(Step::entry)
                .filter(anatomy::isUnvalidated)
                .map(TocEntry::dumpId)
                .toList();
    comments.forEach(
        each -> ordered.add(new Step(Entries.after(each, unvalidated), true, false, false)));
    return ordered;
  }
}
