package dev.pgleap.plan.table;

import dev.pgleap.api.RestoreOptions;
import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.ObjectClass;
import dev.pgleap.catalog.ObjectName;
import dev.pgleap.catalog.SchemaNames;
import dev.pgleap.plan.step.Step;
import dev.pgleap.plan.target.Cause;
import dev.pgleap.plan.target.Obstacle;
import dev.pgleap.plan.target.Target;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.TocEntry;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Picks the chosen schemas themselves, and what they hold beside relations and sequences. */
final class WholeSchemas extends TableRule {
  private final SchemaSetup setup;

  WholeSchemas(Shared shared, RestoreOptions options) {
    super(shared);
    setup = new SchemaSetup(toc, picked, options);
  }

  void pick() {
    for (String schema : choice.schemas()) {
      setup.entriesOf(schema).forEach(entry -> picked.put(SchemaSetup.withoutCreation(entry)));
    }
    choice.otherObjects().forEach(object -> picked.add(object, part -> true));
    for (TocEntry entry : choice.schemas().isEmpty() ? List.<TocEntry>of() : toc.entries()) {
      if (entry.kind() == EntryKind.STATISTICS && choice.schemas().contains(entry.schema())) {
        pickIfOnLiveTable(entry);
      } else if (Dependents.isNameless(entry)
          && catalog.dependencies(entry).stream()
              .anyMatch(used -> choice.schemas().contains(used.schema()) && picked.runs(used))) {
        picked.add(entry, part -> true);
      }
    }
  }

  /** What makes the schemas ready for their entries. */
  List<Step> preparation(boolean replaces) {
    List<Step> steps = new ArrayList<>();
    if (picked.steps().stream().noneMatch(Step::definesSchema)) {
      return steps;
    }
    for (String schema : choice.schemas()) {
      ObjectName name = ObjectClass.SCHEMA.named(schema);
      setup.creation(schema, choice.archivedName(schema)).ifPresent(steps::add);
      if (replaces && picked.targetHas(name)) {
        steps.add(setup.reset(schema, choice.archivedName(schema)));
      } else if (picked.mayHold(Condition.has(name))) {
        setup.completion(schema, choice.archivedName(schema)).ifPresent(steps::add);
      }
    }
    return steps;
  }

  /** Objects once to each schema that still has some of its objects, and says whether any has. */
  boolean clash(Target target) {
    Map<String, List<TocEntry>> taken = new LinkedHashMap<>();
    Stream.concat(choice.members().stream(), choice.otherObjects().stream())
        .filter(entry -> choice.schemas().contains(entry.schema()) && picked.runs(entry))
        .filter(entry -> target.has(catalog.namesOf(entry).get(0)))
        .forEach(
            entry ->
                taken.computeIfAbsent(SchemaNames.of(entry), key -> new ArrayList<>()).add(entry));
    taken.forEach(
        (schema, entries) ->
            obstacles.add(
                new Obstacle(
                    Cause.ALREADY_EXISTS,
                    "%s already exists, with %s%s"
                        .formatted(
                            ObjectClass.SCHEMA.named(schema).describe(toc),
                            catalog.describe(entries.get(0)),
                            entries.size() == 1
                                ? ""
                                : " and "
                                    + (entries.size() - 1)
                                    + " more of the archive's objects"),
                    "add --clean to replace it, or restore a copy beside it with --rename-schema")));
    return !taken.isEmpty();
  }

  /** A statistics object need not be in the schema of its table. */
  private void pickIfOnLiveTable(TocEntry statistics) {
    TocEntry table = catalog.outermost(statistics);
    if (!picked.isPicked(statistics)) {
      Condition hasTable = Condition.has(Catalog.relationName(table));
      picked.addIf(
          List.of(hasTable, Condition.lacks(catalog.namesOf(statistics).get(0))), statistics);
      omissions.skipUnless(
          Cause.OBJECT_MISSING, hasTable, statistics, "the target has no " + nameOf(table));
    }
  }
}
