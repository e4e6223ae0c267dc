package dev.pgleap.plan.table;

import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.plan.Anatomy;
import dev.pgleap.plan.Partitions;
import dev.pgleap.plan.SqlText;
import dev.pgleap.plan.Step;
import dev.pgleap.plan.target.ObjectClass;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Tells what hangs on the restored tables in the archive and is not restored with them. */
final class Omissions {
  private final Toc toc;
  private final Anatomy anatomy;
  private final Picks picks;
  private final MessageListener messages;

  Omissions(Toc toc, Anatomy anatomy, Picks picks, MessageListener messages) {
    this.toc = toc;
    this.anatomy = anatomy;
    this.picks = picks;
    this.messages = messages;
  }

  /** Says nothing of an entry that the options leave out anyway. */
  void skip(TocEntry entry, String reason) {
    if (picks.isAllowed(entry)) {
      messages.report(Message.note(skipped(entry, reason)));
    }
  }

  /** As {@link #skip} where all conditions hold, which a script finds out when it runs. */
  void skipIf(List<Picks.Condition> conditions, TocEntry entry, String reason) {
    if (picks.isAllowed(entry)) {
      noteIf(conditions, skipped(entry, reason));
    }
  }

  void skipUnless(Picks.Condition condition, TocEntry entry, String reason) {
    skipIf(List.of(condition.negated()), entry, reason);
  }

  void noteUnless(Picks.Condition condition, String text) {
    noteIf(List.of(condition.negated()), text);
  }

  private void noteIf(List<Picks.Condition> conditions, String text) {
    if (!picks.warnsInScript(conditions, text) && conditions.stream().allMatch(picks::mayHold)) {
      messages.report(Message.note(text));
    }
  }

  private String skipped(TocEntry entry, String reason) {
    return "skipped " + anatomy.describe(entry) + ": " + reason;
  }

  /** Lists the views, children and other users of the relations and sequences to be created. */
  void skipUsers(TableChoice choice) {
    Set<Integer> lost = new HashSet<>();
    for (Step step : picks.steps()) {
      TocEntry entry = step.entry();
      if (ObjectClass.of(entry) == ObjectClass.RELATION
          && entry.kind() != EntryKind.INDEX
          && choice.isRestored(anatomy.outermost(entry))) {
        lost.add(entry.dumpId());
      }
    }
    for (TocEntry entry : toc.entries()) {
      TocEntry user = isBodyOfView(entry) ? anatomy.outermost(entry) : entry;
      TocEntry whole = anatomy.whole(user);
      if (picks.isPicked(user)
          || entry.kind() == EntryKind.FK_CONSTRAINT
          || !isObject(entry)
          || (whole != null && lost.contains(whole.dumpId()))
          || (whole != null && choice.isMember(whole))) {
        continue;
      }
      for (TocEntry used : anatomy.dependencies(entry)) {
        if (lost.contains(used.dumpId()) && lost.add(user.dumpId())) {
          skip(user, "it depends on " + anatomy.describe(used) + " and is not selected");
        }
      }
    }
  }

  /** Says where a restored table or a copy gets fewer rows than a query on the original showed. */
  void tellOfRowsElsewhere(TableChoice choice) {
    for (TocEntry member : choice.members()) {
      if (choice.isNamed(member)) {
        choice.partitions().warnIfDumpedAlone(member, messages);
      }
    }
    for (TocEntry copied : choice.newNames().keySet()) {
      for (TocEntry heir : choice.partitions().heirs(copied)) {
        if (!choice.isMember(heir)) {
          skip(heir, "it inherits from " + anatomy.describe(copied) + " and is not renamed too");
        }
      }
    }
  }

  /** Rows hold only the OIDs of their large objects, and nothing says which those are. */
  void tellOfLargeObjects(TableChoice choice) {
    if (toc.entries().stream()
        .noneMatch(each -> each.kind() == EntryKind.BLOBS && picks.isAllowed(each))) {
      return;
    }
    for (TocEntry table : choice.members()) {
      if (Partitions.isTable(table) && choice.isTop(table) && hasOidColumn(table)) {
        messages.report(
            Message.note(
                "skipped any large objects that %s points at: restore those with -L"
                    .formatted(anatomy.describe(table))));
      }
    }
  }

  private boolean hasOidColumn(TocEntry table) {
    SqlText sql = SqlText.of(toc, table);
    return sql.mentions("oid") || sql.mentions("lo");
  }

  /** As opposed to rows, comments and the like, which go without saying with their object. */
  private static boolean isObject(TocEntry entry) {
    return switch (entry.kind()) {
      case DEFAULT, CAST, SUBSCRIPTION_TABLE -> true;
      default -> ObjectClass.of(entry) != null;
    };
  }

  /** pg_dump makes this a rule where the view needs a key of one of its tables. */
  private boolean isBodyOfView(TocEntry entry) {
    return entry.kind() == EntryKind.RULE && anatomy.ownName(entry).equals("_RETURN");
  }
}
