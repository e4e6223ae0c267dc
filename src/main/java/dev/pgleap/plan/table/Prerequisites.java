package dev.pgleap.plan.table;

import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.ObjectClass;
import dev.pgleap.catalog.ObjectName;
import dev.pgleap.plan.target.Cause;
import dev.pgleap.plan.target.Obstacle;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.TocEntry;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Picks what the picked entries need and the target lacks: types, functions, schemas and so on. */
final class Prerequisites extends TableRule {
  private final Mentions mentions;
  private final Deque<TocEntry> unexamined = new ArrayDeque<>();

  private final Set<TocEntry> extensions = new HashSet<>();

  Prerequisites(Shared shared) {
    super(shared);
    mentions = new Mentions(catalog);
  }

  void pick() {
    picked.steps().forEach(step -> unexamined.add(step.entry()));
    for (TocEntry sequence : choice.sequences()) {
      if (!choice.isMember(catalog.whole(sequence))) {
        need(sequence, sequence);
        catalog.parts(sequence).stream()
            .filter(part -> part.kind() == EntryKind.SEQUENCE_SET)
            .forEach(picked::put);
      }
    }
    choice.extensions().forEach(extension -> need(extension, extension));
    List<TocEntry> casts =
        toc.entries().stream().filter(each -> each.kind() == EntryKind.CAST).toList();
    while (!unexamined.isEmpty()) {
      for (TocEntry entry; (entry = unexamined.poll()) != null; ) {
        if (picked.runs(entry) && hasNeeds(entry)) {
          examine(entry);
        }
      }
      casts.stream().filter(cast -> !picked.isPicked(cast)).forEach(this::considerCast);
    }
  }

  /** The extensions that are needed, whether or not the target has them. */
  Set<TocEntry> extensions() {
    return extensions;
  }

  /** Nothing depends on a cast, but the target lacks it if it lacks the cast's function or type. */
  private void considerCast(TocEntry cast) {
    List<TocEntry> used = catalog.dependencies(cast);
    boolean needsTable =
        used.stream()
            .flatMap(each -> Stream.concat(Stream.of(each), catalog.dependencies(each).stream()))
            .anyMatch(Catalog::isRelation);
    used.stream()
        .filter(each -> !needsTable && picked.runs(each))
        .filter(
            each -> ObjectClass.of(each) == ObjectClass.TYPE || each.kind() == EntryKind.FUNCTION)
        .findFirst()
        .map(each -> Condition.lacks(catalog.namesOf(each).get(0)))
        .ifPresent(lacking -> unexamined.addAll(picked.addIf(List.of(lacking), cast)));
  }

  /** The others depend on their whole, and on tables whose absence only rules them out. */
  private static boolean hasNeeds(TocEntry entry) {
    return (ObjectClass.of(entry) != null
            || entry.kind() == EntryKind.DEFAULT
            || entry.kind() == EntryKind.CAST)
        && entry.kind() != EntryKind.FK_CONSTRAINT
        && entry.kind() != EntryKind.PUBLICATION_TABLE;
  }

  private void examine(TocEntry entry) {
    for (TocEntry dependency : catalog.dependencies(entry)) {
      if (Catalog.isRelation(dependency)) {
        // A table depends on its parents, and a sequence on the table that owns it.
        boolean parent =
            Catalog.isTable(entry)
                && catalog
                    .hierarchy()
                    .parentNames(entry)
                    .contains(Catalog.relationName(dependency));
        if (!parent && entry.kind() != EntryKind.SEQUENCE) {
          needExisting(Catalog.relationName(dependency), entry);
        }
      } else if (dependency.kind() != EntryKind.SCHEMA) {
        need(dependency, entry);
      }
    }
    // A copy may go elsewhere, and no dependency is recorded on public.
    if (entry.kind() == EntryKind.EXTENSION) {
      catalog.dependencies(entry).forEach(dependency -> need(dependency, entry));
    } else if (!choice.isCopied(catalog.outermost(entry))) {
      needSchema(Catalog.relationName(entry).schema());
    }
    if (Catalog.isTable(entry) && !choice.isCopied(entry)) {
      catalog.hierarchy().inheritsFrom(entry).forEach(parent -> needExisting(parent, entry));
    }
    mentions.in(entry).forEach(mentioned -> need(mentioned, entry));
  }

  /** Picks the schema that an object goes into, if the archive has it. */
  void needSchema(String name) {
    TocEntry schema = catalog.find(ObjectClass.SCHEMA.named(name));
    if (schema != null) {
      need(schema, schema);
    }
  }

  /** Picks what the target lacks. A part comes with its whole, except for an owned sequence. */
  private void need(TocEntry needed, TocEntry user) {
    List<ObjectName> names = catalog.namesOf(needed);
    TocEntry table = catalog.whole(needed);
    if (names.isEmpty() || (table != null && needed.kind() != EntryKind.SEQUENCE)) {
      return;
    }
    if (needed.kind() == EntryKind.EXTENSION) {
      extensions.add(needed);
    }
    if (table != null && (Catalog.isIdentity(needed) || choice.isCopied(table))) {
      needExisting(names.get(0), user);
    } else if (!picked.isPicked(needed) && !needed.isOnlyComment()) {
      unexamined.addAll(
          picked.addIf(
              List.of(Condition.lacks(names.get(0))),
              needed,
              part -> part.kind() != EntryKind.SEQUENCE_OWNED_BY));
    }
  }

  /** Another table is never brought back unasked. */
  private void needExisting(ObjectName relation, TocEntry user) {
    TocEntry defined = catalog.find(relation);
    TocEntry table = defined == null ? null : catalog.outermost(defined);
    boolean restored =
        choice.isRestored(table)
            || (table != null && !choice.isMember(table) && picked.runs(table))
            || (choice.isCopied(table) && choice.isCopied(catalog.outermost(user)));
    if (!restored && !picked.mayHold(Condition.has(relation))) {
      String name = table == null ? relation.display(toc) : nameOf(table);
      obstacles.add(
          new Obstacle(
              Cause.OBJECT_MISSING,
              "%s needs %s, which the target lacks"
                  .formatted(catalog.describe(user), relation.display(toc)),
              "restore %s first, or along with it: --with-dependents %s"
                  .formatted(
                      name,
                      choice.schemas().isEmpty()
                          ? "-t " + name
                          : "-n " + toc.encoding().display(relation.schema()))));
    }
  }
}
