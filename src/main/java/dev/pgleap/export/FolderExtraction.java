package dev.pgleap.export;

import dev.pgleap.api.Compression;
import dev.pgleap.api.Damage;
import dev.pgleap.api.ExtractFormat;
import dev.pgleap.api.ExtractOptions;
import dev.pgleap.api.ExtractResult;
import dev.pgleap.api.ExtractedFiles;
import dev.pgleap.api.Message;
import dev.pgleap.api.PgleapException;
import dev.pgleap.api.RestoreOptions;
import dev.pgleap.catalog.Catalog;
import dev.pgleap.format.Container;
import dev.pgleap.format.OutputFiles;
import dev.pgleap.format.ReadSession;
import dev.pgleap.io.Failures;
import dev.pgleap.io.WholeFile;
import dev.pgleap.progress.Observers;
import dev.pgleap.progress.Stop;
import dev.pgleap.progress.Work;
import dev.pgleap.rows.TocCheck;
import dev.pgleap.toc.EntryView;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** Writes a file for each of many tables, several at a time. */
public final class FolderExtraction {
  private final Container container;
  private final ExtractOptions options;
  private final Observers observers;
  private final List<StoredTable> tables;
  private final TableOutput output;
  private final int jobs;

  private record Result(long rows, List<Damage> damage, List<ExtractedFiles.TableFile> files)
      implements ExtractedFiles {}

  private record Written(String table, Path path, long rows, List<String> columnsMadeText)
      implements ExtractedFiles.TableFile {}

  /** Fails, saying why, if the selection leaves no table or names what is none. */
  public FolderExtraction(
      Container container,
      Catalog catalog,
      ExtractOptions options,
      RestoreOptions selection,
      Observers observers)
      throws IOException {
    this.container = container;
    this.options = options;
    this.observers = observers;
    tables = ChosenTables.of(catalog, container, selection, observers.messages());
    output = new TableOutput(container, tables, options, observers.messages());
    jobs = Math.min(selection.jobs(), tables.size());
  }

  public ExtractedFiles writeTo(Path folder, OutputFiles outputs) throws IOException {
    Toc toc = container.toc();
    FileNames names = new FileNames(folder, extension());
    List<Task> tasks = new ArrayList<>();
    for (StoredTable table : tables) {
      EntryView entry = new EntryView(table.entry(), toc.encoding());
      tasks.add(
          new Task(table, outputs.checked(names.next(entry.schema().orElse(""), entry.name()))));
    }
    create(folder);
    List<TocEntry> data =
        tables.stream()
            .flatMap(table -> table.data().stream())
            .sorted(Comparator.comparingInt(entry -> toc.indexOf(entry.dumpId())))
            .toList();
    List<Damage> damage = new ArrayList<>();
    try (Reading reading = Reading.begin(container, data, options.salvage(), jobs, observers)) {
      try {
        run(reading, tasks);
        tasks.forEach(task -> damage.addAll(task.result().damage()));
        reading.finish(damage);
      } catch (IOException e) {
        if (reading.session().checksummedOnlyAtEnd()) {
          removeUnverified(tasks);
        }
        throw e;
      }
    }
    damage.addAll(TocCheck.findings(container));
    return new Result(
        tasks.stream().mapToLong(task -> task.result().rows()).sum(),
        List.copyOf(damage),
        tasks.stream().map(Task::file).toList());
  }

  private String extension() {
    String suffix = options.compression() == Compression.GZIP ? ".gz" : ".zst";
    return '.'
        + options.format().name().toLowerCase(Locale.ROOT)
        + (options.compression() == Compression.NONE ? "" : suffix);
  }

  private static void create(Path folder) throws PgleapException {
    try {
      if (!Files.isDirectory(folder)) {
        Files.createDirectories(folder);
      }
    } catch (IOException e) {
      throw new PgleapException(
          "could not create folder \"%s\": %s"
              .formatted(folder, Files.exists(folder) ? "it is a file" : Failures.reason(e)),
          "name a folder that you can write to",
          e);
    }
  }

  private void run(Reading reading, List<Task> tasks) throws IOException {
    if (options.format() == ExtractFormat.PARQUET) {
      reading.session().allowRereading();
    }
    Queue<Task> waiting = new ConcurrentLinkedQueue<>(inOrder(reading, tasks));
    Stop stop = reading.stop();
    List<Thread> threads = new ArrayList<>();
    while (threads.size() < reading.jobs()) {
      int job = threads.size();
      Work writeInTurn =
          () -> {
            for (Task task; (task = waiting.poll()) != null; ) {
              task.run(reading, job);
              reading.progress().countDone(task.table.parts().size());
            }
            reading.progress().showIdle(job);
          };
      threads.add(stop.spawn("extract " + job, writeInTurn));
    }
    for (Thread thread : threads) {
      // After a failure each job removes its temporary file, but a read of a pipe may never end.
      do {
        stop.join(thread);
      } while (thread.isAlive() && !(stop.isRequested() && reading.session().forwardOnly()));
    }
    stop.check();
  }

  /** The largest first if there are several jobs and sizes cost no search; else as stored. */
  private static List<Task> inOrder(Reading reading, List<Task> tasks) throws IOException {
    ReadSession session = reading.session();
    boolean bySize = reading.jobs() > 1 && !session.mustWalk();
    for (Task task : tasks) {
      for (TocEntry data : task.table.data()) {
        task.rank =
            bySize ? task.rank - session.sizeIfSound(data) : session.toc().indexOf(data.dumpId());
      }
    }
    return tasks.stream().sorted(Comparator.comparingLong(task -> task.rank)).toList();
  }

  private static void removeUnverified(List<Task> tasks) throws IOException {
    for (Task task : tasks) {
      if (task.result != null) {
        Files.deleteIfExists(task.path);
      }
    }
  }

  private final class Task {
    final StoredTable table;
    final Path path;
    long rank;
    volatile @Nullable ExtractResult result;

    /** By column, the first value that its type could not hold. */
    private final Map<String, String> misfits = new LinkedHashMap<>();

    Task(StoredTable table, Path path) {
      this.table = table;
      this.path = path;
    }

    /** The first pass goes on past misfits to find them all, so that one more is enough. */
    void run(Reading reading, int job) throws IOException {
      try {
        write(reading, job, table, this::note);
      } catch (Unfit e) {
        for (String misfit : misfits.values()) {
          observers
              .messages()
              .report(Message.warning(misfit + ", so the column is written as text", null));
        }
        write(reading, job, table.withText(misfits.keySet()), Misfit.STOP);
      }
      String done = "wrote %s rows of %s to %s".formatted(result().rows(), table.name(), path);
      observers.messages().report(Message.verbose(done));
    }

    private void note(TableReader row, int column) throws IOException {
      String name = row.columns().get(column);
      if (!misfits.containsKey(name)) {
        misfits.put(name, Misfit.describe(row, column, "Parquet"));
      }
    }

    private void write(Reading reading, int job, StoredTable typed, Misfit.Handler handler)
        throws IOException {
      int known = misfits.size();
      List<ExtractResult> written = new ArrayList<>();
      WholeFile.write(
          path,
          (channel, temporary) -> {
            SessionRows rows = output.rows(reading, typed, job, false);
            written.add(
                output.write(
                    typed, rows, Channels.newOutputStream(channel), reading.jobs(), handler));
            if (misfits.size() > known) {
              throw new Unfit();
            }
          });
      result = written.get(0);
    }

    ExtractResult result() {
      return Objects.requireNonNull(result);
    }

    ExtractedFiles.TableFile file() {
      return new Written(table.name(), path, result().rows(), List.copyOf(misfits.keySet()));
    }
  }

  /** Discards a file in which some values were not written as they are. */
  private static final class Unfit extends PgleapException {
    private static final long serialVersionUID = 1;

    Unfit() {
      super("a column's type cannot hold its values", null);
    }
  }
}
