package dev.pgleap.plan.table;

import dev.pgleap.api.Finding;
import dev.pgleap.api.PgleapException;
import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.ObjectClass;
import dev.pgleap.catalog.ObjectName;
import dev.pgleap.catalog.SqlText;
import dev.pgleap.plan.step.EntrySql;
import dev.pgleap.plan.step.Step;
import dev.pgleap.plan.target.Cause;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.TocEntry;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Handles a partition that is restored without its parent. It is loaded and indexed on its own and
 * attached afterwards, so that no trigger of the live parent rewrites its rows, and no row lands in
 * a live sibling. A copy is never attached.
 */
final class LonePartitions extends TableRule {
  private final List<Step> attachments = new ArrayList<>();

  LonePartitions(Shared shared) {
    super(shared);
  }

  /** Does nothing for a table that is no partition, or whose parent is restored too. */
  void separate(TocEntry table) throws PgleapException {
    if (!Catalog.isTable(table) || !choice.isTop(table)) {
      return;
    }
    if (picked.runs(table) && SqlText.of(toc, table).after("partition", "of") >= 0) {
      throw refusal(table, "this old archive defines it only in terms of its parent");
    }
    SqlText attachment = catalog.hierarchy().attachment(table);
    ObjectName parent = catalog.hierarchy().attachedTo(table);
    if (attachment == null || parent == null || !picked.runs(table)) {
      return;
    }
    picked.put(table.withDefinition(table.definition().replace(attachment.sql(), "")));
    for (TocEntry member : choice.tree(table)) {
      for (TocEntry part : catalog.parts(member)) {
        if (part.kind() == EntryKind.TABLE_DATA && picked.runs(part)) {
          loadThrough(table, part);
        }
      }
    }
    Condition hasParent = Condition.has(parent);
    if (choice.isCopied(table)) {
      return;
    }
    if (picked.mayHold(hasParent)) {
      String sql = picked.provided(hasParent, attachment.sql().strip() + '\n');
      attachments.add(
          new Step.Change(
              Step.Verb.ALTER, EntryKind.TABLE_ATTACH, table.schema(), table.tag(), sql));
    }
    omissions.noteUnless(
        hasParent,
        Finding.Kind.SKIPPED,
        Cause.OBJECT_MISSING,
        "skipped attaching %s: the target has no %s".formatted(nameOf(table), parent.display(toc)));
  }

  /**
   * For an entry that only enables or disables a partition's share of a trigger: that trigger, if
   * its table is not restored. Otherwise null.
   */
  @Nullable ObjectName outerTriggerOf(TocEntry trigger) {
    ObjectName origin = null;
    if (SqlText.of(toc, trigger).is(0, "alter")) {
      for (ObjectName table : catalog.hierarchy().tablesAbove(catalog.outermost(trigger))) {
        origin =
            ObjectClass.TRIGGER.named(
                table.schema(), table.name() + ' ' + catalog.ownName(trigger));
        TocEntry entry = catalog.find(origin);
        if (entry != null && SqlText.of(toc, entry).is(0, "create")) {
          return choice.isMember(catalog.whole(entry)) ? null : origin;
        }
      }
    }
    return origin;
  }

  boolean attachesAny() {
    return !attachments.isEmpty();
  }

  /** Puts the attachments behind the indexes; triggers and keys may rest on the parent's. */
  void insertAttachments(List<Step> steps) {
    int at = 0;
    while (at < steps.size()
        && !steps.get(at).is(EntryKind.TRIGGER)
        && !steps.get(at).is(EntryKind.FK_CONSTRAINT)) {
      at++;
    }
    steps.addAll(at, attachments);
  }

  private void loadThrough(TocEntry top, TocEntry data) throws PgleapException {
    if (!EntrySql.loadsViaRoot(data)) {
      return;
    }
    SqlText copy = new SqlText(toc, data.copyStatement());
    if (copy.size() == 0) {
      throw refusal(top, "its rows are INSERT statements that name its parent");
    }
    String columns = copy.sql().substring(copy.get(copy.nameEnd(1)).start());
    String statement = "COPY " + Catalog.relationName(top).sql() + ' ' + columns;
    picked.put(data.with(rewritten -> rewritten.copyStatement = statement));
  }

  private PgleapException refusal(TocEntry table, String reason) {
    return new PgleapException(
        "cannot restore partition " + nameOf(table) + " alone: " + reason,
        "select the partitioned table, or read the rows with pgleap extract");
  }
}
