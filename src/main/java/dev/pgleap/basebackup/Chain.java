package dev.pgleap.basebackup;

import dev.pgleap.api.CorruptBackupException;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;

/** Checks that backups, oldest first, belong together. What is not known yet is passed over. */
final class Chain {
  private static final String HINT =
      "name the full backup first, then each incremental one in order; pgleap inspect shows"
          + " what each builds on";

  private Chain() {}

  /** Each must build on the one before, and the first on none. */
  static void checkOrder(List<Backup> backups) throws CorruptBackupException {
    Backup older = null;
    for (Backup backup : backups) {
      WalPosition parent = backup.label().parent();
      String problem = null;
      if (older == null) {
        problem =
            parent == null ? null : "it is incremental, but the first backup must be a full one";
      } else if (parent == null) {
        problem = "it is a full backup, but only the first may be one";
      } else if (!parent.equals(older.label().start())) {
        problem =
            "it builds on a backup that starts at %s, but \"%s\" starts at %s"
                .formatted(parent, older.name, older.label().start());
      }
      if (problem != null) {
        backup.run.found(backup.unfit(problem, HINT));
      } else if (older != null) {
        checkAncestors(older, backup);
      }
      older = backup;
    }
  }

  /** All must come from one cluster. */
  static void checkCluster(List<Backup> backups) throws CorruptBackupException {
    Backup newest = backups.get(backups.size() - 1);
    for (Backup backup : backups) {
      if (differ(backup.systemIdentifier(), newest.systemIdentifier())) {
        backup.run.found(
            backup.unfit("it is from another database system than \"" + newest.name + '"', HINT));
      }
      ControlFile own = backup.control().orElse(null);
      ControlFile last = newest.control().orElse(null);
      if (own == null || last == null) {
        continue;
      }
      if (own.version() != last.version()) {
        backup.run.found(
            backup.unfit("it is from another major version than \"" + newest.name + '"', HINT));
      }
      if (last.dataChecksums() && !own.dataChecksums()) {
        backup.run.warn(
            "data checksums are on in \"%s\" but off in \"%s\", so pages from there may fail them"
                .formatted(newest.name, backup.name),
            "disable the checksums of the combined backup with pg_checksums, then enable them again");
      }
    }
  }

  static void checkManifestBelongs(Backup backup) throws CorruptBackupException {
    OptionalLong listed =
        backup.manifest().map(Manifest::systemIdentifier).orElse(OptionalLong.empty());
    if (differ(listed, backup.systemIdentifier())) {
      throw backup.damaged(Names.CONTROL, "its system identifier is not the manifest's");
    }
  }

  static CorruptBackupException lacksAncestor(Backup older, String wholePath) {
    return older.damaged(wholePath, "a later incremental file builds on it, but it is missing");
  }

  private static void checkAncestors(Backup older, Backup newer) throws CorruptBackupException {
    if (older.manifest().isEmpty() || newer.manifest().isEmpty() || newer.run.checks == null) {
      return;
    }
    Set<String> there = older.manifest().orElseThrow().files().keySet();
    for (String path : newer.manifest().orElseThrow().files().keySet()) {
      if (Names.isIncremental(path)
          && !there.contains(path)
          && !there.contains(Names.whole(path))) {
        older.run.found(lacksAncestor(older, Names.whole(path)));
      }
    }
  }

  private static boolean differ(OptionalLong one, OptionalLong other) {
    return one.isPresent() && other.isPresent() && !one.equals(other);
  }
}
