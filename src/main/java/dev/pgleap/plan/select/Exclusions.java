package dev.pgleap.plan.select;

import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.api.PgleapException;
import dev.pgleap.api.RestoreOptions;
import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.SqlText;
import dev.pgleap.catalog.TableHierarchy;
import dev.pgleap.plan.step.EntrySql;
import dev.pgleap.plan.step.Step;
import dev.pgleap.plan.step.Withholding;
import dev.pgleap.plan.target.Cause;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Applies {@code --exclude-table} and its kin. It leaves out what pg_dump would, and also whatever
 * could not be created without that.
 */
final class Exclusions {
  private final Toc toc;
  private final RestoreOptions options;
  private final MessageListener messages;

  Exclusions(Toc toc, RestoreOptions options, MessageListener messages) {
    this.toc = toc;
    this.options = options;
    this.messages = messages;
  }

  /** Takes rows of tables and, as in pg_dump, values of sequences and refreshes of views. */
  void removeData(List<Step.OfEntry> steps) throws PgleapException {
    List<TocEntry> data =
        matches(
            "--exclude-table-data",
            options.excludedTableData(),
            Exclusions::isData,
            "table with data",
            "a partitioned table needs --exclude-table-data-and-children, and ");
    if (!options.excludedTableDataAndChildren().isEmpty()) {
      Catalog catalog = Catalog.onDemand(toc).get();
      for (TocEntry table :
          withChildren(
              catalog,
              "--exclude-table-data-and-children",
              options.excludedTableDataAndChildren())) {
        data.add(table);
        data.addAll(catalog.parts(table));
      }
    }
    Set<Integer> excluded = new HashSet<>();
    data.stream().filter(Exclusions::isData).forEach(entry -> excluded.add(entry.dumpId()));
    steps.removeIf(step -> excluded.contains(step.entry().dumpId()));
  }

  /** Lists what goes beyond the tables' own parts. Returns the relations that get no grants. */
  List<TocEntry> removeTables(List<Step.OfEntry> steps) throws PgleapException {
    if (options.excludedTables().isEmpty() && options.excludedTablesAndChildren().isEmpty()) {
      return List.of();
    }
    Catalog catalog = Catalog.onDemand(toc).get();
    List<TocEntry> named = relations(catalog, "--exclude-table", options.excludedTables());
    named.addAll(
        withChildren(catalog, "--exclude-table-and-children", options.excludedTablesAndChildren()));
    Set<Integer> namedIds = new HashSet<>();
    named.forEach(entry -> namedIds.add(entry.dumpId()));
    // As in pg_dump, a sequence stays as long as the table that owns it does.
    named.removeIf(entry -> !namedIds.contains(catalog.outermost(entry).dumpId()));

    Map<Integer, TocEntry> causes = causesOfOmission(catalog, named);
    Withholding withholding = new Withholding(catalog, messages);
    for (Step.OfEntry step : steps) {
      TocEntry entry = step.entry();
      TocEntry cause = causes.get(entry.dumpId());
      TocEntry whole = catalog.whole(entry);
      if (cause != null
          && !namedIds.contains(entry.dumpId())
          && entry.kind() != EntryKind.SEQUENCE_OWNED_BY
          && (whole == null || !causes.containsKey(whole.dumpId()))) {
        withholding.leftOut(entry);
        Cause.DEPENDENCY_LEFT_OUT.skipped(
            messages,
            toc,
            entry,
            "leaving out %s, which depends on the excluded %s"
                .formatted(catalog.describe(entry), catalog.describe(cause)));
      }
    }
    steps.removeIf(step -> causes.containsKey(step.entry().dumpId()));
    steps.replaceAll(withholding::apply);
    return steps.stream()
        .filter(Step::definesSchema)
        .map(Step.OfEntry::entry)
        .filter(withholding::covers)
        .toList();
  }

  /** By the dump ID of each entry that goes, the excluded relation that it goes with. */
  private Map<Integer, TocEntry> causesOfOmission(Catalog catalog, List<TocEntry> excluded) {
    Map<Integer, List<TocEntry>> users = new HashMap<>();
    for (TocEntry entry : toc.entries()) {
      for (TocEntry needed : needs(catalog, entry)) {
        users.computeIfAbsent(needed.dumpId(), id -> new ArrayList<>()).add(entry);
      }
    }
    Map<Integer, TocEntry> causes = new HashMap<>();
    excluded.forEach(entry -> causes.put(entry.dumpId(), entry));
    Deque<TocEntry> queue = new ArrayDeque<>(excluded);
    for (TocEntry gone; (gone = queue.poll()) != null; ) {
      for (TocEntry user : users.getOrDefault(gone.dumpId(), List.of())) {
        if (causes.putIfAbsent(user.dumpId(), causes.get(gone.dumpId())) == null) {
          queue.add(user);
        }
      }
    }
    return causes;
  }

  /** What the entry's SQL cannot do without, which is both more and less than its dependencies. */
  private List<TocEntry> needs(Catalog catalog, TocEntry entry) {
    List<TocEntry> needs = new ArrayList<>(catalog.dependencies(entry));
    TocEntry whole = catalog.whole(entry);
    if (whole != null) {
      needs.add(whole);
    }
    TocEntry table = catalog.outermost(entry);
    List<TocEntry> above = catalog.hierarchy().ancestors(table);
    switch (entry.kind()) {
      case SEQUENCE -> needs.removeIf(it -> Catalog.isRelation(it) && !Catalog.isIdentity(entry));
      case SEQUENCE_OWNED_BY -> needs.add(table);
      case TABLE, FOREIGN_TABLE, INDEX, CONSTRAINT -> {
        // A partition and its indexes stand alone until other entries attach them.
        if (!above.isEmpty() && catalog.hierarchy().partitionParent(table) != null) {
          SqlText sql = SqlText.of(toc, entry);
          if (!sql.contains("partition", "of") && !sql.contains("attach", "partition")) {
            needs.removeIf(needed -> above.contains(catalog.outermost(needed)));
          }
        }
      }
      case TABLE_ATTACH -> needs.addAll(above.subList(0, Math.min(1, above.size())));
      case TABLE_DATA -> needs.addAll(EntrySql.loadsViaRoot(entry) ? above : List.of());
      // Such an entry only disables a trigger that a parent passes down.
      case TRIGGER ->
          needs.addAll(entry.definition().stripLeading().startsWith("ALTER ") ? above : List.of());
      // A view in a cycle is a stub until its rule replaces it.
      case VIEW, MATERIALIZED_VIEW ->
          catalog.parts(entry).stream()
              .filter(part -> part.kind() == EntryKind.RULE && part.tag().endsWith("_RETURN"))
              .forEach(needs::add);
      default -> {}
    }
    return needs;
  }

  private List<TocEntry> withChildren(Catalog catalog, String option, List<String> patterns)
      throws PgleapException {
    List<TocEntry> found = relations(catalog, option, patterns);
    TableHierarchy hierarchy = catalog.hierarchy();
    Set<TocEntry> parents = new HashSet<>(found);
    toc.entries().stream()
        .filter(table -> hierarchy.ancestors(table).stream().anyMatch(parents::contains))
        .forEach(found::add);
    if (!patterns.isEmpty() && toc.entries().stream().noneMatch(Catalog::isTable)) {
      throw new PgleapException(
          option + " cannot tell a table's children, since the archive defines no tables",
          "name each of them with --exclude-table");
    }
    return found;
  }

  /** Where the archive lacks a definition, as of an extension's table, its data stands for it. */
  private List<TocEntry> relations(Catalog catalog, String option, List<String> patterns)
      throws PgleapException {
    Predicate<TocEntry> isRelation =
        entry ->
            Catalog.isRelation(entry)
                || entry.kind() == EntryKind.SEQUENCE
                || (Catalog.isNamedAfterItsWhole(entry) && catalog.whole(entry) == null);
    return matches(option, patterns, isRelation, "table", "");
  }

  private List<TocEntry> matches(
      String option, List<String> patterns, Predicate<TocEntry> kinds, String noun, String hint)
      throws PgleapException {
    List<TocEntry> all = new ArrayList<>();
    for (String pattern : patterns) {
      if (!all.addAll(TablePattern.matches(toc, pattern, kinds))) {
        messages.report(
            Message.warning(
                "%s pattern \"%s\" matches no %s".formatted(option, pattern, noun),
                hint + "capitals need double quotes"));
      }
    }
    return all;
  }

  private static boolean isData(TocEntry entry) {
    return switch (entry.kind()) {
      case TABLE_DATA, SEQUENCE_SET, MATERIALIZED_VIEW_DATA -> true;
      default -> false;
    };
  }
}
