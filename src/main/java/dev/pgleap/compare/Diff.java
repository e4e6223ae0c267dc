package dev.pgleap.compare;

import dev.pgleap.api.Comparison;
import dev.pgleap.api.ConnectionOptions;
import dev.pgleap.api.RestoreOptions;
import dev.pgleap.catalog.ObjectName;
import dev.pgleap.db.Connector;
import dev.pgleap.db.Connectors;
import dev.pgleap.format.Container;
import dev.pgleap.progress.Observers;
import dev.pgleap.progress.ProgressMeter;
import dev.pgleap.progress.Stop;
import dev.pgleap.progress.Work;
import dev.pgleap.sql.Encoding;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Reads two sides, each once and both at the same time, and holds how they differ. */
public final class Diff implements Comparison {
  private final RestoreOptions options;
  private final Observers observers;
  private final RecordFile kept = new RecordFile();
  private final List<RowSet> largeObjects = List.of(new RowSet(kept), new RowSet(kept));
  private final Map<Table, TablePair> tables = new LinkedHashMap<>();
  private List<Difference> objects = List.of();
  private List<Difference> sequences = List.of();

  private Diff(RestoreOptions options, Observers observers) {
    this.options = options;
    this.observers = observers.with(options.progress(), options.cancellation());
  }

  public static Comparison ofArchives(
      Container first, Container second, RestoreOptions options, Observers observers)
      throws IOException {
    List<String> encodings = List.of(first.toc().encoding().name(), second.toc().encoding().name());
    boolean recoded =
        !encodings.get(0).equals(encodings.get(1))
            && !encodings.contains(Encoding.SQL_ASCII.name());
    Diff diff = new Diff(options, observers);
    try (Stop stop = new Stop(diff.observers);
        Side before = new ArchiveSide(first, recoded, stop);
        Side after = new ArchiveSide(second, recoded, stop)) {
      return diff.read(List.of(before, after), stop);
    }
  }

  public static Comparison ofDatabase(
      Container first, ConnectionOptions second, RestoreOptions options, Observers observers)
      throws IOException {
    Diff diff = new Diff(options, observers);
    Connector connector = Connectors.of(second, observers.messages());
    try (Stop stop = new Stop(diff.observers);
        DatabaseSide after = new DatabaseSide(connector, first.toc().encoding(), stop);
        Side before = new ArchiveSide(first, after.open(first.toc()), stop)) {
      return diff.read(List.of(before, after), stop);
    }
  }

  @Override
  public boolean equal() {
    return objects.isEmpty()
        && sequences.isEmpty()
        && hasEqualLargeObjects()
        && tables.keySet().stream().allMatch(Table::equal);
  }

  @Override
  public List<Difference> objects() {
    return objects;
  }

  @Override
  public List<Difference> sequences() {
    return sequences;
  }

  @Override
  public List<Table> tables() {
    return List.copyOf(tables.keySet());
  }

  @Override
  public void largeObjects(Visitor visitor) throws IOException {
    if (hasEqualLargeObjects()) {
      return;
    }
    Visitor asObject =
        row ->
            visitor.visit(
                new Difference(
                    row.change(),
                    "LARGE OBJECT",
                    row.name().substring("oid=".length()),
                    row.values().stream().filter(value -> !value.name().equals("oid")).toList()));
    try (Stop stop = new Stop(observers)) {
      new RowDiff(ContentsDigest.COLUMNS, List.of("oid"), Encoding.UTF8, asObject)
          .run(largeObjects, stop);
    }
  }

  @Override
  public void rows(Table table, Visitor visitor) throws IOException {
    TablePair pair = tables.get(table);
    if (pair == null) {
      throw new IllegalArgumentException(table.name() + " is no table of this comparison");
    }
    if (keepsRows()) {
      try (Stop stop = new Stop(observers)) {
        pair.visitRows(visitor, stop);
      }
    }
  }

  @Override
  public void close() throws IOException {
    kept.close();
  }

  private boolean hasEqualLargeObjects() {
    return largeObjects.get(0).summary().equals(largeObjects.get(1).summary());
  }

  private boolean keepsRows() {
    return !options.tables().isEmpty();
  }

  private Comparison read(List<Side> sides, Stop stop) throws IOException {
    try {
      Scope scope = new Scope(sides, options, observers.messages());
      List<List<TocEntry>> selected = List.of(scope.entries(0), scope.entries(1));
      objects = List.copyOf(new ObjectDiff(sides, scope, options, observers.messages()).find());
      sequences = List.copyOf(SequenceDiff.find(sides, selected));
      Map<ObjectName, TablePair> pairs = pairs(sides, scope, selected);
      readData(
          sides,
          selected,
          stop,
          (side, entry, job) -> {
            if (entry.kind() == EntryKind.TABLE_DATA) {
              Objects.requireNonNull(pairs.get(scope.tableOf(side, entry)))
                  .read(side, entry, job, stop);
            } else {
              RowSet.Writer rows = largeObjects.get(side).writer();
              sides.get(side).largeObjects(entry, job, rows);
              rows.finish();
            }
          });
      pairs.values().forEach(pair -> tables.put(pair.result(), pair));
      return this;
    } catch (IOException | RuntimeException | Error e) {
      close();
      stop.because(e);
      stop.check();
      throw e;
    }
  }

  private Map<ObjectName, TablePair> pairs(
      List<Side> sides, Scope scope, List<List<TocEntry>> selected) {
    Map<ObjectName, List<List<TocEntry>>> data =
        new TreeMap<>(Comparator.comparing(ObjectName::schema).thenComparing(ObjectName::name));
    for (int side = 0; side < 2; side++) {
      for (TocEntry entry : selected.get(side)) {
        if (entry.kind() == EntryKind.TABLE_DATA) {
          data.computeIfAbsent(
                  scope.tableOf(side, entry), name -> List.of(new ArrayList<>(), new ArrayList<>()))
              .get(side)
              .add(entry);
        }
      }
    }
    Map<ObjectName, TablePair> pairs = new LinkedHashMap<>();
    data.forEach(
        (name, entries) ->
            pairs.put(name, new TablePair(name, sides, entries, keepsRows() ? kept : null)));
    return pairs;
  }

  private interface EntryReader {
    void read(int side, TocEntry entry, int job) throws IOException;
  }

  private void readData(
      List<Side> sides, List<List<TocEntry>> selected, Stop stop, EntryReader reader)
      throws IOException {
    List<List<TocEntry>> data =
        selected.stream().map(all -> all.stream().filter(Diff::isCompared).toList()).toList();
    int total = data.get(0).size() + data.get(1).size();
    int jobs = Math.max(1, Math.min(options.jobs(), total));
    try (ProgressMeter progress = new ProgressMeter(observers, 2 * jobs, total)) {
      int[] threadCounts = {
        sides.get(0).begin(data.get(0), jobs, progress),
        sides.get(1).begin(data.get(1), jobs, progress)
      };
      List<Thread> threads = new ArrayList<>();
      for (int each = 0; each < 2; each++) {
        int side = each;
        Queue<TocEntry> queue = new ConcurrentLinkedQueue<>(data.get(side));
        for (int started = 0; started < threadCounts[side]; started++) {
          int job = started;
          int line = threads.size();
          Work readInTurn =
              () -> {
                for (TocEntry entry; (entry = queue.poll()) != null; ) {
                  stop.check();
                  progress.show(line, sides.get(side).catalog().toc(), entry);
                  reader.read(side, entry, job);
                  progress.countDone(1);
                }
                progress.showIdle(line);
              };
          threads.add(stop.spawn("diff " + line, readInTurn));
        }
      }
      stop.joinUnlessStopped(threads);
      for (Side side : sides) {
        side.finish();
      }
    }
  }

  private static boolean isCompared(TocEntry entry) {
    return entry.kind() == EntryKind.TABLE_DATA || entry.kind() == EntryKind.BLOBS;
  }
}
