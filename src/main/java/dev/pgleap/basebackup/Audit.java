package dev.pgleap.basebackup;

import dev.pgleap.api.BackupChecks;
import dev.pgleap.api.BackupDamage;
import dev.pgleap.api.CorruptBackupException;
import dev.pgleap.api.ManifestChecksum;
import dev.pgleap.basebackup.Manifest.Listed;
import dev.pgleap.io.ByteSource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Holds one backup's files against its manifest as they pass, then gives the verdict. Thread-safe.
 */
final class Audit {
  /** These change, or are added, after the manifest is written. */
  private static final List<String> UNLISTED =
      List.of(Names.WAL, "postgresql.auto.conf", "standby.signal", "recovery.signal");

  private static final int MOST_SUSPECTS = 10_000;

  /** How much the operation depends on this backup's WAL. */
  enum WalUse {
    REQUIRED,
    IF_PRESENT,
    NONE
  }

  private record Suspect(String path, int block) {}

  private final Backup backup;
  private final Run run;
  private final List<String> ignored;

  /** The path of each file that has passed, by its name in the output. */
  private final Map<String, String> seen = new ConcurrentHashMap<>();

  /** What was found of the files that passed before a manifest did. */
  private final Map<String, Listed> early = new ConcurrentHashMap<>();

  /** Pages that fail their checksums, in files that do not. */
  private final Map<Names.Page, Suspect> suspects = new ConcurrentHashMap<>();

  private final LongAdder soundPages = new LongAdder();
  private final LongAdder bytes = new LongAdder();
  private volatile boolean lostTrack;
  private WalUse walUse = WalUse.NONE;
  private @Nullable WalCheck wal;

  Audit(Backup backup, Run run) {
    this.backup = backup;
    this.run = run;
    ignored =
        Stream.ofNullable(run.checks)
            .flatMap(checks -> checks.ignored().stream())
            .map(path -> Names.raw(Path.of(path).normalize().toString()))
            .toList();
  }

  /** To be said before the files pass. */
  void useWal(WalUse use) {
    walUse = run.checks != null && run.checks.wal() ? use : WalUse.NONE;
  }

  boolean ignores(String path) {
    return Names.isWithinAny(path, ignored);
  }

  boolean checksContents(String path) {
    return run.checks != null && run.checks.checksums() && isCovered(path);
  }

  Optional<Listed> listed(String path) {
    return backup.manifest().filter(any -> isCovered(path)).map(list -> list.files().get(path));
  }

  boolean hasSeen(String path) {
    return seen.containsKey(path);
  }

  long files() {
    return seen.size();
  }

  long bytes() {
    return bytes.sum();
  }

  boolean isDuringBackup(long lsn) {
    long end = backup.manifest().map(Manifest::endLsn).orElse(Long.MAX_VALUE);
    return lsn >= backup.label().start().lsn() && lsn <= end;
  }

  void requireManifest() throws CorruptBackupException {
    if (backup.manifest().isEmpty() && run.checks != null) {
      throw backup.unfit(
          "it has no backup_manifest, so it cannot be checked",
          "put the manifest back; combine --no-verify does without one");
    }
  }

  /** Notes a file, and fails if it is not to be read. */
  void admit(String path, long size) throws CorruptBackupException {
    if (!Names.isSafe(path)) {
      throw backup.damaged(path, "its name may lead outside the backup");
    }
    String other = seen.putIfAbsent(Names.whole(path).intern(), path.intern());
    if (other != null) {
      String how = other.equals(path) ? "twice" : "both whole and as an incremental file";
      throw backup.damaged(path, "it is there " + how);
    }
    bytes.add(size);
    if (backup.manifest().isPresent()) {
      compare(path, size);
    } else if (run.checks != null) {
      early.put(path, Listed.withoutChecksum(size));
    }
  }

  /** Something that pg_basebackup did not write, and that is not copied. */
  void stray(String path, String problem) throws CorruptBackupException {
    if (run.checks != null && isCovered(path)) {
      BackupDamage damage = backup.damaged(path, problem).damage();
      run.found(new CorruptBackupException(damage, "remove it, or name it with --ignore"));
    } else if (!ignores(path)) {
      run.warn("skipping " + backup.damaged(path, problem).damage(), null);
    }
  }

  /** A tar broke off, so it is no news that its later files are missing. */
  void lostTrack() {
    lostTrack = true;
  }

  /**
   * Null if there is nothing to compare with. A manifest that is still to come most likely has
   * CRCs.
   */
  @Nullable FileChecksum checksumFor(String path) {
    if (!checksContents(path)) {
      return null;
    }
    ManifestChecksum algorithm =
        backup.manifest().isEmpty()
            ? ManifestChecksum.CRC32C
            : listed(path).map(Listed::algorithm).orElse(ManifestChecksum.NONE);
    return algorithm == ManifestChecksum.NONE ? null : new FileChecksum(algorithm);
  }

  /** Says how the checksum of a whole file differs from the manifest's; null if it does not. */
  @Nullable String mismatch(String path, long size, FileChecksum checksum) {
    Listed found = new Listed(size, checksum.algorithm, checksum.hex());
    early.replace(path, found);
    return mismatch(path, found);
  }

  void passed(int pages) {
    soundPages.add(pages);
  }

  void suspect(Names.Page page, String path, int block) {
    if (suspects.size() < MOST_SUSPECTS) {
      suspects.put(page, new Suspect(path, block));
    }
  }

  /** The check to give a tar's member to, if that is the WAL segment which it needs next. */
  @Nullable WalCheck walThatWants(String path, long size) throws IOException {
    WalCheck check = Names.isWithin(path, Names.WAL) && walFolder().isEmpty() ? wal() : null;
    if (check == null || !path.equals(Names.WAL + '/' + check.wanted())) {
      return null;
    }
    check.enter(size);
    return check;
  }

  void checkNothingIsMissing() throws CorruptBackupException {
    Set<String> listed = backup.manifest().map(list -> list.files().keySet()).orElse(Set.of());
    List<String> missing =
        listed.stream()
            .filter(path -> isCovered(path) && !path.equals(seen.get(Names.whole(path))))
            .sorted()
            .toList();
    for (String path : missing) {
      complain(path, "it is in the manifest, but not in the backup");
    }
  }

  /** To be called once all files have passed. */
  void finish() throws IOException {
    if (lostTrack) {
      return;
    }
    requireManifest();
    compareEarlyFiles();
    if (backup instanceof TarBackup) {
      checkNothingIsMissing();
    }
    ControlFile control =
        backup
            .control()
            .orElseThrow(() -> backup.damaged(Names.CONTROL, "it is missing or unsound"));
    Chain.checkManifestBelongs(backup);
    checkWal();
    if (control.dataChecksums() && control.usualBlocks()) {
      run.pagesChecked.add(soundPages.sum());
      reportSuspects();
    } else if (control.dataChecksums() && run.checks != null) {
      warn("has an unusual block or segment size, so its pages were not checked");
    }
    boolean unsummed =
        backup.manifest().stream()
            .flatMap(list -> list.files().entrySet().stream())
            .anyMatch(
                file -> file.getValue().checksum().isEmpty() && checksContents(file.getKey()));
    if (unsummed) {
      warn("has a manifest without checksums, so changed bytes may go unnoticed");
    }
  }

  private boolean isCovered(String path) {
    return !ignores(path) && !Names.isWithinAny(path, UNLISTED);
  }

  private void compare(String path, long size) throws CorruptBackupException {
    Listed listed = listed(path).orElse(null);
    if (listed == null && isCovered(path)) {
      complain(path, "it is in the backup, but not in the manifest");
    } else if (listed != null && listed.size() != size) {
      complain(path, "it has %d bytes, but %d in the manifest".formatted(size, listed.size()));
    }
  }

  /** What costs nothing to notice is still worth a warning when nothing is to be checked. */
  private void complain(String path, String problem) throws CorruptBackupException {
    CorruptBackupException damage = backup.damaged(path, problem);
    if (run.checks == null) {
      run.warn(damage.damage().toString(), null);
    } else {
      run.found(damage);
    }
  }

  private @Nullable String mismatch(String path, Listed found) {
    return listed(path)
        .filter(listed -> listed.algorithm() == found.algorithm() && listed.size() == found.size())
        .filter(listed -> !listed.checksum().equals(found.checksum()))
        .map(
            listed ->
                "the file's %s is %s, but %s in the manifest"
                    .formatted(found.algorithm(), found.checksum(), listed.checksum()))
        .orElse(null);
  }

  private void compareEarlyFiles() throws IOException {
    boolean otherAlgorithm = false;
    for (Map.Entry<String, Listed> file : new TreeMap<>(early).entrySet()) {
      String path = file.getKey();
      compare(path, file.getValue().size());
      String mismatch = mismatch(path, file.getValue());
      if (mismatch != null) {
        complain(path, mismatch);
      }
      FileChecksum needed = checksumFor(path);
      otherAlgorithm |= needed != null && needed.algorithm != file.getValue().algorithm();
    }
    early.clear();
    if (otherAlgorithm) {
      seen.clear();
      bytes.reset();
      soundPages.reset();
      backup.scan(BackupFile::check);
    }
  }

  private Optional<Path> walFolder() {
    return Optional.ofNullable(run.checks).flatMap(BackupChecks::walDirectory);
  }

  /** Null if the WAL is not checked, or cannot be yet. */
  private synchronized @Nullable WalCheck wal() throws IOException {
    Manifest manifest = backup.manifest().orElse(null);
    ControlFile control = backup.control().orElse(null);
    if (wal == null && walUse != WalUse.NONE && manifest != null && control != null) {
      wal =
          backup.parse(
              Names.LABEL,
              () -> new WalCheck(control, backup.label(), manifest, suspects.keySet()));
    }
    return wal;
  }

  private void checkWal() throws IOException {
    WalCheck check = wal();
    if (check == null) {
      return;
    }
    Path folder = walFolder().orElse(null);
    if (folder == null) {
      backup.supplyWal(check);
    } else {
      check.readFrom(
          run.io,
          name ->
              Files.exists(folder.resolve(name)) ? ByteSource.open(folder.resolve(name)) : null);
    }
    run.walRecords.add(check.records());
    String place = (folder == null ? Names.WAL : Names.raw(folder.toString())) + '/';
    String fault = check.fault();
    String missing = check.wanted();
    if (fault != null) {
      run.found(backup.damaged(place + check.segment(), fault));
    } else if (missing != null && check.segment().isEmpty() && walUse == WalUse.IF_PRESENT) {
      warn("lacks its WAL, so it can be restored only as part of this chain");
    } else if (missing != null) {
      run.found(
          new CorruptBackupException(
              backup
                  .damaged(place + missing, "recovery needs this WAL segment, but it is missing")
                  .damage(),
              "if recovery is to fetch the WAL from an archive, name that with --wal-directory,"
                  + " or give --no-parse-wal"));
    }
  }

  private void reportSuspects() throws CorruptBackupException {
    Comparator<Suspect> order =
        Comparator.comparing(Suspect::path).thenComparingInt(Suspect::block);
    for (Suspect page : suspects.values().stream().sorted(order).toList()) {
      run.found(
          new CorruptBackupException(
              backup.damaged(page.path(), page.block(), "the page fails its checksum").damage(),
              "the server may hold the same damage: check it with pg_checksums, and use an older"
                  + " backup, or accept the file with --ignore"));
    }
  }

  private void warn(String predicate) {
    run.warn("backup \"" + backup.name + "\" " + predicate, null);
  }
}
