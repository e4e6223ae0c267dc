package dev.pgleap.plan.table;

import dev.pgleap.plan.Anatomy;
import dev.pgleap.plan.Entries;
import dev.pgleap.plan.Partitions;
import dev.pgleap.plan.Plan;
import dev.pgleap.plan.Step;
import dev.pgleap.plan.target.Casualty;
import dev.pgleap.plan.target.CasualtyQuery;
import dev.pgleap.plan.target.DefinitionQuery;
import dev.pgleap.plan.target.ObjectClass;
import dev.pgleap.plan.target.ObjectName;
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
import org.jspecify.annotations.Nullable;

/**
 * The drops of {@code --with-dependents --clean}; {@link Losses} and {@link Reversions} say whether
 * they are safe.
 */
public final class Replacement {
  /** The {@code relkind} letters of plain and partitioned tables. */
  static final String TABLES = "rp";

  /** Those of foreign tables, views and materialized views. */
  private static final String OTHER_RELATIONS = "fvm";

  private final Toc toc;
  private final TableChoice choice;
  private final Target target;
  private final Entries madeUp;

  Replacement(Toc toc, TableChoice choice, Target target, Entries madeUp) {
    this.toc = toc;
    this.choice = choice;
    this.target = target;
    this.madeUp = madeUp;
  }

  /** Null if nothing is chosen. */
  public static @Nullable CasualtyQuery query(Toc toc, TableChoice choice) {
    List<ObjectName> names = choice.members().stream().map(Anatomy::relationName).toList();
    return names.isEmpty() ? null : new CasualtyQuery(toc, names);
  }

  /** The target as the drops leave it. A shared sequence is set free, and stays. */
  Target targetAfterDrops() {
    Set<ObjectName> gone = new HashSet<>();
    for (Casualty casualty : target.casualties()) {
      ObjectName name = casualty.name();
      if (name != null) {
        gone.add(ObjectClass.OWNED_SEQUENCE.named(name.schema(), name.name()));
        if (casualty.kind() != Casualty.Kind.SHARED_SEQUENCE) {
          gone.add(name);
        }
      }
    }
    return target.without(gone::contains);
  }

  List<TocEntry> drops() {
    List<TocEntry> drops = new ArrayList<>();
    List<ObjectName> tables = dropped(TABLES);
    List<ObjectName> others = dropped(OTHER_RELATIONS);
    CasualtyQuery query = query(toc, choice);
    if (query == null || (tables.isEmpty() && others.isEmpty())) {
      return drops;
    }
    // Verifying the archive can take long, and meanwhile the live table may gain a partition.
    drops.add(
        madeUp.drop(
            Entries.CHECK,
            "that nothing new depends on the tables",
            (tables.isEmpty() ? "" : "LOCK TABLE " + list(tables) + ";\n")
                + failIfChanged(toc, query.fingerprint(), target.fingerprint())));
    for (Casualty casualty : target.casualties()) {
      ObjectName name = casualty.name();
      String sql = name == null ? "" : release(casualty, name);
      if (name != null && !sql.isEmpty()) {
        String what =
            switch (casualty.kind()) {
              case INCOMING_KEY -> "FK CONSTRAINT";
              case SHARED_SEQUENCE -> "SEQUENCE OWNED BY";
              default -> "SEQUENCE";
            };
        drops.add(madeUp.drop(what, label(name), sql));
      }
    }
    // Losses has named all that a cascade reaches, and the check above holds the target to that.
    boolean cascades = casualties().stream().anyMatch(it -> it.kind() == Casualty.Kind.DEPENDENT);
    String drop = cascades ? "DROP %s IF EXISTS %s CASCADE;\n" : "DROP %s %s;\n";
    List<TocEntry> latestFirst = new ArrayList<>(choice.members());
    latestFirst.sort(Comparator.comparing(member -> -toc.indexOf(member.dumpId())));
    for (TocEntry member : latestFirst) {
      ObjectName name = Anatomy.relationName(member);
      if (others.contains(name)) {
        String kind = member.description();
        drops.add(madeUp.drop(kind, label(name), drop.formatted(kind, name.sql())));
      }
    }
    if (!tables.isEmpty()) {
      // One statement, since the tables may depend on each other.
      drops.add(madeUp.drop("TABLE", list(tables), drop.formatted("TABLE", list(tables))));
    }
    return drops;
  }

  /** The plan, made to stop unless the query still gives that fingerprint under the lock. */
  public static Plan guarded(Plan plan, DefinitionQuery query, String fingerprint) {
    String check = failIfChanged(plan.toc(), query.fingerprint(), fingerprint);
    List<TocEntry> drops = new ArrayList<>(plan.drops());
    drops.replaceAll(
        drop ->
            drop.description().equals(Entries.CHECK)
                ? Entries.withSql(drop, drop.kind(), "", drop.dropStatement() + check, "")
                : drop);
    return plan.with(drops, plan.steps());
  }

  /** The steps that define things, less the foreign keys that live rows need the archive's for. */
  public static List<Step> stepsWithoutRows(Plan plan) {
    Anatomy anatomy = new Anatomy(plan.toc());
    Set<Integer> created = new HashSet<>();
    plan.steps().forEach(step -> created.add(step.entry().dumpId()));
    List<Step> steps = new ArrayList<>();
    for (Step step : plan.steps()) {
      TocEntry entry = step.entry();
      TocEntry outermost = anatomy.outermost(entry);
      boolean onLiveTable = Partitions.isTable(outermost) && !created.contains(outermost.dumpId());
      if (step.schema() && !onLiveTable && entry.kind() != EntryKind.MATERIALIZED_VIEW_DATA) {
        steps.add(step);
      }
    }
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
  List<Step> catchUps(Picks picks) {
    Set<ObjectName> restored =
        picks.steps().stream()
            .map(Step::entry)
            .filter(entry -> entry.kind() == EntryKind.SEQUENCE)
            .map(Anatomy::relationName)
            .collect(Collectors.toSet());
    List<Step> steps = new ArrayList<>();
    for (Casualty casualty : target.casualties()) {
      ObjectName name = casualty.name();
      if (name != null && casualty.kind() == Casualty.Kind.SEQUENCE && restored.contains(name)) {
        String sql = SequenceValues.catchUp(toc, name, slot(casualty));
        steps.add(
            madeUp.step(
                Entries.CHECK, null, "that sequence " + label(name) + " keeps its place", sql));
      }
    }
    return steps;
  }

  /** What has to happen to a casualty before its table is dropped, if anything. */
  private String release(Casualty casualty, ObjectName name) {
    ObjectName table = casualty.table();
    return switch (casualty.kind()) {
      case SEQUENCE -> SequenceValues.remember(name, slot(casualty));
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
  private int slot(Casualty sequence) {
    return target.casualties().indexOf(sequence);
  }

  List<Casualty> casualties() {
    return target.casualties();
  }

  /** The live relations to be dropped that have one of these {@code relkind} letters. */
  List<ObjectName> dropped(String relationKinds) {
    return target.casualties().stream()
        .filter(each -> each.kind() == Casualty.Kind.DROPPED)
        .filter(each -> relationKinds.contains(each.detail()))
        .map(each -> Objects.requireNonNull(each.name()))
        .toList();
  }

  private static String list(List<ObjectName> names) {
    return names.stream().map(ObjectName::sql).collect(Collectors.joining(", "));
  }

  private static String label(ObjectName name) {
    return name.schema() + '.' + name.name();
  }
}
