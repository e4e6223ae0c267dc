package dev.pgleap.plan;

import dev.pgleap.api.PgleapException;
import dev.pgleap.api.RestoreFlag;
import dev.pgleap.api.RestoreOptions;
import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.Column;
import dev.pgleap.catalog.TableNames;
import dev.pgleap.plan.step.EntrySql;
import dev.pgleap.plan.step.Plan;
import dev.pgleap.plan.step.RowCondition;
import dev.pgleap.plan.step.Step;
import dev.pgleap.plan.table.SchemaRenaming;
import dev.pgleap.plan.target.Target;
import dev.pgleap.sql.Quoting;
import dev.pgleap.toc.TocEntry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Applies {@code --where} to a restore that is no merge, by adding it to each COPY. */
final class FilteredLoads {
  private static final int FIRST_WITH_COPY_WHERE = 12_00_00;
  private static final String BY_MERGING =
      "restore the table and its key without rows, then add them with --merge=missing --where";

  private FilteredLoads() {}

  static Plan of(
      Plan plan, SchemaRenaming renaming, RestoreOptions options, @Nullable Target target)
      throws PgleapException {
    RowCondition condition = RowCondition.of(plan.toc(), options.where().orElseThrow());
    if (options.has(RestoreFlag.CLEAN) && options.has(RestoreFlag.WITH_DEPENDENTS)) {
      throw new PgleapException(
          "options --with-dependents, -c/--clean and --where cannot be used together",
          "all other rows would be lost; --merge=overwrite --where resets just those that match");
    }
    if (target != null && target.version() < FIRST_WITH_COPY_WHERE) {
      throw new PgleapException(
          "--where without --merge needs a server of PostgreSQL 12 or later", BY_MERGING);
    }
    if (condition.hasSubquery()) {
      throw new PgleapException("--where takes a subquery only with --merge", BY_MERGING);
    }
    Map<Integer, TocEntry> tables = tablesByData(plan.catalog().get(), renaming, options);
    List<Step> steps = new ArrayList<>();
    for (Step step : plan.steps()) {
      if (step instanceof Step.Load load) {
        TocEntry table = tables.get(load.entry().dumpId());
        steps.add(table == null ? step : load.with(filtered(plan, load.entry(), table, condition)));
      } else {
        steps.add(step);
      }
    }
    return plan.with(plan.drops(), steps);
  }

  /** The named tables, by the dump IDs of their rows and those of their partitions. */
  private static Map<Integer, TocEntry> tablesByData(
      Catalog catalog, SchemaRenaming renaming, RestoreOptions options) {
    List<String> names = new ArrayList<>(options.tables());
    names.addAll(options.renamedTables().keySet());
    Map<Integer, TocEntry> tables = new HashMap<>();
    for (String typed : names) {
      for (TocEntry named : TableNames.find(renaming.original(), typed)) {
        TocEntry table = renaming.renamed(named);
        for (TocEntry member : catalog.hierarchy().withPartitions(table)) {
          TocEntry data = catalog.data(member);
          if (data != null) {
            tables.put(data.dumpId(), table);
          }
        }
      }
    }
    return tables;
  }

  private static TocEntry filtered(Plan plan, TocEntry data, TocEntry table, RowCondition condition)
      throws PgleapException {
    String problem = "cannot apply --where to " + TableNames.typeable(plan.toc(), table) + ": ";
    String copy =
        data.copyStatement().isEmpty()
            ? copyForInserts(plan, data, problem)
            : data.copyStatement().stripTrailing();
    // COPY tests the condition before it computes them, and some releases take them for NULL.
    for (Column column :
        Catalog.isTable(table) ? plan.catalog().get().columns(table) : List.<Column>of()) {
      if (column.generated() && condition.mayRead(table.tag(), column.name())) {
        String name = plan.toc().encoding().display(column.name());
        throw new PgleapException(
            problem + "the archive has no values of generated column " + name,
            "write the column's expression in its place");
      }
    }
    String where = " WHERE " + condition.withoutQualifier(table.tag()) + ";\n";
    return data.with(to -> to.copyStatement = copy.substring(0, copy.length() - 1) + where);
  }

  /** A load that has a COPY statement gets its stored INSERT statements as COPY text. */
  private static String copyForInserts(Plan plan, TocEntry data, String problem)
      throws PgleapException {
    Catalog catalog = plan.catalog().get();
    TocEntry table = catalog.whole(data);
    if (table == null || EntrySql.loadsViaRoot(data) || plan.settings().loading().salvage()) {
      throw new PgleapException(problem + "its rows are INSERT statements", BY_MERGING);
    }
    String columns =
        catalog.columns(table).stream()
            .filter(column -> !column.generated())
            .map(column -> Quoting.identifier(column.name()))
            .collect(Collectors.joining(", "));
    return "COPY %s (%s) FROM stdin;".formatted(Catalog.relationName(data).sql(), columns);
  }
}
