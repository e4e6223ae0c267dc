package dev.pgleap.basebackup;

import static java.util.Objects.requireNonNull;

import dev.pgleap.api.BackupDamage;
import dev.pgleap.api.BackupVerification;
import dev.pgleap.api.CorruptBackupException;
import dev.pgleap.progress.ProgressMeter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Reads all of one backup or of a chain, and collects what is wrong. */
public final class BackupVerifier {
  private record Result(
      List<BackupDamage> damage,
      List<String> warnings,
      long files,
      long bytes,
      long pages,
      long walRecords)
      implements BackupVerification {}

  private BackupVerifier() {}

  public static BackupVerification verify(List<BackupLocation> locations, Run run)
      throws IOException {
    if (!requireNonNull(run.checks).exitOnError()) {
      run.collectDamage();
    }
    List<Backup> backups = new ArrayList<>();
    List<BackupDamage> damage;
    try {
      backups.addAll(BackupLocation.openAll(locations, run));
      check(backups, backups.size() == locations.size(), run);
      damage = run.damage();
    } catch (CorruptBackupException first) {
      damage = List.of(first.damage());
    }
    return new Result(
        damage,
        run.warnings(),
        backups.stream().mapToLong(backup -> backup.audit.files()).sum(),
        backups.stream().mapToLong(backup -> backup.audit.bytes()).sum(),
        run.pagesChecked.sum(),
        run.walRecords.sum());
  }

  private static void check(List<Backup> backups, boolean allOpened, Run run) throws IOException {
    boolean chain = allOpened && backups.size() > 1;
    if (chain) {
      Chain.checkOrder(backups);
    } else if (allOpened && backups.get(0).label().parent() != null) {
      run.warn(
          "backup \"" + backups.get(0).name + "\" is incremental, and its chain was not checked",
          "name the backups that it builds on before it");
    }
    try (ProgressMeter meter = run.meter(backups)) {
      for (Backup backup : backups) {
        boolean newest = backup.equals(backups.get(backups.size() - 1));
        meter.show(0, () -> backup.name);
        backup.audit.useWal(newest ? Audit.WalUse.REQUIRED : Audit.WalUse.IF_PRESENT);
        backup.scan(BackupFile::check);
        run.attempt(backup.audit::finish);
        meter.countDone(1);
      }
    }
    if (chain) {
      Chain.checkCluster(backups);
    }
  }
}
