package dev.pgleap.basebackup;

import dev.pgleap.api.BackupChecks;
import dev.pgleap.api.MessageListener;
import dev.pgleap.api.PgleapException;
import dev.pgleap.io.ByteSource;
import dev.pgleap.store.LocalFolder;
import dev.pgleap.store.Location;
import dev.pgleap.store.Store;
import dev.pgleap.store.open.Locations;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where a backup lies.
 *
 * @param tar the one file in the folder that was named; null if the folder itself was
 */
public record BackupLocation(Store folder, @Nullable String tar) {
  /** Takes a folder, or a tar file in one. */
  public static BackupLocation of(String name, MessageListener messages) throws IOException {
    if (Locations.isRemote(name)) {
      Location remote = Locations.find(name, messages);
      return new BackupLocation(remote.folder(), remote.file());
    }
    Path path = Path.of(name);
    if (Files.isDirectory(path)) {
      return new BackupLocation(new LocalFolder(path), null);
    }
    if (!Files.isRegularFile(path)) {
      throw new PgleapException(
          "could not open backup \"%s\": %s"
              .formatted(
                  path,
                  Files.exists(path) ? "it is a pipe or a device" : "No such file or directory"),
          "name a folder that pg_basebackup wrote, or a tar file");
    }
    return new BackupLocation(
        new LocalFolder(path.resolveSibling("")), String.valueOf(path.getFileName()));
  }

  /** Opens those that are not too damaged for it, if the run collects damage; else all. */
  static List<Backup> openAll(List<BackupLocation> locations, Run run) throws IOException {
    Map<Integer, Backup> opened = new ConcurrentSkipListMap<>();
    Optional<Path> ofNewest = Optional.ofNullable(run.checks).flatMap(BackupChecks::manifest);
    run.inParallel(
        IntStream.range(0, locations.size()).boxed().toList(),
        run.jobs,
        at -> {
          Optional<Path> manifest = ofNewest.filter(any -> at == locations.size() - 1);
          run.attempt(() -> opened.put(at, locations.get(at).open(run, manifest)));
        });
    return List.copyOf(opened.values());
  }

  static PgleapException noBackup(String name, String reason) {
    return new PgleapException(
        '"' + name + "\" is no physical backup: " + reason,
        "name what pg_basebackup wrote; pg_dump's archives are read one at a time, and not combined");
  }

  private Backup open(Run run, Optional<Path> otherManifest) throws IOException {
    run.stop.check();
    List<String> names;
    // The folder of any other tar may be large, or closed to listing.
    try (Stream<String> listing =
        tar == null || TarBackup.isBase(tar) ? folder.list() : Stream.empty()) {
      names = listing.sorted().toList();
    }
    // A base.tar is of no use without its neighbours, so its name stands for its folder.
    boolean alone = tar != null && !(TarBackup.isBase(tar) && names.contains(Names.MANIFEST));
    Backup backup;
    if (tar != null && alone) {
      backup = TarBackup.alone(folder, tar, run);
    } else if (names.contains("PG_VERSION") || names.contains(Names.LABEL)) {
      backup = new PlainBackup(folder, run);
    } else if (names.contains(Names.MANIFEST) || names.stream().anyMatch(TarBackup::isBase)) {
      backup = TarBackup.inFolder(folder, names, run);
    } else {
      throw noBackup(folder.name(), "it has neither backup_label nor base.tar");
    }
    if (otherManifest.isPresent()) {
      backup.readManifest(ByteSource.open(otherManifest.get()));
    } else if (!alone && names.contains(Names.MANIFEST)) {
      backup.readManifest(folder.open(Names.MANIFEST));
    }
    backup.open();
    return backup;
  }
}
