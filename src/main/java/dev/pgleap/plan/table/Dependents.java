package dev.pgleap.plan.table;

import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.ObjectClass;
import dev.pgleap.catalog.ObjectName;
import dev.pgleap.plan.step.Step;
import dev.pgleap.plan.target.Cause;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.TocEntry;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Finds what a cascading drop of the selection takes along: the objects outside it that depend on
 * it, directly or not. It picks those that the target lacks, or else lists them.
 */
final class Dependents extends TableRule {
  /** The selected objects that this restore creates, with their parts. */
  private final Set<TocEntry> selected = new LinkedHashSet<>();

  /** Each dependent, and the first thing by which it is one. */
  private final Map<TocEntry, TocEntry> causes = new LinkedHashMap<>();

  /** To be made once the selection is picked, and before what it needs is. */
  Dependents(Shared shared) {
    super(shared);
    Set<TocEntry> others = new HashSet<>(choice.otherObjects());
    for (Step.OfEntry step : picked.steps()) {
      TocEntry entry = toc.find(step.entry().dumpId());
      if (entry != null
          && ObjectClass.of(entry) != null
          && (choice.isRestored(catalog.outermost(entry)) || others.contains(entry))) {
        selected.add(entry);
      }
    }
    Stream.concat(choice.sequences().stream(), choice.extensions().stream())
        .filter(entry -> picked.isAllowed(entry) && picked.mayHold(lacks(entry)))
        .forEach(selected::add);
    search();
  }

  /** Such an entry cannot be looked up, but is missing wherever what it uses is. */
  static boolean isNameless(TocEntry entry) {
    return entry.kind() == EntryKind.CAST || entry.description().equals("TRANSFORM");
  }

  /** Picks for {@code --undo-cascade}. */
  void pick() {
    causes.forEach(
        (dependent, cause) -> {
          if (!picked.isPicked(dependent) && picked.isAllowed(dependent)) {
            consider(dependent, cause);
          }
        });
  }

  /** Lists those that nothing has picked. */
  void skip() {
    causes.forEach(
        (dependent, cause) -> {
          TocEntry whole = catalog.whole(dependent);
          if (!picked.isPicked(dependent) && (whole == null || !causes.containsKey(whole))) {
            omissions.skip(
                Cause.NOT_SELECTED,
                dependent,
                "it depends on " + catalog.describe(cause) + " and is not selected");
          }
        });
  }

  private void search() {
    Map<Integer, List<TocEntry>> users = new HashMap<>();
    for (TocEntry entry : toc.entries()) {
      if (isObject(entry) && !picked.isPicked(entry) && !selected.contains(entry)) {
        for (int id : entry.dependencies()) {
          users.computeIfAbsent(id, key -> new ArrayList<>(1)).add(entry);
        }
      }
    }
    Deque<TocEntry> unexamined = new ArrayDeque<>(selected);
    for (TocEntry used; (used = unexamined.poll()) != null; ) {
      for (TocEntry entry : users.getOrDefault(used.dumpId(), List.of())) {
        TocEntry user = catalog.isBodyOfView(entry) ? catalog.outermost(entry) : entry;
        // Of a table, a cascade takes only a column, a default or a check.
        if (!choice.isMember(catalog.outermost(user))
            && causes.putIfAbsent(user, used) == null
            && !Catalog.isTable(user)
            && ObjectClass.of(user) != null) {
          unexamined.add(user);
        }
      }
    }
  }

  private void consider(TocEntry dependent, TocEntry cause) {
    TocEntry whole = catalog.whole(dependent);
    if (whole != null && causes.containsKey(whole) && !Catalog.isTable(whole)) {
      return; // It comes with its view or domain.
    }
    if (Catalog.isTable(dependent)
        || (ObjectClass.of(dependent) == null && !isNameless(dependent))) {
      skipPartOfTable(dependent, cause);
      return;
    }
    Condition isMissing = lacks(isNameless(dependent) ? cause : dependent);
    List<Condition> conditions = new ArrayList<>(List.of(isMissing));
    for (ObjectName relation : outsideRelations(dependent)) {
      conditions.add(Condition.has(relation));
      omissions.skipIf(
          Cause.OBJECT_MISSING,
          List.of(isMissing, Condition.lacks(relation)),
          dependent,
          "the target has no " + relation.display(toc));
    }
    picked.addIf(conditions, dependent);
    if (selected.contains(cause)) {
      omissions.skipUnless(
          Cause.ALREADY_EXISTS, isMissing, dependent, "the target has another of that name");
    }
  }

  private void skipPartOfTable(TocEntry dependent, TocEntry cause) {
    TocEntry table = catalog.outermost(dependent);
    omissions.skipIf(
        Cause.NOT_SELECTED,
        List.of(lacks(cause)),
        dependent,
        ("it uses %s; to get back a column, default or check that went with that, replace it with"
                + " -t %s --with-dependents --clean")
            .formatted(catalog.describe(cause), nameOf(table)));
  }

  /** The relations that the target must have, for the dependent and those that it rests on. */
  private Set<ObjectName> outsideRelations(TocEntry dependent) {
    Set<ObjectName> relations = new LinkedHashSet<>();
    Set<TocEntry> seen = new HashSet<>(Set.of(dependent));
    Deque<TocEntry> unexamined = new ArrayDeque<>(seen);
    for (TocEntry entry; (entry = unexamined.poll()) != null; ) {
      catalog.parts(entry).stream()
          .filter(this::isObject)
          .filter(seen::add)
          .forEach(unexamined::add);
      for (TocEntry used : catalog.dependencies(entry)) {
        if (causes.containsKey(used) && ObjectClass.of(used) != null && !Catalog.isTable(used)) {
          if (picked.mayHold(lacks(used)) && seen.add(used)) {
            unexamined.add(used);
          }
        } else if (Catalog.isRelation(used) && !choice.isRestored(used)) {
          relations.add(Catalog.relationName(used));
        }
      }
    }
    return relations;
  }

  private Condition lacks(TocEntry object) {
    return Condition.lacks(catalog.namesOf(object).get(0));
  }

  /** As opposed to rows, comments and the like. Foreign keys have a rule of their own. */
  private boolean isObject(TocEntry entry) {
    return switch (entry.kind()) {
      case DEFAULT, SUBSCRIPTION_TABLE -> true;
      case FK_CONSTRAINT -> false;
      default -> ObjectClass.of(entry) != null || isNameless(entry);
    };
  }
}
