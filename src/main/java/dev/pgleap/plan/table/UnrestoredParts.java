package dev.pgleap.plan.table;

import dev.pgleap.api.Finding;
import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.SqlText;
import dev.pgleap.plan.target.Cause;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.List;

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
}
