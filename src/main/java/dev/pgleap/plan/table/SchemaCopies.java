package dev.pgleap.plan.table;

import dev.pgleap.api.MessageListener;
import dev.pgleap.api.PgleapException;
import dev.pgleap.api.RestoreFlag;
import dev.pgleap.api.RestoreOptions;
import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.ObjectClass;
import dev.pgleap.catalog.ObjectName;
import dev.pgleap.catalog.SchemaNames;
import dev.pgleap.plan.select.Selection;
import dev.pgleap.plan.step.EntrySql;
import dev.pgleap.plan.step.Step;
import dev.pgleap.plan.target.Cause;
import dev.pgleap.plan.target.Obstacle;
import dev.pgleap.plan.target.Snippets;
import dev.pgleap.plan.target.Target;
import dev.pgleap.plan.target.TargetFacts;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Completes the selected steps of {@code --rename-schema}, and cuts their {@link LiveTies}. */
public final class SchemaCopies {
  private final Catalog catalog;
  private final Toc toc;
  private final SchemaRenaming renaming;
  private final RestoreOptions options;
  private final @Nullable Target target;
  private final MessageListener messages;

  /** The target is null for a script. */
  public SchemaCopies(
      Catalog catalog,
      SchemaRenaming renaming,
      RestoreOptions options,
      @Nullable Target target,
      MessageListener messages) {
    this.catalog = catalog;
    toc = catalog.toc();
    this.renaming = renaming;
    this.options = options;
    this.target =
        options.has(RestoreFlag.CREATE)
            ? new Target(0, TargetFacts.UNKNOWN, Set.of(TargetFacts.PUBLIC), List.of(), "")
            : target;
    this.messages = messages;
  }

  /** Whether the options select nothing by name. */
  public static boolean selectsAll(RestoreOptions options) {
    return options.schemas().isEmpty() && !selectsObjects(options);
  }

  /** Changes the two lists, and adds to the obstacles what speaks against them. */
  public void complete(List<Step> drops, List<Step> steps, List<Obstacle> obstacles)
      throws PgleapException {
    List<Step.OfEntry> allowed =
        Selection.ofAnyName(renaming.original(), options, MessageListener.NONE).steps().stream()
            .map(renaming::rename)
            .toList();
    boolean whole = options.has(RestoreFlag.WITH_DEPENDENTS);
    if (!whole && !selectsObjects(options)) {
      addCasts(drops, steps, allowed);
    }
    boolean wholeArchive = selectsAll(options) && options.excludedSchemas().isEmpty();
    LiveTies ties = new LiveTies(catalog, renaming, target, steps, wholeArchive, messages);
    Set<Integer> cut = new HashSet<>();
    for (TocEntry entry : ties.entriesOf(steps)) {
      ties.check(entry, obstacles);
      TocEntry owner = catalog.whole(entry);
      if ((owner != null && cut.contains(owner.dumpId())) || ties.cuts(entry)) {
        cut.add(entry.dumpId());
      }
    }
    Predicate<Step> isCut =
        step -> step instanceof Step.OfEntry it && cut.contains(it.entry().dumpId());
    drops.removeIf(isCut);
    steps.removeIf(isCut);
    List<TocEntry> entries = ties.entriesOf(steps);
    if (entries.isEmpty()) {
      throw new PgleapException("the selection matches nothing", "selections use the old names");
    }
    List<Step> first = new ArrayList<>();
    if (entries.stream().anyMatch(it -> it.kind() == EntryKind.TABLE && renaming.isCopy(it))) {
      checkPublishers(first, obstacles);
    }
    // A whole schema that is replaced has brought its own settings.
    if (!(whole && options.has(RestoreFlag.CLEAN) && options.tables().isEmpty())) {
      addSchemas(first, steps, allowed);
    }
    addSchemasOfExtensions(first, entries);
    int behindDatabase = steps.size();
    while (behindDatabase > 0
        && !(steps.get(behindDatabase - 1) instanceof Step.OfEntry step
            && EntrySql.isDatabase(step.entry()))) {
      behindDatabase--;
    }
    steps.addAll(behindDatabase, first);
  }

  private static boolean selectsObjects(RestoreOptions options) {
    return options.list().isPresent()
        || Stream.of(options.tables(), options.indexes(), options.functions(), options.triggers())
            .anyMatch(names -> !names.isEmpty());
  }

  /** Having no schema, the casts of a schema's types escape {@code -n}. */
  private void addCasts(List<Step> drops, List<Step> steps, List<Step.OfEntry> allowed) {
    Set<Integer> planned = new HashSet<>();
    for (Step step : steps) {
      if (step instanceof Step.OfEntry archived) {
        planned.add(archived.entry().dumpId());
      }
    }
    for (Step.OfEntry cast : allowed) {
      TocEntry entry = cast.entry();
      if (Dependents.isNameless(entry)
          && !planned.contains(entry.dumpId())
          && catalog.dependencies(entry).stream()
              .anyMatch(used -> renaming.isCopy(used) && planned.contains(used.dumpId()))) {
        int at = 0;
        while (at < steps.size() && placeOf(steps.get(at)) < placeOf(cast)) {
          at++;
        }
        steps.add(at, cast);
        if (options.has(RestoreFlag.CLEAN)) {
          drops.add(0, new Step.Drop(entry, true));
        }
      }
    }
  }

  private int placeOf(Step step) {
    return step instanceof Step.OfEntry archived ? toc.indexOf(archived.entry().dumpId()) : -1;
  }

  /** Only a schema that the restore creates gets the old one's owner, grants and comment. */
  private void addSchemas(List<Step> first, List<Step> steps, List<Step.OfEntry> allowed)
      throws PgleapException {
    PickedEntries picked = new PickedEntries(catalog, target, allowed);
    SchemaSetup setup = new SchemaSetup(toc, picked, options);
    List<Step> creations = new ArrayList<>();
    for (Map.Entry<String, String> names : renaming.newNames().entrySet()) {
      String schema = names.getValue();
      Predicate<Step> isInSchema =
          step ->
              step.definesSchema() && SchemaNames.of(((Step.OfEntry) step).entry()).equals(schema);
      boolean isUsed = steps.stream().anyMatch(isInSchema);
      List<TocEntry> settings = settingsOf(names.getKey());
      Set<Integer> ids = settings.stream().map(TocEntry::dumpId).collect(Collectors.toSet());
      steps.removeIf(
          step ->
              step instanceof Step.OfEntry archived
                  ? ids.contains(archived.entry().dumpId())
                  : step instanceof Step.Change change
                      && change.kind() == EntryKind.SCHEMA
                      && change.name().equals(schema));
      boolean isArchivesOwn =
          steps.stream().filter(isInSchema).anyMatch(step -> step.is(EntryKind.SCHEMA));
      if (isUsed && !isArchivesOwn) {
        Condition isNew = Condition.lacks(ObjectClass.SCHEMA.named(schema));
        setup.creation(schema, names.getKey()).ifPresent(creations::add);
        settings.forEach(entry -> picked.addIf(List.of(isNew), entry, part -> false));
        if (picked.targetHas(isNew.object()) && settings.stream().anyMatch(picked::isAllowed)) {
          String text = " exists, and keeps its own owner, grants, default privileges and comment";
          Cause.ALREADY_EXISTS.skipped(messages, toc, null, isNew.object().describe(toc) + text);
        }
      }
    }
    if (!picked.inspection().isEmpty()) {
      first.add(new Step.Check("which schemas the target has", picked.inspection()));
    }
    first.addAll(creations);
    for (Step.OfEntry step : picked.steps()) {
      first.add(picked.guarded(step, !options.has(RestoreFlag.NO_OWNER)));
    }
  }

  private List<TocEntry> settingsOf(String old) {
    Toc original = renaming.original();
    return original.entries().stream()
        .filter(
            entry ->
                old.equals(
                    entry.kind() == EntryKind.DEFAULT_ACL
                        ? entry.schema()
                        : SchemaSetup.subjectOf(original, entry)))
        .map(renaming::renamed)
        .toList();
  }

  private void addSchemasOfExtensions(List<Step> first, List<TocEntry> entries) {
    SchemaSetup setup =
        new SchemaSetup(toc, new PickedEntries(catalog, target, List.of()), options);
    Set<String> schemas = new HashSet<>();
    for (TocEntry entry : entries) {
      String schema = SchemaNames.ofExtension(toc, entry);
      if (renaming.newNames().containsKey(schema)) {
        Cause.NOT_COPIED.adapted(
            messages,
            toc,
            entry,
            "extension %s stays in %s"
                .formatted(toc.displayName(entry), ObjectClass.SCHEMA.named(schema).describe(toc)));
        if (schemas.add(schema) && !renaming.newNames().containsValue(schema)) {
          setup.creation(schema, schema).ifPresent(first::add);
        }
      }
    }
  }

  /** The subscribers of the live tables have no place for a copy's rows. */
  private void checkPublishers(List<Step> first, List<Obstacle> obstacles) {
    String problem = " would publish the copy";
    String cure = "restore into another database";
    if (target != null && renaming.isOriginalIn(target)) {
      for (ObjectName publication : target.all(ObjectClass.ALL_TABLES_PUBLICATION)) {
        String name = ObjectClass.PUBLICATION.named(publication.name()).describe(toc);
        obstacles.add(new Obstacle(Cause.WOULD_PUBLISH, name + problem, cure));
      }
    } else if (target == null) {
      String condition = "EXISTS (SELECT 1 FROM pg_catalog.pg_publication WHERE puballtables)";
      first.add(
          new Step.Check(
              "that no copy is published",
              Snippets.failIf(toc, condition, "a publication of all tables" + problem, cure)));
    }
  }
}
