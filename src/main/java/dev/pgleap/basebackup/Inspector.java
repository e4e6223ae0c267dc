package dev.pgleap.basebackup;

import dev.pgleap.api.BackupInfo;
import dev.pgleap.api.ManifestChecksum;
import dev.pgleap.basebackup.Manifest.Listed;
import dev.pgleap.codec.Codec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** Describes backups by their labels, manifests and control files, without reading their data. */
public final class Inspector {
  private record Info(
      String name,
      String format,
      String compression,
      Optional<String> serverVersion,
      Optional<Boolean> dataChecksums,
      Optional<String> systemIdentifier,
      String label,
      String startTime,
      long timeline,
      String startLsn,
      Optional<String> endLsn,
      Optional<String> incrementalFrom,
      long files,
      long bytes,
      Set<ManifestChecksum> manifestChecksums,
      Map<String, String> tablespaces)
      implements BackupInfo {}

  private Inspector() {}

  public static List<BackupInfo> describe(List<BackupLocation> locations, Run run)
      throws IOException {
    List<BackupInfo> described = new ArrayList<>();
    for (Backup backup : BackupLocation.openAll(locations, run)) {
      described.add(describe(backup));
    }
    return List.copyOf(described);
  }

  /** Fails unless the backups are a full one and its incremental ones, in order. */
  public static void checkChain(List<BackupLocation> locations, Run run) throws IOException {
    List<Backup> backups = BackupLocation.openAll(locations, run);
    Chain.checkCluster(backups);
    Chain.checkOrder(backups);
  }

  private static BackupInfo describe(Backup backup) throws IOException {
    Codec codec = Codec.NONE;
    int version = 0;
    if (backup instanceof TarBackup tars) {
      codec = tars.codec();
      tars.readControlIfCheap();
      version = tars.versionOfWal();
    }
    int controlVersion = backup.control().map(ControlFile::version).orElse(0);
    if (controlVersion >= ControlFile.FIRST_INCREMENTAL_VERSION) {
      version = controlVersion / 100;
    }
    BackupLabel label = backup.label();
    Collection<Listed> files =
        backup.manifest().map(list -> list.files().values()).orElse(List.of());
    Set<ManifestChecksum> algorithms = EnumSet.noneOf(ManifestChecksum.class);
    files.forEach(file -> algorithms.add(file.algorithm()));
    Map<String, String> tablespaces = new TreeMap<>();
    backup.tablespaces.forEach((oid, folder) -> tablespaces.put(oid, Names.text(folder)));
    return new Info(
        backup.name,
        backup instanceof TarBackup ? "tar" : "plain",
        codec == Codec.ZSTD_LONG ? "zstd" : codec.name().toLowerCase(Locale.ROOT),
        version > 0
            ? Optional.of(Integer.toString(version))
            : backup.control().map(old -> "13 to 16"),
        backup.control().map(ControlFile::dataChecksums),
        backup.systemIdentifier().stream().mapToObj(Long::toUnsignedString).findFirst(),
        Names.text(label.field("LABEL")),
        Names.text(label.field("START TIME")),
        label.start().timeline(),
        WalPosition.format(label.start().lsn()),
        backup.manifest().map(list -> WalPosition.format(list.endLsn())),
        Optional.ofNullable(label.parent()).map(parent -> WalPosition.format(parent.lsn())),
        files.size(),
        files.stream().mapToLong(Listed::size).sum(),
        Collections.unmodifiableSet(algorithms),
        Collections.unmodifiableMap(tablespaces));
  }
}
