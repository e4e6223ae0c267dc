package dev.pgleap.plan.table;

import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.plan.Anatomy;
import dev.pgleap.plan.Step;
import dev.pgleap.plan.target.ObjectClass;
import dev.pgleap.plan.target.ObjectName;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.HashSet;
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
      messages.report(Message.note("skipped " + anatomy.describe(entry) + ": " + reason));
    }
  }

  void skipForWantOf(TocEntry entry, ObjectName missing) {
    skip(entry, "the target has no " + missing.display(toc));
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
          || (ObjectClass.of(entry) == null && entry.kind() != EntryKind.DEFAULT)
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

  /** pg_dump makes this a rule where the view needs a key of one of its tables. */
  private boolean isBodyOfView(TocEntry entry) {
    return entry.kind() == EntryKind.RULE && anatomy.ownName(entry).equals("_RETURN");
  }
}
