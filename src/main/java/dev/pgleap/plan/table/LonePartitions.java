package dev.pgleap.plan.table;

import dev.pgleap.api.PgleapException;
import dev.pgleap.plan.Anatomy;
import dev.pgleap.plan.Entries;
import dev.pgleap.plan.EntrySql;
import dev.pgleap.plan.Partitions;
import dev.pgleap.plan.SqlText;
import dev.pgleap.plan.Step;
import dev.pgleap.plan.TableNames;
import dev.pgleap.plan.target.ObjectClass;
import dev.pgleap.plan.target.ObjectName;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Handles a partition that is restored without its parent. It is loaded and indexed on its own and
 * attached afterwards, so that no trigger of the live parent rewrites its rows, and no row lands in
 * a live sibling. A copy is never attached.
 */
final class LonePartitions {
  private final Toc toc;
  private final Anatomy anatomy;
  private final TableChoice choice;
  private final Picks picks;
  private final List<Step> attachments = new ArrayList<>();

  LonePartitions(Toc toc, Anatomy anatomy, TableChoice choice, Picks picks) {
    this.toc = toc;
    this.anatomy = anatomy;
    this.choice = choice;
    this.picks = picks;
  }

  /** Does nothing for a table that is no partition, or whose parent is restored too. */
  void separate(TocEntry table, Entries madeUp, Omissions omissions) throws PgleapException {
    if (!Partitions.isTable(table) || !choice.isTop(table)) {
      return;
    }
    if (picks.runs(table) && SqlText.of(toc, table).after("partition", "of") >= 0) {
      throw refusal(table, "this old archive defines it only in terms of its parent");
    }
    SqlText attachment = anatomy.attachment(table);
    ObjectName parent = anatomy.attachedTo(table);
    if (attachment == null || parent == null || !picks.runs(table)) {
      return;
    }
    picks.put(Entries.withDefinition(table, table.definition().replace(attachment.sql(), "")));
    for (TocEntry member : choice.tree(table)) {
      for (TocEntry part : anatomy.parts(member)) {
        if (part.kind() == EntryKind.TABLE_DATA && picks.runs(part)) {
          loadThrough(table, part);
        }
      }
    }
    Picks.Condition hasParent = Picks.Condition.has(parent);
    if (choice.isCopied(table)) {
      return;
    }
    if (picks.mayHold(hasParent)) {
      String sql = picks.provided(hasParent, attachment.sql().strip() + '\n');
      attachments.add(madeUp.step("TABLE ATTACH", table.schema(), table.tag(), sql));
    }
    omissions.noteUnless(
        hasParent,
        "skipped attaching %s: the target has no %s"
            .formatted(TableNames.typeable(toc, table), parent.display(toc)));
  }

  /**
   * For an entry that only enables or disables a partition's share of a trigger: that trigger, if
   * its table is not restored. Otherwise null.
   */
  @Nullable ObjectName outerTriggerOf(TocEntry trigger) {
    ObjectName origin = null;
    if (SqlText.of(toc, trigger).is(0, "alter")) {
      for (ObjectName table : anatomy.tablesAbove(anatomy.outermost(trigger))) {
        origin =
            ObjectClass.TRIGGER.named(
                table.schema(), table.name() + ' ' + anatomy.ownName(trigger));
        TocEntry entry = anatomy.find(origin);
        if (entry != null && SqlText.of(toc, entry).is(0, "create")) {
          return choice.isMember(anatomy.whole(entry)) ? null : origin;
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
        && steps.get(at).entry().kind() != EntryKind.TRIGGER
        && steps.get(at).entry().kind() != EntryKind.FK_CONSTRAINT) {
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
    String statement = "COPY " + Anatomy.relationName(top).sql() + ' ' + columns;
    picks.put(Entries.withSql(data, data.kind(), data.definition(), null, statement));
  }

  private PgleapException refusal(TocEntry table, String reason) {
    return new PgleapException(
        "cannot restore partition " + TableNames.typeable(toc, table) + " alone: " + reason,
        "select the partitioned table, or read the rows with pgleap extract");
  }
}
