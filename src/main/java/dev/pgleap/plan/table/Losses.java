package dev.pgleap.plan.table;

import static dev.pgleap.plan.target.Loss.OR_COPY;

import dev.pgleap.plan.Anatomy;
import dev.pgleap.plan.Partitions;
import dev.pgleap.plan.SqlText;
import dev.pgleap.plan.Step;
import dev.pgleap.plan.TableNames;
import dev.pgleap.plan.target.Casualty;
import dev.pgleap.plan.target.Loss;
import dev.pgleap.plan.target.ObjectClass;
import dev.pgleap.plan.target.ObjectName;
import dev.pgleap.plan.target.Obstacle;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds, by name, what a {@link Replacement} would lose beyond the rows that the user gave up. What
 * keeps its name and changes is left to {@link Reversions}.
 */
final class Losses {
  private final Toc toc;
  private final Anatomy anatomy;
  private final TableChoice choice;
  private final Replacement replacement;
  private final List<Obstacle> obstacles = new ArrayList<>();

  Losses(Toc toc, Anatomy anatomy, TableChoice choice, Replacement replacement) {
    this.toc = toc;
    this.anatomy = anatomy;
    this.choice = choice;
    this.replacement = replacement;
  }

  /** Names each casualty that the picked entries would not put back. */
  List<Obstacle> of(Picks picks) {
    Map<ObjectName, TocEntry> restored = restoredBy(picks.steps());
    for (Casualty casualty : replacement.casualties()) {
      TocEntry entry = restored.get(casualty.name());
      String what = toc.encoding().display(casualty.description());
      switch (casualty.kind()) {
        case IMPLIED -> {}
        case ROWS -> checkRows(casualty.table(), picks);
        case OUTSIDER -> obstacles.add(blocker(what, cure(casualty, what)));
        case PARENT -> {
          // The picked entry of a partition may have had its attachment taken out.
          TocEntry table = entry == null ? null : toc.find(entry.dumpId());
          if (table != null && !parentsOf(table).contains(casualty.table())) {
            Obstacle loss =
                Loss.of(
                    "take %s out of %s, where the archive does not have it"
                        .formatted(what, casualty.table().display(toc)));
            obstacles.add(Loss.avoidable(loss, "detach " + what + " first"));
          }
        }
        default -> {
          if (entry == null || !isPutBackBy(casualty, entry)) {
            obstacles.add(loss(casualty, what));
          }
        }
      }
    }
    checkDetached();
    return obstacles;
  }

  private Map<ObjectName, TocEntry> restoredBy(List<Step> steps) {
    Map<ObjectName, TocEntry> restored = new HashMap<>();
    for (Step step : steps) {
      TocEntry entry = step.entry();
      anatomy.namesOf(entry).forEach(name -> restored.put(name, entry));
      if (entry.kind() == EntryKind.SEQUENCE_OWNED_BY) {
        restored.putIfAbsent(Anatomy.relationName(entry), entry);
      }
      SqlText sql = new SqlText(toc, Partitions.isTable(entry) ? entry.definition() : "");
      for (int at = 0; at < sql.size(); at++) {
        if (sql.follows(at, "constraint")) {
          String name = entry.tag() + ' ' + sql.get(at).value();
          restored.put(ObjectClass.CONSTRAINT.named(entry.schema(), name), entry);
        }
      }
    }
    return restored;
  }

  private boolean isPutBackBy(Casualty casualty, TocEntry entry) {
    return switch (casualty.kind()) {
      case DROPPED -> relationKinds(entry).contains(casualty.detail());
      case INCOMING_KEY ->
          keyWords(SqlText.of(toc, entry)).equals(keyWords(new SqlText(toc, casualty.detail())));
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

  private Obstacle loss(Casualty casualty, String what) {
    TocEntry archived = archived(casualty);
    return switch (casualty.kind()) {
      case DROPPED -> {
        String cure = "detach or rename " + what + " first";
        // Only a partition that the archive has never heard of is newer.
        yield archived == null ? Loss.avoidable(Loss.drop(what), cure) : blocker(what, cure);
      }
      case SHARED_SEQUENCE -> Loss.of("leave " + what + " without its owning column");
      case DEPENDENT ->
          archived == null
              ? Loss.drop(what)
              : Loss.avoidable(Loss.drop(what), cure(casualty, what));
      default -> Loss.drop(what);
    };
  }

  private static Obstacle blocker(String what, String cure) {
    return new Obstacle(Loss.dropProblem(what), cure + OR_COPY);
  }

  private String cure(Casualty casualty, String what) {
    TocEntry archived = archived(casualty);
    return archived != null && Anatomy.isRelation(archived)
        ? "replace %s too with -t %s".formatted(what, TableNames.typeable(toc, archived))
        : "save the definition of " + what + " and drop it first";
  }

  private @Nullable TocEntry archived(Casualty casualty) {
    return casualty.name() == null ? null : anatomy.find(casualty.name());
  }

  private List<ObjectName> parentsOf(TocEntry table) {
    return Stream.concat(
            anatomy.inheritsFrom(table).stream(), Stream.ofNullable(anatomy.attachedTo(table)))
        .toList();
  }

  /** A partition that was detached since the dump is a table that the user did not name. */
  private void checkDetached() {
    Set<ObjectName> detached = new HashSet<>(replacement.dropped(Replacement.TABLES + 'f'));
    replacement.casualties().stream()
        .filter(casualty -> casualty.kind() == Casualty.Kind.PARENT)
        .forEach(casualty -> detached.remove(casualty.name()));
    for (TocEntry member : choice.members()) {
      if (!choice.isNamed(member) && detached.contains(Anatomy.relationName(member))) {
        String name = TableNames.typeable(toc, member);
        obstacles.add(
            new Obstacle(
                "--clean would drop table " + name + ", which is no longer a partition",
                "rename %s first, or replace it too with -t %1$s".formatted(name) + OR_COPY));
      }
    }
  }

  /** No option replaces rows with none: whoever wants that can drop the table. */
  private void checkRows(ObjectName name, Picks picks) {
    TocEntry table = anatomy.find(name);
    if (table == null || !choice.isMember(table) || Partitions.isPartitioned(table)) {
      return;
    }
    List<TocEntry> rows =
        anatomy.parts(table).stream()
            .filter(part -> part.hasData() || part.kind() == EntryKind.MATERIALIZED_VIEW_DATA)
            .toList();
    String problem = "--clean would empty " + name.display(toc) + ", whose rows ";
    String orDrop = "; to get it back empty, drop it first";
    if (rows.isEmpty()) {
      obstacles.add(
          new Obstacle(problem + "the archive lacks", "use an archive that has the rows" + orDrop));
    } else if (!rows.stream().allMatch(picks::runs)) {
      obstacles.add(
          new Obstacle(
              problem + "the options leave out",
              "select the rows too (see -s, --no-data, --section, --exclude-table-data and -L)"
                  + orDrop));
    }
  }
}
