package dev.pgleap.plan;

import dev.pgleap.api.MergeMode;
import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.api.PgleapException;
import dev.pgleap.api.RestoreFlag;
import dev.pgleap.api.RestoreOptions;
import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.TableNames;
import dev.pgleap.plan.step.MergePlan;
import dev.pgleap.plan.step.Plan;
import dev.pgleap.plan.step.RowCondition;
import dev.pgleap.plan.step.Step;
import dev.pgleap.plan.table.SequenceValues;
import dev.pgleap.plan.table.TableChoice;
import dev.pgleap.plan.target.Cause;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Plans {@code --merge}, as far as the archive alone decides it. */
final class MergeChoice {
  private MergeChoice() {}

  /** Takes the steps that the options allow, whatever they select by name. */
  static MergePlan of(Plan allowed, RestoreOptions options, MessageListener messages)
      throws PgleapException {
    Toc toc = allowed.toc();
    List<Step> steps = new ArrayList<>();
    for (Step.OfEntry step : allowed.entrySteps()) {
      if (step.is(EntryKind.TABLE_DATA)) {
        steps.add(step);
      } else if (step.is(EntryKind.SEQUENCE_SET)) {
        steps.add(step.with(SequenceValues.neverBack(toc, step.entry())));
      }
    }
    Catalog catalog = allowed.catalog().get();
    List<TocEntry> tables = new ArrayList<>();
    for (String typed : options.tables()) {
      TocEntry table = TableChoice.single(catalog, options, typed);
      if (table.kind() != EntryKind.TABLE && table.kind() != EntryKind.TABLE_DATA) {
        throw new PgleapException(
            "cannot merge %s: it is a %s"
                .formatted(
                    TableNames.typeable(toc, table), table.description().toLowerCase(Locale.ROOT)),
            "name a table with -t");
      }
      tables.add(table);
    }
    for (TocEntry table : tables) {
      for (TocEntry heir : catalog.hierarchy().heirs(table)) {
        if (!tables.contains(heir)) {
          String text = "skipped %s: an inheritance child needs a -t of its own";
          Cause.NOT_SELECTED.skipped(messages, toc, heir, text.formatted(catalog.describe(heir)));
        }
      }
    }
    if (options.jobs() > 1) {
      messages.report(Message.note("a merge is one transaction, so -j is ignored"));
    }
    return new MergePlan(
        allowed.with(List.of(), steps),
        tables,
        options.merge().orElseThrow() == MergeMode.OVERWRITE,
        options.has(RestoreFlag.UNDO_CASCADE),
        options.where().isPresent() ? RowCondition.of(toc, options.where().get()) : null);
  }
}
