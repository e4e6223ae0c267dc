package dev.pgleap.plan.table;

import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.api.PgleapException;
import dev.pgleap.api.RestoreFlag;
import dev.pgleap.api.RestoreOptions;
import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.ObjectClass;
import dev.pgleap.catalog.ObjectName;
import dev.pgleap.plan.select.Selection;
import dev.pgleap.plan.step.Step;
import dev.pgleap.plan.target.Cause;
import dev.pgleap.plan.target.Obstacle;
import dev.pgleap.plan.target.Target;
import dev.pgleap.sql.Quoting;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Plans {@code --with-dependents} and {@code --rename-table}. */
public final class WholeTables {
  private final Toc toc;
  private final RestoreOptions options;
  private final MessageListener messages;
  private final Catalog catalog;
  private final TableChoice choice;
  private final @Nullable Replacement replacement;

  /** As the drops, if any, leave it; null for a script. */
  private final @Nullable Target target;

  private final PickedEntries picked;
  private final UnrestoredParts omissions;
  private final TableRule.Shared shared;
  private final LonePartitions lonePartitions;

  /** Adds to the obstacles what speaks against the plan in this target. */
  public WholeTables(
      Catalog catalog,
      SchemaRenaming renaming,
      RestoreOptions options,
      @Nullable Target live,
      List<Obstacle> obstacles,
      MessageListener messages)
      throws PgleapException {
    toc = catalog.toc();
    this.options = options;
    this.messages = messages;
    this.catalog = catalog;
    choice = new TableChoice(catalog, renaming, options, messages);
    if (options.has(RestoreFlag.UNDO_CASCADE)) {
      choice.addHeirs(heir -> live == null || !live.has(heir));
    }
    replacement =
        live != null && options.has(RestoreFlag.CLEAN) ? new Replacement(toc, choice, live) : null;
    target = replacement == null ? live : replacement.targetAfterDrops();
    Selection allowed = Selection.ofAnyName(renaming.original(), options, messages);
    picked =
        new PickedEntries(catalog, target, allowed.steps().stream().map(renaming::rename).toList());
    omissions = new UnrestoredParts(toc, catalog, choice, picked, messages);
    shared = new TableRule.Shared(catalog, choice, picked, omissions, obstacles);
    lonePartitions = new LonePartitions(shared);
  }

  /** The drops and steps of a plan, and whether they must share one transaction. */
  public record Steps(List<Step> drops, List<Step> steps, boolean inOneTransaction) {}

  public Steps plan() throws PgleapException {
    for (TocEntry member : choice.members()) {
      picked.add(member, part -> comesAlong(part, member));
      catalog.parts(member).forEach(part -> pickIfPossible(part, member));
    }
    InheritedParts inherited = new InheritedParts(shared);
    for (TocEntry member : choice.members()) {
      lonePartitions.separate(member);
      inherited.pick(member);
    }
    new ForeignKeys(shared).pick();
    WholeSchemas wholeSchemas = new WholeSchemas(shared, options);
    wholeSchemas.pick();
    Dependents dependents = new Dependents(shared);
    boolean undoesCascade = options.has(RestoreFlag.UNDO_CASCADE);
    if (undoesCascade) {
      dependents.pick();
    }
    Prerequisites prerequisites = new Prerequisites(shared);
    prerequisites.pick();
    new ExtensionMembers(shared, prerequisites.extensions()).pick(target == null);
    omissions.tellOfLargeObjects();
    if (!undoesCascade) {
      dependents.skip();
    }
    omissions.tellOfRowsElsewhere();
    keepLiveSequencesFromGoingBack();
    RenamedTables copies = new RenamedTables(shared);
    copies.rewrite(messages);
    copies.tables().forEach(copy -> prerequisites.needSchema(copy.schema()));
    Schemas schemas = new Schemas(shared, copies.tables());
    schemas.pickSettings();
    if (target != null) {
      copies.checkPublishers(target);
      if (replacement != null || !wholeSchemas.clash(target)) {
        new Clashes(shared, replacement != null).check(target);
      }
      warnOfPublishers(target);
    }
    List<Step> newSchemas = wholeSchemas.preparation(replacement != null);
    newSchemas.addAll(schemas.undefined());
    List<Step> steps = assemble(newSchemas, target == null ? copies.publicationCheck() : "");
    if (replacement != null) {
      new Losses(shared, replacement).check();
      steps.addAll(replacement.catchUps(picked));
    }
    boolean serial =
        target == null || options.jobs() == 1 || undoesCascade || lonePartitions.attachesAny();
    if (serial && target != null && options.jobs() > 1) {
      String work = undoesCascade ? "a cascade is undone" : "a partition is attached";
      messages.report(Message.note(work + " in one transaction, so -j is ignored"));
    }
    return new Steps(replacement == null ? new ArrayList<>() : replacement.drops(), steps, serial);
  }

  /** Whether a part, at any depth, is restored with its member whatever the target has. */
  private boolean comesAlong(TocEntry part, TocEntry member) {
    if (choice.isCopied(member) && RenamedTables.leavesOut(part)) {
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
    if (choice.isCopied(member) && RenamedTables.leavesOut(part)) {
      omissions.skip(Cause.NOT_COPIED, part, "a copy has none");
    } else if (part.kind() == EntryKind.PUBLICATION_TABLE) {
      ObjectName publication = ObjectClass.PUBLICATION.named(catalog.ownName(part));
      pickIfTargetHas(publication, part, "the target has no such publication");
    } else if (part.kind() == EntryKind.TRIGGER) {
      ObjectName outer = lonePartitions.outerTriggerOf(part);
      if (outer != null) {
        pickIfTargetHas(outer, part, "the target has no such trigger above the partition");
      }
    } else if (part.kind() == EntryKind.SEQUENCE && isLiveSequence(part, member)) {
      adopt(part);
    }
  }

  private void pickIfTargetHas(ObjectName needed, TocEntry part, String otherwise) {
    picked.addIf(List.of(Condition.has(needed)), part);
    omissions.skipUnless(Cause.OBJECT_MISSING, Condition.has(needed), part, otherwise);
  }

  /** An identity column cannot take over a sequence, so there the name is simply in the way. */
  private boolean isLiveSequence(TocEntry sequence, TocEntry member) {
    return choice.isRestored(member)
        && !Catalog.isIdentity(sequence)
        && picked.targetHas(Catalog.relationName(sequence));
  }

  /** A table's sequence that outlived it keeps its settings and grants, and is owned again. */
  private void adopt(TocEntry sequence) {
    boolean taken =
        picked.targetHas(ObjectClass.OWNED_SEQUENCE.named(sequence.schema(), sequence.tag()));
    for (TocEntry part : catalog.parts(sequence)) {
      if (part.kind() == EntryKind.SEQUENCE_SET) {
        picked.put(part);
      } else if (part.kind() == EntryKind.SEQUENCE_OWNED_BY && !taken) {
        // The server wants a sequence to have the owner of its table.
        String owner =
            options.has(RestoreFlag.NO_OWNER) || sequence.owner() == null
                ? "CURRENT_USER"
                : Quoting.identifier(sequence.owner());
        String handOver =
            "ALTER SEQUENCE %s OWNER TO %s;\n"
                .formatted(Catalog.relationName(sequence).sql(), owner);
        picked.put(part.withDefinition(handOver + part.definition()));
      }
    }
    if (taken) {
      omissions.skip(
          Cause.ALREADY_EXISTS,
          sequence,
          "a live table owns it, and the restored one will draw on it too");
    }
  }

  private void keepLiveSequencesFromGoingBack() throws PgleapException {
    for (Step.OfEntry step : picked.steps()) {
      TocEntry sequence = catalog.whole(step.entry());
      if (step.entry().kind() == EntryKind.SEQUENCE_SET
          && (sequence == null || !picked.runs(sequence))) {
        picked.put(SequenceValues.neverBack(toc, step.entry()));
      }
    }
  }

  /** A table that is listed in a publication joins it only after its rows are in. */
  private void warnOfPublishers(Target target) {
    choice.members().stream()
        .filter(table -> table.kind() == EntryKind.TABLE && choice.isRestored(table))
        .map(table -> Catalog.relationName(table).schema())
        .distinct()
        .flatMap(schema -> target.publishersOf(schema).stream())
        .distinct()
        .map(publication -> publication.describe(toc) + " publishes the restored rows as inserts")
        .forEach(text -> messages.report(Message.warning(text, "empty the subscribers' tables")));
  }

  /** Adds to the picked entries the SQL that the archive does not have. */
  private List<Step> assemble(List<Step> newSchemas, String lastCheck) throws PgleapException {
    List<Step> steps = new ArrayList<>();
    if (!picked.inspection().isEmpty()) {
      steps.add(new Step.Check("what the target has", picked.inspection()));
    }
    steps.addAll(newSchemas);
    boolean resets =
        !options.has(RestoreFlag.NO_PRIVILEGES)
            && (target == null || !target.all(ObjectClass.DEFAULT_PRIVILEGES).isEmpty());
    List<Step.OfEntry> pickedSteps = picked.steps();
    List<TocEntry> relations =
        pickedSteps.stream()
            .map(Step.OfEntry::entry)
            .filter(this::isSurelyCreatedRelation)
            .toList();
    if (resets && !relations.isEmpty()) {
      String sql = Privileges.resetRelations(toc, relations);
      steps.add(privilegeReset(null, "the tables", sql));
    }
    for (Step.OfEntry step : commentsBehindConstraints(pickedSteps)) {
      TocEntry entry = step.entry();
      steps.add(picked.guarded(step, !options.has(RestoreFlag.NO_OWNER)));
      Optional<String> reset =
          resets && !isSurelyCreatedRelation(entry)
              ? Privileges.reset(toc, entry)
              : Optional.empty();
      if (reset.isPresent()) {
        steps.add(
            privilegeReset(entry.schema(), entry.tag(), picked.alongWith(entry, reset.get())));
      }
    }
    lonePartitions.insertAttachments(steps);
    if (!lastCheck.isEmpty()) {
      steps.add(new Step.Check("that no copy is published", lastCheck));
    }
    return steps;
  }

  private boolean isSurelyCreatedRelation(TocEntry entry) {
    return Catalog.isRelation(entry) && !picked.isConditional(entry);
  }

  private static Step privilegeReset(@Nullable String schema, String name, String sql) {
    String tag = "without default privileges: " + name;
    return new Step.Change(Step.Verb.ALTER, EntryKind.ACL, schema, tag, sql);
  }

  /** The archive does not order a comment on an inherited constraint behind what creates that. */
  private List<Step.OfEntry> commentsBehindConstraints(List<Step.OfEntry> steps) {
    Predicate<Step.OfEntry> isComment =
        step -> catalog.isCommentOnInheritedConstraint(step.entry());
    List<Step.OfEntry> ordered = new ArrayList<>(steps);
    ordered.removeIf(isComment);
    List<Integer> unvalidated =
        ordered.stream()
            .map(Step.OfEntry::entry)
            .filter(catalog::isUnvalidated)
            .map(TocEntry::dumpId)
            .toList();
    for (Step.OfEntry comment : steps.stream().filter(isComment).toList()) {
      ordered.add(
          comment.with(comment.entry().with(copy -> copy.dependencies.addAll(unvalidated))));
    }
    return ordered;
  }
}
