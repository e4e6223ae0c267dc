package dev.pgleap.restore.merge;

import dev.pgleap.api.Finding;
import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.ObjectName;
import dev.pgleap.format.ReadSession;
import dev.pgleap.plan.step.MergePlan;
import dev.pgleap.plan.target.Cause;
import dev.pgleap.plan.target.KnownFailure;
import dev.pgleap.progress.ProgressMeter;
import dev.pgleap.toc.Toc;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Works out which rows a merge inserts and resets, and changes no live table. */
final class Staging {
  /** A foreign key by which a table may refer to rows that are inserted. */
  record Link(ForeignKey key, StagedTable child, StagedTable parent) {}

  private final MergePlan plan;
  private final Toc toc;
  private final Catalog catalog;
  private final Transaction transaction;
  private final LiveCatalog target;
  private final List<MergedTable> candidates;
  private final ReadSession archive;
  private final ProgressMeter progress;
  private final MessageListener messages;

  /** By the dump ID of their entries; empty where the archive has no row. */
  private final Map<Integer, Optional<StagedTable>> staged = new HashMap<>();

  private final Set<Link> links = new LinkedHashSet<>();

  Staging(
      MergePlan plan,
      Transaction transaction,
      LiveCatalog target,
      List<MergedTable> candidates,
      ReadSession archive,
      ProgressMeter progress,
      MessageListener messages) {
    this.plan = plan;
    toc = plan.allowed().toc();
    catalog = plan.allowed().catalog().get();
    this.transaction = transaction;
    this.target = target;
    this.candidates = candidates;
    this.archive = archive;
    this.progress = progress;
    this.messages = messages;
  }

  void run() throws IOException {
    Deque<StagedTable> grown = new ArrayDeque<>();
    for (MergedTable table : candidates) {
      if (table.named()) {
        stage(table).filter(each -> each.inserts() > 0).ifPresent(grown::add);
      }
    }
    while (plan.undoesCascade() && !grown.isEmpty()) {
      followKeysTo(grown.remove(), grown);
    }
    for (StagedTable table : tables()) {
      progress.show(0, toc, table.table().entry());
      if (table.table().named() || table.inserts() > 0) {
        checkColumns(table);
      }
      table.complete(catalog);
    }
    tellOfChildrenLeftOut();
  }

  /** Those that were looked at, the named ones first. */
  List<StagedTable> tables() {
    return candidates.stream()
        .flatMap(table -> staged.getOrDefault(table.entry().dumpId(), Optional.empty()).stream())
        .toList();
  }

  int tablesRead() {
    return staged.size();
  }

  Set<Link> links() {
    return links;
  }

  private void followKeysTo(StagedTable parent, Deque<StagedTable> grown) throws IOException {
    for (ForeignKey key : target.keysTo(nameOf(parent.table()))) {
      for (MergedTable table : childrenBy(key)) {
        StagedTable child = stage(table).orElse(null);
        // No archived row can refer by a column that is newer than the archive.
        if (child != null
            && child.columns().knows(key.match().referringColumns())
            && parent.columns().knows(key.match().keyColumns())) {
          links.add(new Link(key, child, parent));
          if (child.follow(key, parent) && !grown.contains(child)) {
            grown.add(child);
          }
        }
      }
    }
  }

  private Optional<StagedTable> stage(MergedTable table) throws IOException {
    Optional<StagedTable> known = staged.get(table.entry().dumpId());
    if (known != null) {
      return known;
    }
    LiveTable live = table.live();
    String name = live.name().display(toc);
    if (live.hidesRows()) {
      throw new KnownFailure(
          Cause.NOT_PERMITTED,
          "cannot merge " + name + ": row security may hide rows, which would then look missing",
          "merge as a superuser or a role with BYPASSRLS, or as the owner unless it is forced",
          null);
    }
    progress.show(0, toc, table.entry());
    messages.report(Message.verbose("comparing the archived rows of " + name + " with live ones"));
    // Keeps columns, keys and triggers as they are, and holds up neither readers nor writers.
    transaction.execute("LOCK TABLE " + live.sql() + " IN ROW EXCLUSIVE MODE");
    ArchivedRows rows = new ArchivedRows(transaction, archive, catalog, table.data(), live);
    StagedTable result = null;
    if (!rows.isEmpty()) {
      if (rows.matchedByPosition()) {
        String text = "the archive does not name the columns of %s, so they are taken in order";
        messages.report(Message.warning(text.formatted(name), null));
      }
      result = new StagedTable(transaction, table, rows);
      result.select(
          linkingColumns(live.name()),
          table.named() ? plan.condition() : null,
          table.named() && plan.overwrites());
    }
    if (result == null && table.named()) {
      messages.report(Message.note(name + " was empty when it was dumped"));
    }
    progress.countDone(1);
    staged.put(table.entry().dumpId(), Optional.ofNullable(result));
    return Optional.ofNullable(result);
  }

  private Set<String> linkingColumns(ObjectName table) {
    Set<String> columns = new HashSet<>();
    if (plan.undoesCascade()) {
      target.keysTo(table).forEach(key -> columns.addAll(key.match().keyColumns()));
      target.keysFrom(table).forEach(key -> columns.addAll(key.match().referringColumns()));
    }
    return columns;
  }

  private void checkColumns(StagedTable table) throws IOException {
    String dropped = display(table.columns().dropped());
    String newer = display(table.columns().newer().stream().map(LiveTable.Field::name).toList());
    if (!dropped.isEmpty() && !newer.isEmpty()) {
      throw new KnownFailure(
          Cause.COLUMN_MISSING,
          "cannot merge %s: it has lost column %s and gained %s, so one may have been renamed"
              .formatted(table.name(), dropped, newer),
          "give the live table the old name again for the merge, or add the lost column",
          null);
    }
    if (!dropped.isEmpty()) {
      String text = "%s no longer has column %s, so those archived values are left out";
      Cause.COLUMN_MISSING.warn(
          messages, toc, table.table().entry(), text.formatted(table.name(), dropped));
    } else if (!newer.isEmpty() && table.inserts() > 0) {
      String text = "the archive lacks column %s of %s, so inserted rows get the default";
      messages.report(Message.note(text.formatted(newer, table.name())));
    }
  }

  private void tellOfChildrenLeftOut() {
    Set<ObjectName> leftOut = new LinkedHashSet<>();
    for (StagedTable parent : tables()) {
      for (ForeignKey key : target.keysTo(nameOf(parent.table()))) {
        if (parent.inserts() > 0
            && key.onDelete() != ForeignKey.Action.NONE
            && childrenBy(key).isEmpty()) {
          leftOut.add(key.from());
        }
      }
    }
    for (ObjectName table : leftOut) {
      String text = "a cascade from the restored rows may have reached " + table.display(toc);
      Message message =
          plan.undoesCascade()
              ? Message.warning(text, "the archive or the selection has no rows of that table")
              : Message.note(text + ", which needs a -t of its own, or --undo-cascade in this run");
      Cause.NOT_SELECTED.tell(messages, Finding.Kind.SKIPPED, toc, catalog.find(table), message);
    }
  }

  private List<MergedTable> childrenBy(ForeignKey key) {
    return candidates.stream().filter(each -> target.shareRows(nameOf(each), key.from())).toList();
  }

  private String display(List<String> columns) {
    return columns.stream().map(transaction::display).collect(Collectors.joining(", "));
  }

  private static ObjectName nameOf(MergedTable table) {
    return table.live().name();
  }
}
