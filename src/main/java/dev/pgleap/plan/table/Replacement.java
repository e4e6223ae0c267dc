package dev.pgleap.plan.table;

import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.ObjectClass;
import dev.pgleap.catalog.ObjectName;
import dev.pgleap.plan.step.Plan;
import dev.pgleap.plan.step.Step;
import dev.pgleap.plan.target.AffectedObject;
import dev.pgleap.plan.target.DefinitionQuery;
import dev.pgleap.plan.target.DropImpactQuery;
import dev.pgleap.plan.target.Snippets;
import dev.pgleap.plan.target.Target;
import dev.pgleap.sql.Quoting;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The drops of {@code --with-dependents --clean}; {@link Losses} and {@link Reversions} say whether
 * they are safe.
 */
public record Replacement(Toc toc, TableChoice choice, Target target) {
  /** The {@code relkind} letters of plain and partitioned tables. */
  static final String TABLES = "rp";

  /** Those of foreign tables, views and materialized views. */
  private static final String OTHER_RELATIONS = "fvm";

  /** Null if nothing is chosen. */
  public static @Nullable DropImpactQuery query(Toc toc, TableChoice choice) {
    List<ObjectName> names =
        Stream.concat(
                choice.members().stream().map(Catalog::relationName),
                choice.schemas().stream().map(ObjectClass.SCHEMA::named))
            .toList();
    return names.isEmpty() ? null : new DropImpactQuery(toc, names);
  }

  /** The target as the drops leave it. A shared sequence is set free, and stays. */
  Target targetAfterDrops() {
    Set<ObjectName> gone = new HashSet<>();
    for (AffectedObject affected : target.affectedObjects()) {
      ObjectName name = affected.name();
      if (name != null && affected.kind() != AffectedObject.Kind.EMPTIED) {
        gone.add(ObjectClass.OWNED_SEQUENCE.named(name.schema(), name.name()));
        if (affected.kind() != AffectedObject.Kind.SHARED_SEQUENCE) {
          gone.add(name);
        }
      }
    }
    return target.without(gone::contains);
  }

  List<Step> drops() {
    List<Step> drops = new ArrayList<>();
    List<ObjectName> tables = dropped(TABLES);
    List<ObjectName> others = dropped(OTHER_RELATIONS);
    DropImpactQuery query = query(toc, choice);
    if (query == null || target.replaced().isEmpty()) {
      return drops;
    }
    // Verifying the archive can take long, and meanwhile the live table may gain a partition.
    drops.add(
        new Step.Check(
            "that nothing new depends on the tables",
            (tables.isEmpty() ? "" : "LOCK TABLE " + list(tables) + ";\n")
                + failIfChanged(toc, query.fingerprint(), target.fingerprint())));
    for (AffectedObject affected : target.affectedObjects()) {
      ObjectName name = affected.name();
      String sql = name == null ? "" : release(affected, name);
      if (name != null && !sql.isEmpty()) {
        EntryKind what =
            switch (affected.kind()) {
              case INCOMING_KEY -> EntryKind.FK_CONSTRAINT;
              case SHARED_SEQUENCE -> EntryKind.SEQUENCE_OWNED_BY;
              default -> EntryKind.SEQUENCE;
            };
        drops.add(dropping(what, label(name), sql));
      }
    }
    // Losses has named all that a cascade reaches, and the check above holds the target to that.
    boolean cascades =
        !choice.schemas().isEmpty()
            || affectedObjects().stream()
                .anyMatch(it -> it.kind() == AffectedObject.Kind.DEPENDENT);
    String drop = cascades ? "DROP %s IF EXISTS %s CASCADE;\n" : "DROP %s %s;\n";
    List<TocEntry> latestFirst = new ArrayList<>(choice.members());
    latestFirst.sort(Comparator.comparing(member -> -toc.indexOf(member.dumpId())));
    for (TocEntry member : latestFirst) {
      ObjectName name = Catalog.relationName(member);
      if (others.contains(name)) {
        drops.add(
            dropping(member.kind(), label(name), drop.formatted(member.description(), name.sql())));
      }
    }
    if (!tables.isEmpty()) {
      // One statement, since the tables may depend on each other.
      drops.add(dropping(EntryKind.TABLE, list(tables), drop.formatted("TABLE", list(tables))));
    }
    drops.addAll(restOfSchemas(latestFirst));
    return drops;
  }

  /** Drops what the chosen schemas hold once their tables and the members are gone. */
  private List<Step> restOfSchemas(List<TocEntry> members) {
    Set<ObjectName> gone = members.stream().map(Catalog::relationName).collect(Collectors.toSet());
    List<Step> drops = new ArrayList<>();
    for (AffectedObject affected :
        choice.schemas().isEmpty() ? List.<AffectedObject>of() : affectedObjects()) {
      String what = affected.description();
      if (affected.kind() == AffectedObject.Kind.CONTENT) {
        drops.add(dropping(EntryKind.OTHER, what, affected.detail() + '\n'));
      } else if (affected.kind() == AffectedObject.Kind.DROPPED
          && OTHER_RELATIONS.contains(affected.detail())
          && !gone.contains(affected.name())) {
        String sql = what.replaceFirst("view |table ", "$0IF EXISTS ");
        drops.add(dropping(EntryKind.OTHER, what, "DROP " + sql + " CASCADE;\n"));
      }
    }
    return drops;
  }

  /** The plan, made to stop unless the query still gives that fingerprint under the lock. */
  public static Plan guarded(Plan plan, DefinitionQuery query, String fingerprint) {
    String check = failIfChanged(plan.toc(), query.fingerprint(), fingerprint);
    List<Step> drops = new ArrayList<>(plan.drops());
    drops.replaceAll(
        drop ->
            drop instanceof Step.Check lock
                ? new Step.Check(lock.label(), lock.sql() + check)
                : drop);
    return plan.with(drops, plan.steps());
  }

  /** The steps that define things, less the foreign keys that live rows need the archive's for. */
  public static List<Step> stepsWithoutRows(Plan plan) {
    Set<Integer> created = new HashSet<>();
    plan.entrySteps().forEach(step -> created.add(step.entry().dumpId()));
    List<Step> steps = new ArrayList<>(plan.steps());
    steps.removeIf(
        step -> {
          if (!(step instanceof Step.OfEntry archived)) {
            return step instanceof Step.Analyze;
          }
          TocEntry outermost = plan.catalog().get().outermost(archived.entry());
          boolean onLiveTable = Catalog.isTable(outermost) && !created.contains(outermost.dumpId());
          return !step.definesSchema() || onLiveTable || step.is(EntryKind.MATERIALIZED_VIEW_DATA);
        });
    return steps;
  }

  private static String failIfChanged(Toc toc, String query, String fingerprint) {
    return Snippets.failIf(
        toc,
        "(%s) <> '%s'".formatted(query, fingerprint),
        "a table, or what depends on it, has changed since the restore was planned",
        "nothing was dropped; run the same command again");
  }

  /** Takes each sequence that was dropped with its table and made anew up to its live value. */
  List<Step> catchUps(PickedEntries picked) {
    Set<ObjectName> restored =
        picked.steps().stream()
            .map(Step.OfEntry::entry)
            .filter(entry -> entry.kind() == EntryKind.SEQUENCE)
            .map(Catalog::relationName)
            .collect(Collectors.toSet());
    List<Step> steps = new ArrayList<>();
    for (AffectedObject affected : target.affectedObjects()) {
      ObjectName name = affected.name();
      if (name != null
          && affected.kind() == AffectedObject.Kind.SEQUENCE
          && restored.contains(name)) {
        String sql = SequenceValues.catchUp(toc, name, slot(affected));
        steps.add(new Step.Check("that sequence " + label(name) + " keeps its place", sql));
      }
    }
    return steps;
  }

  /** What has to happen to an affected object before its table is dropped, if anything. */
  private String release(AffectedObject affected, ObjectName name) {
    ObjectName table = affected.table();
    return switch (affected.kind()) {
      case SEQUENCE -> SequenceValues.remember(name, slot(affected));
      case SHARED_SEQUENCE -> "ALTER SEQUENCE " + name.sql() + " OWNED BY NONE;\n";
      case INCOMING_KEY ->
          "ALTER TABLE %s DROP CONSTRAINT %s;\n"
              .formatted(
                  table.sql(),
                  Quoting.identifier(name.name().substring(table.name().length() + 1)));
      default -> "";
    };
  }

  /** Numbers the settings in which a sequence's value waits out the drop. */
  private int slot(AffectedObject sequence) {
    return target.affectedObjects().indexOf(sequence);
  }

  List<AffectedObject> affectedObjects() {
    return target.affectedObjects();
  }

  /** The live relations to be dropped that have one of these {@code relkind} letters. */
  List<ObjectName> dropped(String relationKinds) {
    return target.affectedObjects().stream()
        .filter(each -> each.kind() == AffectedObject.Kind.DROPPED)
        .filter(each -> relationKinds.contains(each.detail()))
        .map(each -> Objects.requireNonNull(each.name()))
        .toList();
  }

  private static Step dropping(EntryKind kind, String name, String sql) {
    return new Step.Change(Step.Verb.DROP, kind, null, name, sql);
  }

  private static String list(List<ObjectName> names) {
    return names.stream().map(ObjectName::sql).collect(Collectors.joining(", "));
  }

  private static String label(ObjectName name) {
    return name.schema() + '.' + name.name();
  }
}
