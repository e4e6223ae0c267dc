package dev.pgleap.plan.table;

import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.api.RestoreFlag;
import dev.pgleap.api.RestoreOptions;
import dev.pgleap.plan.Anatomy;
import dev.pgleap.plan.Partitions;
import dev.pgleap.plan.SqlText;
import dev.pgleap.plan.Step;
import dev.pgleap.plan.TableNames;
import dev.pgleap.plan.target.Casualty;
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

/** Finds what a {@link Replacement} would lose beyond the tables that the user named. */
final class Losses {
  private static final String OR_COPY = ", or restore beside the live table with --rename-table";

  private final Toc toc;
  private final Anatomy anatomy;
  private final TableChoice choice;
  private final Replacement replacement;
  private final MessageListener messages;
  private final List<Obstacle> obstacles = new ArrayList<>();

  Losses(
      Toc toc,
      Anatomy anatomy,
      TableChoice choice,
      Replacement replacement,
      MessageListener messages) {
    this.toc = toc;
    this.anatomy = anatomy;
    this.choice = choice;
    this.replacement = replacement;
    this.messages = messages;
  }

  /** Names each casualty that the picked entries would not put back. */
  List<Obstacle> of(Picks picks, RestoreOptions options) {
    Map<ObjectName, TocEntry> restored = restoredBy(picks.steps());
    for (Casualty casualty : replacement.casualties()) {
      TocEntry entry = restored.get(casualty.name());
      String what = toc.encoding().display(casualty.description());
      switch (casualty.kind()) {
        case IMPLIED -> {}
        case COLUMN -> checkColumn(casualty, what);
        case PARENT -> {
          // The picked entry of a partition may have had its attachment taken out.
          TocEntry table = entry == null ? null : toc.find(entry.dumpId());
          if (table != null && !parentsOf(table).contains(casualty.table())) {
            obstacles.add(
                new Obstacle(
                    "--clean would take %s out of %s, where the archive does not have it"
                        .formatted(what, casualty.table().display(toc)),
                    "detach " + what + " first" + OR_COPY));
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
    if (!options.has(RestoreFlag.SCHEMA_ONLY) && !options.has(RestoreFlag.NO_DATA)) {
      checkRowsAreArchived();
    }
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
    TocEntry archived = casualty.name() == null ? null : anatomy.find(casualty.name());
    String cure;
    if (casualty.kind() == Casualty.Kind.DROPPED) {
      cure = "detach or rename " + what + " first";
    } else if (archived != null && Anatomy.isRelation(archived)) {
      cure = "replace %s too with -t %s".formatted(what, TableNames.typeable(toc, archived));
    } else {
      cure = "save the definition of " + what + " and drop it first";
    }
    return new Obstacle(
        "--clean would drop " + what + ", and this restore would not put it back as it is",
        cure + OR_COPY);
  }

  /** A newer column is part of the rows that the user asked to replace. */
  private void checkColumn(Casualty column, String what) {
    TocEntry table = anatomy.find(column.table());
    if (table == null || !choice.isTop(table)) {
      return;
    }
    SqlText sql = SqlText.of(toc, table);
    // A table that is created OF a type does not list its columns.
    if (sql.after("of") < 0 && !sql.mentions(column.detail())) {
      messages.report(
          Message.warning(what + " is not in the archive, and goes with the live rows", null));
    }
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

  /** Replacing rows with none is for the user to ask for. */
  private void checkRowsAreArchived() {
    for (ObjectName name : replacement.dropped(Replacement.TABLES)) {
      TocEntry table = anatomy.find(name);
      if (table != null
          && !Partitions.isPartitioned(table)
          && anatomy.parts(table).stream().noneMatch(TocEntry::hasData)) {
        obstacles.add(
            new Obstacle(
                "--clean would empty " + name.display(toc) + ", whose rows the archive lacks",
                "use an archive that has them, or add --schema-only to get an empty table"));
      }
    }
  }
}
