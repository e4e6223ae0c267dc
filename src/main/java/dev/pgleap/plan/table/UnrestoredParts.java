package dev.pgleap.plan.table;

import dev.pgleap.api.Finding;
import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.ObjectClass;
import dev.pgleap.catalog.SqlText;
import dev.pgleap.plan.step.Step;
import dev.pgleap.plan.target.Cause;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Tells what hangs on the restored tables in the archive and is not restored with them. */
record UnrestoredParts(
    Toc toc, Catalog catalog, TableChoice choice, PickedEntries picked, MessageListener messages) {

  /** Says nothing of an entry that the options leave out anyway. */
  void skip(Cause cause, TocEntry entry, String reason) {
    if (picked.isAllowed(entry)) {
      cause.skipped(messages, toc, entry, skipped(entry, reason));
    }
  }

  /** As {@link #skip} where all conditions hold, which a script finds out when it runs. */
  void skipIf(Cause cause, List<Condition> conditions, TocEntry entry, String reason) {
    String text = skipped(entry, reason);
    if (picked.isAllowed(entry) && isToldNow(conditions, text)) {
      cause.skipped(messages, toc, entry, text);
    }
  }

  void skipUnless(Cause cause, Condition condition, TocEntry entry, String reason) {
    skipIf(cause, List.of(condition.negated()), entry, reason);
  }

  void noteUnless(Condition condition, Finding.Kind kind, Cause cause, String text) {
    if (isToldNow(List.of(condition.negated()), text)) {
      cause.tell(messages, kind, toc, null, Message.note(text));
    }
  }

  /** A script gets a warning of its own for what it alone can find out. */
  private boolean isToldNow(List<Condition> conditions, String text) {
    return !picked.warnsInScript(conditions, text) && conditions.stream().allMatch(picked::mayHold);
  }

  private String skipped(TocEntry entry, String reason) {
    return "skipped " + catalog.describe(entry) + ": " + reason;
  }

  /** Lists the views, children and other users of the relations and sequences to be created. */
  void skipUsers() {
    Set<Integer> lost = new HashSet<>();
    for (Step.OfEntry step : picked.steps()) {
      TocEntry entry = step.entry();
      if (ObjectClass.of(entry) == ObjectClass.RELATION
          && entry.kind() != EntryKind.INDEX
          && choice.isRestored(catalog.outermost(entry))) {
        lost.add(entry.dumpId());
      }
    }
    for (TocEntry entry : toc.entries()) {
      TocEntry user = isBodyOfView(entry) ? catalog.outermost(entry) : entry;
      TocEntry whole = catalog.whole(user);
      if (picked.isPicked(user)
          || entry.kind() == EntryKind.FK_CONSTRAINT
          || !isObject(entry)
          || (whole != null && lost.contains(whole.dumpId()))
          || (whole != null && choice.isMember(whole))) {
        continue;
      }
      for (TocEntry used : catalog.dependencies(entry)) {
        if (lost.contains(used.dumpId()) && lost.add(user.dumpId())) {
          skip(
              Cause.NOT_SELECTED,
              user,
              "it depends on " + catalog.describe(used) + " and is not selected");
        }
      }
    }
  }

  /** Says where a restored table or a copy gets fewer rows than a query on the original showed. */
  void tellOfRowsElsewhere() {
    for (TocEntry member : choice.members()) {
      if (choice.isNamed(member)) {
        catalog.hierarchy().warnIfDumpedAlone(member, messages);
      }
    }
    for (TocEntry copied : choice.newNames().keySet()) {
      for (TocEntry heir : catalog.hierarchy().heirs(copied)) {
        if (!choice.isMember(heir)) {
          skip(
              Cause.NOT_COPIED,
              heir,
              "it inherits from " + catalog.describe(copied) + " and is not renamed too");
        }
      }
    }
  }

  /** Rows hold only the OIDs of their large objects, and nothing says which those are. */
  void tellOfLargeObjects() {
    if (toc.entries().stream()
        .noneMatch(each -> each.kind() == EntryKind.BLOBS && picked.isAllowed(each))) {
      return;
    }
    for (TocEntry table : choice.members()) {
      if (Catalog.isTable(table) && choice.isTop(table) && hasOidColumn(table)) {
        Cause.NOT_SELECTED.skipped(
            messages,
            toc,
            table,
            "skipped any large objects that %s points at: restore those with -L"
                .formatted(catalog.describe(table)));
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
    return entry.kind() == EntryKind.RULE && catalog.ownName(entry).equals("_RETURN");
  }
}
