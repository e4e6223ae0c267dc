package dev.pgleap.basebackup;

import dev.pgleap.api.CombineOptions;
import dev.pgleap.api.CombineOptions.CopyMethod;
import dev.pgleap.api.CombineOptions.SyncMethod;
import dev.pgleap.api.ManifestChecksum;
import dev.pgleap.basebackup.Manifest.Listed;
import dev.pgleap.io.OutputFile;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;

/**
 * The data directory that is being made, with its tablespaces. It holds no link until all its files
 * are written, so no name can lead out of it. Thread-safe.
 */
final class OutputTree implements Closeable {
  /** A server needs these even when they are empty, and a bucket keeps no empty folder. */
  private static final String REQUIRED_FOLDERS =
      "pg_commit_ts pg_dynshmem pg_logical/mappings pg_logical/snapshots pg_multixact/members"
          + " pg_multixact/offsets pg_notify pg_replslot pg_serial pg_snapshots pg_stat"
          + " pg_stat_tmp pg_subtrans pg_tblspc pg_twophase pg_wal/archive_status";

  private static final Set<String> SHARING_FILE_SYSTEMS = Set.of("xfs", "btrfs");

  /** A journal commits the syncs that wait together as one. */
  private static final int SYNC_THREADS = 32;

  final CombineOptions options;
  final Modes modes;
  final Run run;
  private final StagedFolder data;

  /** By the path of its link. */
  private final Map<String, StagedFolder> tablespaces = new TreeMap<>();

  private final Set<String> directories = new HashSet<>();
  private final Map<String, Listed> files = new ConcurrentSkipListMap<>();
  private final Set<Backup> sharing = new HashSet<>();

  /** Makes nothing yet. */
  OutputTree(Path output, List<Backup> backups, CombineOptions options) throws IOException {
    this.options = options;
    Backup newest = backups.get(backups.size() - 1);
    run = newest.run;
    modes = new Modes(newest.groupAccess);
    Map<String, Path> targets = Relocation.ofTablespaces(newest, options.tablespaces());
    Relocation.checkApart(
        Stream.concat(Stream.of(output), targets.values().stream()).toList(), backups);
    data = new StagedFolder(Relocation.real(output));
    for (Map.Entry<String, Path> target : targets.entrySet()) {
      tablespaces.put(
          Names.TABLESPACES + '/' + target.getKey(), new StagedFolder(target.getValue()));
    }
  }

  void create(List<Backup> backups) throws IOException {
    if (options.dryRun()) {
      return;
    }
    for (StagedFolder folder : folders()) {
      folder.create(modes);
    }
    directories.addAll(tablespaces.keySet());
    for (String folder : REQUIRED_FOLDERS.split(" ", -1)) {
      directory(folder);
    }
    FileStore own = Files.getFileStore(data.staging);
    for (Backup backup : backups) {
      for (Path folder : backup.localFolders()) {
        if (SHARING_FILE_SYSTEMS.contains(own.type())
            && own.name().equals(Files.getFileStore(folder).name())) {
          sharing.add(backup);
        }
      }
    }
  }

  /** Whether to let the kernel copy runs of blocks from this backup. */
  boolean copiesRanges(Backup from) {
    return switch (options.copyMethod()) {
      case AUTO -> sharing.contains(from);
      case COPY_FILE_RANGE, CLONE -> true;
      case COPY, LINK -> false;
    };
  }

  /** Makes a folder, and those above it. */
  synchronized void directory(String path) throws IOException {
    if (!options.dryRun() && directories.add(path)) {
      modes.createDirectory(place(path));
    }
  }

  /** Where to write a file, whose folder is made if need be. */
  Path place(String path) throws IOException {
    int slash = path.lastIndexOf('/');
    if (slash > 0) {
      directory(path.substring(0, slash));
    }
    return resolve(path);
  }

  /** Notes a finished file, for the manifest and the sync. */
  void written(String path, Listed file) {
    files.put(path, file);
  }

  /** Like pg_combinebackup's, the manifest lists the WAL without checksums. */
  ManifestChecksum algorithmFor(String path) {
    return options.manifest() && !Names.isWithin(path, Names.WAL)
        ? options.manifestChecksum()
        : ManifestChecksum.NONE;
  }

  void writeManifest(Manifest newest) throws IOException {
    Path path = resolve(Names.MANIFEST);
    modes.createFile(path).close();
    try (OutputStream out = Files.newOutputStream(path)) {
      new Manifest(newest.systemIdentifier(), files, newest.walRanges()).write(out, Instant.now());
    }
    written(Names.MANIFEST, Listed.withoutChecksum(Files.size(path)));
  }

  /** Links the tablespaces, syncs everything, and gives the folders their names. */
  void publish() throws IOException {
    for (Map.Entry<String, StagedFolder> tablespace : tablespaces.entrySet()) {
      Files.createSymbolicLink(
          data.staging.resolve(tablespace.getKey()), tablespace.getValue().target);
    }
    boolean syncing = options.syncMethod() != SyncMethod.NONE;
    if (syncing && !(options.syncMethod() == SyncMethod.SYNCFS && syncFileSystems())) {
      List<String> all = new ArrayList<>(files.keySet());
      all.addAll(directories);
      all.add("");
      run.inParallel(all, SYNC_THREADS, path -> OutputFile.sync(resolve(path)));
    }
    run.stop.check();
    for (StagedFolder folder : folders()) {
      List<Path> changed = folder.publish(modes);
      run.inParallel(syncing ? changed : List.of(), 1, OutputFile::sync);
    }
    folders().forEach(StagedFolder::keep);
    if (options.copyMethod() == CopyMethod.LINK) {
      run.warn(
          "the output shares files with the backups, and a server started on it will damage them",
          null);
    }
  }

  /** Removes everything, unless it was published. */
  @Override
  public void close() throws IOException {
    List<StagedFolder> latestFirst = new ArrayList<>(folders());
    Collections.reverse(latestFirst);
    IOUtils.close(latestFirst.toArray(Closeable[]::new));
  }

  private boolean syncFileSystems() throws IOException {
    for (StagedFolder folder : folders()) {
      if (!OutputFile.syncFileSystem(folder.staging)) {
        return false;
      }
    }
    return true;
  }

  /** The data directory comes last, since it is what makes the others count. */
  private List<StagedFolder> folders() {
    return Stream.concat(tablespaces.values().stream(), Stream.of(data)).toList();
  }

  private Path resolve(String path) {
    for (Map.Entry<String, StagedFolder> tablespace : tablespaces.entrySet()) {
      if (Names.isWithin(path, tablespace.getKey())) {
        String below = path.substring(Math.min(path.length(), tablespace.getKey().length() + 1));
        return Names.resolve(tablespace.getValue().staging, below);
      }
    }
    return Names.resolve(data.staging, path);
  }
}
