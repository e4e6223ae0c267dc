package dev.pgleap.plan.table;

import static dev.pgleap.plan.target.Loss.OR_COPY;

import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.ObjectClass;
import dev.pgleap.catalog.ObjectName;
import dev.pgleap.catalog.SchemaNames;
import dev.pgleap.catalog.SqlText;
import dev.pgleap.plan.step.Step;
import dev.pgleap.plan.target.AffectedObject;
import dev.pgleap.plan.target.Cause;
import dev.pgleap.plan.target.Loss;
import dev.pgleap.plan.target.Obstacle;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.TocEntry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds, by name, what a {@link Replacement} would lose beyond the rows that the user gave up. What
 * keeps its name and changes is left to {@link Reversions}.
 */
final class Losses extends TableRule {
  private final Replacement replacement;

  Losses(Shared shared, Replacement replacement) {
    super(shared);
    this.replacement = replacement;
  }

  /** Names each affected object that the picked entries would not put back. */
  void check() {
    Map<ObjectName, TocEntry> restored = restoredBy(picked.steps());
    for (AffectedObject affected : replacement.affectedObjects()) {
      TocEntry entry = restored.get(affected.name());
      String what = toc.encoding().display(affected.description());
      switch (affected.kind()) {
        case IMPLIED, EMPTIED, CONTENT -> {}
        case ROWS -> checkRows(affected.table());
        case OUTSIDER -> obstacles.add(blocker(what, cure(affected, what)));
        case PARENT -> {
          // The picked entry of a partition may have had its attachment taken out.
          TocEntry table = entry == null ? null : toc.find(entry.dumpId());
          if (table != null && !catalog.hierarchy().parentNames(table).contains(affected.table())) {
            Obstacle loss =
                Loss.of(
                    "take %s out of %s, where the archive does not have it"
                        .formatted(what, affected.table().display(toc)));
            obstacles.add(Loss.avoidable(loss, "detach " + what + " first"));
          }
        }
        default -> {
          if (entry == null || !isPutBackBy(affected, entry)) {
            obstacles.add(loss(affected, what));
          }
        }
      }
    }
    checkDetached();
  }

  private Map<ObjectName, TocEntry> restoredBy(List<Step.OfEntry> steps) {
    Map<ObjectName, TocEntry> restored = new HashMap<>();
    for (Step.OfEntry step : steps) {
      TocEntry entry = step.entry();
      catalog.namesOf(entry).forEach(name -> restored.put(name, entry));
      if (entry.kind() == EntryKind.SEQUENCE_OWNED_BY) {
        restored.putIfAbsent(Catalog.relationName(entry), entry);
      }
      SqlText sql = new SqlText(toc, Catalog.isTable(entry) ? entry.definition() : "");
      for (int at = 0; at < sql.size(); at++) {
        if (sql.follows(at, "constraint")) {
          String name = entry.tag() + ' ' + sql.get(at).value();
          restored.put(ObjectClass.CONSTRAINT.named(entry.schema(), name), entry);
        }
      }
    }
    return restored;
  }

  private boolean isPutBackBy(AffectedObject affected, TocEntry entry) {
    return switch (affected.kind()) {
      case DROPPED -> relationKinds(entry).contains(affected.detail());
      case INCOMING_KEY ->
          keyWords(SqlText.of(toc, entry)).equals(keyWords(new SqlText(toc, affected.detail())));
      default -> true;
    };
  }

  /** The {@code relkind} letters that the entry's relation may have. */
  private static String relationKinds(TocEntry entry) {
    return switch (entry.kind()) {
      case TABLE -> Replacement.TABLES;
      case FOREIGN_TABLE -> "f";
      case VIEW -> "v";
      case MATERIALIZED_VIEW -> "m";
      default -> "";
    };
  }

  /** A key's definition, whatever its quoting and qualifying. */
  private static List<String> keyWords(SqlText sql) {
    List<String> words = new ArrayList<>();
    for (int at = sql.after("foreign", "key"); at < sql.size() && !sql.is(at, ";"); at++) {
      if (!sql.is(at, ".") && !sql.is(at + 1, ".")) {
        words.add(sql.get(at).value());
      }
    }
    return words;
  }

  private Obstacle loss(AffectedObject affected, String what) {
    TocEntry archived = archived(affected);
    return switch (affected.kind()) {
      case DROPPED -> {
        String cure =
            choice.schemas().isEmpty()
                ? "detach or rename " + what + " first"
                : "move " + what + " to another schema first";
        // Only a partition that the archive has never heard of is newer.
        yield archived == null ? Loss.avoidable(Loss.drop(what), cure) : blocker(what, cure);
      }
      case SHARED_SEQUENCE -> Loss.of("leave " + what + " without its owning column");
      case DEPENDENT ->
          archived == null
              ? Loss.drop(what)
              : Loss.avoidable(
                  Loss.drop(what), cure(affected, what) + ", or add --undo-cascade to put it back");
      default -> Loss.drop(what);
    };
  }

  private static Obstacle blocker(String what, String cure) {
    return new Obstacle(Cause.WOULD_LOSE, Loss.dropProblem(what), cure + OR_COPY);
  }

  private String cure(AffectedObject affected, String what) {
    TocEntry archived = archived(affected);
    if (archived == null || !Catalog.isRelation(archived)) {
      return "save the definition of " + what + " and drop it first";
    }
    return choice.schemas().isEmpty()
        ? "replace %s too with -t %s".formatted(what, nameOf(archived))
        : "replace %s too with -n %s"
            .formatted(what, toc.encoding().display(SchemaNames.of(archived)));
  }

  private @Nullable TocEntry archived(AffectedObject affected) {
    return affected.name() == null ? null : catalog.find(affected.name());
  }

  /** A partition that was detached since the dump is a table that the user did not name. */
  private void checkDetached() {
    Set<ObjectName> detached = new HashSet<>(replacement.dropped(Replacement.TABLES + 'f'));
    replacement.affectedObjects().stream()
        .filter(affected -> affected.kind() == AffectedObject.Kind.PARENT)
        .forEach(affected -> detached.remove(affected.name()));
    for (TocEntry member : choice.members()) {
      if (!choice.isNamed(member) && detached.contains(Catalog.relationName(member))) {
        String name = nameOf(member);
        obstacles.add(
            new Obstacle(
                Cause.WOULD_LOSE,
                "--clean would drop table " + name + ", which is no longer a partition",
                "rename %s first, or replace it too with -t %1$s".formatted(name) + OR_COPY));
      }
    }
  }

  /** No option replaces rows with none: whoever wants that can drop the table. */
  private void checkRows(ObjectName name) {
    TocEntry table = catalog.find(name);
    if (table == null || !choice.isMember(table) || Catalog.isPartitioned(table)) {
      return;
    }
    List<TocEntry> rows =
        catalog.parts(table).stream()
            .filter(part -> part.hasData() || part.kind() == EntryKind.MATERIALIZED_VIEW_DATA)
            .toList();
    String problem = "--clean would empty " + name.display(toc) + ", whose rows ";
    String orDrop = "; to get it back empty, drop it first";
    if (rows.isEmpty()) {
      obstacles.add(
          new Obstacle(
              Cause.WOULD_LOSE,
              problem + "the archive lacks",
              "use an archive that has the rows" + orDrop));
    } else if (!rows.stream().allMatch(picked::runs)) {
      obstacles.add(
          new Obstacle(
              Cause.WOULD_LOSE,
              problem + "the options leave out",
              "select the rows too (see -s, --no-data, --section, --exclude-table-data and -L)"
                  + orDrop));
    }
  }
}
