package dev.pgleap.restore.trial;

import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.ObjectClass;
import dev.pgleap.catalog.ObjectName;
import dev.pgleap.catalog.SqlText;
import dev.pgleap.plan.step.EntrySql;
import dev.pgleap.plan.step.Plan;
import dev.pgleap.plan.step.Step;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Sorts a plan's steps into those that a trial runs, those that it replaces with {@link Probes},
 * and those that it leaves out. A relation is live if it is there once the drops have run.
 */
final class TrialSteps {
  private static final String LIVE_ROWS =
      "whether the rows fit the data and keys of existing tables";
  private static final String LATER_ROWS = "rows beyond a sample";
  private static final String ON_LIVE = "changes to existing tables, except by name";
  private static final String KEYS = "foreign keys to tables that were not loaded in full";
  private static final String REFRESHES = "refreshes that read existing or foreign tables";
  private static final String OUTSIDE = "subscriptions, large objects and a database's settings";
  private static final String SEQUENCES =
      "whether the rows overtake sequences that only --with-dependents would set";
  private static final String DEPENDENTS = "what depends on those";

  private final Plan plan;
  private final Toc toc;
  private final Catalog catalog;
  private final Set<Step> untried = Collections.newSetFromMap(new IdentityHashMap<>());
  private final Set<Integer> planned = new HashSet<>();
  private final Set<Integer> undefined = new HashSet<>();
  private final Set<Integer> checkedOwners = new HashSet<>();
  private final Set<ObjectName> lackingRows = new HashSet<>();
  private final Map<String, Set<String>> gaps = new LinkedHashMap<>();
  private Set<ObjectName> live = Set.of();

  TrialSteps(Plan plan) {
    this.plan = plan;
    toc = plan.toc();
    catalog = plan.catalog().get();
    plan.entrySteps().forEach(step -> planned.add(step.entry().dumpId()));
  }

  /** Whether the server has no say on the step, or not the whole of it. */
  boolean isUntried(Step step) {
    return untried.contains(step);
  }

  /** For each kind of thing that goes unchecked, the names of those things, for people. */
  Map<String, Set<String>> gaps() {
    return gaps;
  }

  boolean lacksRows() {
    return !lackingRows.isEmpty();
  }

  boolean lacksRowsOf(ObjectName table) {
    return lackingRows.contains(table);
  }

  List<Step> drops() {
    List<Step> drops = new ArrayList<>();
    for (Step step : plan.drops()) {
      if (!(step instanceof Step.Drop drop) || !liesOutside(drop.entry())) {
        drops.add(step);
        continue;
      }
      untried.add(step);
      if (drop.is(EntryKind.DATABASE)) {
        String probe = Probes.dropDatabase(toc, drop.entry().tag());
        drops.add(new Step.Drop(drop.entry().with(it -> it.dropStatement = probe), false));
      }
    }
    return drops;
  }

  /** What can be tried of {@code -C} where no database can stand in for the new one. */
  List<Step> rolesAndDatabase() {
    untried.addAll(plan.steps());
    List<Step> steps = new ArrayList<>();
    for (Step step : plan.steps()) {
      if (step instanceof Step.Change change && change.kind() == EntryKind.ROLE) {
        steps.add(step);
      } else if (step instanceof Step.Define define && step.is(EntryKind.DATABASE)) {
        steps.add(withoutOwner(define.entry()));
      }
    }
    return steps;
  }

  List<Step> steps(Set<ObjectName> liveRelations, RowSample sample) {
    live = liveRelations;
    // Rows may be routed to any partition, and set off the triggers of any table above theirs.
    boolean mixed =
        toc.entries().stream()
            .anyMatch(it -> it.kind() == EntryKind.FOREIGN_TABLE || isLiveRelation(it));
    List<Step> steps = new ArrayList<>();
    for (Step step : plan.steps()) {
      if (step instanceof Step.OfEntry archived) {
        steps.addAll(inPlaceOf(archived, sample, mixed));
      } else if (isHarmless(step)) {
        steps.add(step);
      }
    }
    return steps;
  }

  /** ANALYZE, for one, changes the catalog in place. */
  private boolean isHarmless(Step added) {
    if (!(added instanceof Step.Change change)) {
      return added instanceof Step.Check;
    }
    return live.isEmpty() || !altersTable(change.kind());
  }

  private List<Step> inPlaceOf(Step.OfEntry step, RowSample sample, boolean mixed) {
    TocEntry entry = step.entry();
    if (step instanceof Step.Define define && define.content() == Step.Content.STATISTICS) {
      return List.of();
    }
    if (entry.kind() == EntryKind.DATABASE) {
      untried.add(step);
      return List.of(withoutOwner(entry)); // The session has a probe for it.
    }
    if (liesOutside(entry)) {
      return leaveOut(step, OUTSIDE);
    }
    if (entry.kind() == EntryKind.SEQUENCE_SET && !dependsOnUndefined(entry)) {
      return Probes.setval(toc, entry).map(sql -> List.of(probe(entry, sql))).orElse(List.of());
    }
    if (altersLiveTable(entry)) {
      leaveOut(step, ON_LIVE);
      TocEntry table = catalog.outermost(entry);
      boolean needsOwner = isLiveRelation(table) && entry.kind() != EntryKind.TRIGGER;
      return needsOwner && checkedOwners.add(table.dumpId())
          ? List.of(probe(entry, Probes.alter(toc, Catalog.relationName(table))))
          : List.of();
    }
    if (dependsOnUndefined(entry)) {
      return leaveOut(step, DEPENDENTS);
    }
    if (step instanceof Step.Load) {
      return List.of(load(step, sample, mixed));
    }
    if (entry.kind() == EntryKind.FK_CONSTRAINT && lacksRowsOf(catalog.referencedBy(entry))) {
      return leaveOut(step, KEYS);
    }
    if (entry.kind() == EntryKind.MATERIALIZED_VIEW_DATA && readsOthers(entry, new HashSet<>())) {
      return leaveOut(step, REFRESHES);
    }
    // CREATE fails, as it should; a change of owner would then lock the live relation.
    return isLiveRelation(entry) ? List.of(withoutOwner(entry)) : List.of(step);
  }

  private Step load(Step.OfEntry step, RowSample sample, boolean mixed) {
    TocEntry data = step.entry();
    TocEntry table = catalog.outermost(data);
    Set<ObjectName> above =
        Catalog.isTable(table) ? catalog.hierarchy().tablesAbove(table) : Set.of();
    boolean elsewhere =
        live.contains(Catalog.relationName(data))
            || table.kind() == EntryKind.FOREIGN_TABLE
            || (EntrySql.loadsViaRoot(data)
                && (mixed
                    || above.isEmpty()
                    || above.stream().map(catalog::find).anyMatch(Objects::isNull)));
    if (elsewhere || !sample.hasAllOf(data)) {
      noteGap(elsewhere ? LIVE_ROWS : LATER_ROWS, data);
      lackingRows.add(Catalog.relationName(data));
      lackingRows.addAll(above);
    }
    if (live.contains(Catalog.relationName(data))) {
      catalog.parts(table).stream()
          .flatMap(part -> catalog.parts(part).stream())
          .filter(value -> value.kind() == EntryKind.SEQUENCE_SET)
          .filter(value -> !planned.contains(value.dumpId()))
          .forEach(value -> noteGap(SEQUENCES, value));
    }
    return !elsewhere && sample.has(data) ? step : probe(data, Probes.load(plan, data));
  }

  private List<Step> leaveOut(Step.OfEntry step, String gap) {
    untried.add(step);
    if (step instanceof Step.Load) {
      lackingRows.add(Catalog.relationName(step.entry()));
    } else {
      undefined.add(step.entry().dumpId());
    }
    noteGap(gap, step.entry());
    return List.of();
  }

  private void noteGap(String gap, TocEntry entry) {
    gaps.computeIfAbsent(gap, it -> new LinkedHashSet<>())
        .add(toc.encoding().display(entry.label()));
  }

  private boolean dependsOnUndefined(TocEntry entry) {
    return entry.dependencies().stream().anyMatch(undefined::contains);
  }

  private boolean isLiveRelation(TocEntry entry) {
    return ObjectClass.of(entry) == ObjectClass.RELATION
        && live.contains(Catalog.relationName(entry));
  }

  /** Goes by the SQL, since an archive need not have the tables that it alters. */
  private boolean altersLiveTable(TocEntry entry) {
    if (live.isEmpty()) {
      return false;
    }
    if (Catalog.isTable(entry)) {
      return !isLiveRelation(entry)
          && catalog.hierarchy().parentNames(entry).stream().anyMatch(live::contains);
    }
    if (!altersTable(entry.kind()) && !Catalog.isIdentity(entry)) {
      return false;
    }
    SqlText sql = SqlText.of(toc, entry);
    boolean qualifiesAll = toc.searchPath() != null;
    return IntStream.range(0, sql.size())
        .filter(at -> sql.startsName(at) && (!qualifiesAll || sql.name(at).size() > 1))
        .anyMatch(at -> live.contains(sql.relation(at, entry)));
  }

  private boolean readsOthers(TocEntry entry, Set<Integer> seen) {
    return entry.kind() == EntryKind.FOREIGN_TABLE
        || live.contains(Catalog.relationName(entry))
        || catalog.dependencies(entry).stream()
            .anyMatch(used -> seen.add(used.dumpId()) && readsOthers(used, seen));
  }

  private static boolean altersTable(EntryKind kind) {
    return switch (kind) {
      case INDEX,
          INDEX_ATTACH,
          CONSTRAINT,
          CHECK_CONSTRAINT,
          FK_CONSTRAINT,
          DEFAULT,
          TRIGGER,
          RULE,
          POLICY,
          ROW_SECURITY,
          TABLE,
          TABLE_ATTACH,
          SEQUENCE_OWNED_BY ->
          true;
      default -> false;
    };
  }

  /** What reaches beyond the database or the transaction, or takes a lock for each object. */
  private static boolean liesOutside(TocEntry entry) {
    return switch (entry.kind()) {
      case DATABASE,
          DATABASE_PROPERTIES,
          SUBSCRIPTION,
          SUBSCRIPTION_TABLE,
          BLOB,
          BLOBS,
          BLOB_METADATA,
          BLOB_COMMENTS ->
          true;
      case ACL, COMMENT, SECURITY_LABEL ->
          entry.tag().startsWith("DATABASE ") || entry.tag().startsWith("LARGE OBJECT");
      default -> false;
    };
  }

  private static Step withoutOwner(TocEntry entry) {
    return new Step.Define(entry.with(it -> it.accessMethod = null), Step.Content.SCHEMA, false);
  }

  private static Step probe(TocEntry entry, String sql) {
    return new Step.Define(entry.withDefinition(sql), Step.Content.DATA, false);
  }
}
