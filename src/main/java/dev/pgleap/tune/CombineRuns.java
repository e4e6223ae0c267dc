package dev.pgleap.tune;

import dev.pgleap.Archive;
import dev.pgleap.api.BackupInfo;
import dev.pgleap.api.PgleapException;
import dev.pgleap.io.Failures;
import dev.pgleap.io.Folders;
import dev.pgleap.io.OutputFile;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs that combine physical backups in a scratch folder. Closing it removes that. */
public final class CombineRuns implements Bench.Workload, Closeable {
  private final List<String> pgleap;
  private final @Nullable Path stock;
  private final List<String> locations;
  private final Map<String, String> tablespaces;
  private final Path scratch;

  /**
   * Makes the scratch folder, below {@code parent}.
   *
   * @param pgleap the words that start pgleap
   * @param stock pg_combinebackup, or null
   * @param backups what is at the locations
   */
  public CombineRuns(
      List<String> pgleap,
      @Nullable Path stock,
      List<String> locations,
      List<BackupInfo> backups,
      Path parent)
      throws IOException {
    this.pgleap = pgleap;
    this.locations = locations;
    boolean plain = backups.stream().allMatch(backup -> backup.format().equals("plain"));
    this.stock = plain && local().size() == locations.size() ? stock : null;
    tablespaces = backups.get(backups.size() - 1).tablespaces();
    try {
      checkOutputs(parent.resolve("pgleap-bench"));
      scratch = Files.createTempDirectory(parent.toAbsolutePath(), "pgleap-bench-");
    } catch (FileSystemException e) {
      throw new PgleapException(
          "could not make a folder in \"" + parent + "\": " + Failures.reason(e),
          "name one that has room for the combined backup with --scratch",
          e);
    }
  }

  /** Fails if writing one of these would change a backup. */
  public void checkOutputs(Path... outputs) throws IOException {
    for (Path backup : local()) {
      for (Path output : outputs) {
        Path folder = output.toAbsolutePath().resolveSibling("").toRealPath();
        if (folder.resolve(output.getFileName()).startsWith(backup.toRealPath())) {
          throw new PgleapException(
              "\"" + output + "\" would be written into a backup",
              "run bench from another folder, or give --scratch, --csv and --chart");
        }
      }
    }
  }

  @Override
  public Optional<String> reference() {
    return Optional.ofNullable(stock).map(program -> "pg_combinebackup");
  }

  @Override
  public List<Path> files() throws IOException {
    List<Path> files = new ArrayList<>();
    for (Path backup : local()) {
      try (Stream<Path> all = Files.walk(backup, FileVisitOption.FOLLOW_LINKS)) {
        all.filter(Files::isRegularFile).forEach(files::add);
      }
    }
    return files;
  }

  @Override
  public List<String> prepare(BenchSetting setting) throws IOException {
    close();
    Files.createDirectory(scratch);
    // Else freeing the last run's blocks would be charged to this run's sync.
    OutputFile.syncFileSystem(scratch);
    List<String> command = new ArrayList<>();
    if (setting.isReference()) {
      command.add(String.valueOf(stock));
    } else {
      command.addAll(pgleap);
      command.add("combine");
      command.addAll(Bench.PGLEAP_OPTIONS);
    }
    command.addAll(BenchSetting.arguments(setting.options()));
    tablespaces.forEach(
        (oid, old) -> command.add("-T" + escaped(old) + '=' + escaped(scratch.resolve(oid))));
    command.addAll(List.of("--output=" + scratch.resolve("data"), "--"));
    command.addAll(locations);
    return command;
  }

  @Override
  public void close() throws IOException {
    Folders.remove(scratch);
  }

  private List<Path> local() {
    return locations.stream().filter(location -> !Archive.isUrl(location)).map(Path::of).toList();
  }

  private static String escaped(Object folder) {
    return folder.toString().replace("=", "\\=");
  }
}
