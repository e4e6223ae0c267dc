package dev.pgleap.basebackup;

import static java.util.Objects.requireNonNull;

import dev.pgleap.api.BackupDamage;
import dev.pgleap.api.CorruptBackupException;
import dev.pgleap.io.ByteSource;
import dev.pgleap.io.Cursor;
import dev.pgleap.io.Input;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One backup, opened for one operation. Its files may be visited from several threads. */
abstract sealed class Backup permits PlainBackup, TarBackup {
  private static final String HINT =
      "compare the backup with the original and copy it again, or use another one";

  /** Takes a backup's contents, in no particular order. */
  interface Visitor {
    default void directory(String path) throws IOException {}

    void file(BackupFile file) throws IOException;
  }

  /** Makes sense of a file's bytes. */
  @FunctionalInterface
  interface Parser<T> {
    T parse() throws IOException;
  }

  final String name;
  final Run run;
  final Audit audit;

  /** By OID, the raw name of the folder of each tablespace that lies outside the data directory. */
  final Map<String, String> tablespaces = new TreeMap<>();

  /** Whether the group may read the files. */
  boolean groupAccess;

  private @Nullable BackupLabel label;

  // A tar has its control file, and sometimes its manifest, at the very end.
  private volatile @Nullable Manifest manifest;
  private volatile @Nullable ControlFile control;

  Backup(String name, Run run) {
    this.name = name;
    this.run = run;
    audit = new Audit(this, run);
  }

  /** Reads what is needed to plan: the manifest and the label, and a plain backup's listing. */
  abstract void open() throws IOException;

  /** Hands out every file and folder but the manifest. */
  abstract void scan(Visitor visitor) throws IOException;

  /** Gives the check those of the backup's own WAL segments that it still wants. */
  abstract void supplyWal(WalCheck wal) throws IOException;

  /** The local folders that belong to the backup. */
  abstract List<Path> localFolders();

  BackupLabel label() {
    return requireNonNull(label);
  }

  Optional<Manifest> manifest() {
    return Optional.ofNullable(manifest);
  }

  Optional<ControlFile> control() {
    return Optional.ofNullable(control);
  }

  OptionalLong systemIdentifier() {
    return control()
        .map(file -> OptionalLong.of(file.systemIdentifier()))
        .or(() -> manifest().map(Manifest::systemIdentifier))
        .orElse(OptionalLong.empty());
  }

  void readLabel(byte[] bytes) throws IOException {
    label = parse(Names.LABEL, () -> BackupLabel.parse(bytes));
  }

  void readControl(byte[] bytes) throws IOException {
    control = parse(Names.CONTROL, () -> ControlFile.parse(bytes));
  }

  void readManifest(InputStream bytes) throws IOException {
    manifest = parse(Names.MANIFEST, () -> ManifestReader.read(bytes));
  }

  /** Closes the source. */
  void readManifest(ByteSource source) throws IOException {
    try (Input input = run.io.open(source);
        Cursor cursor = input.cursor(0)) {
      readManifest(cursor.stream());
    }
  }

  <T> T parse(String path, Parser<T> parser) throws IOException {
    try {
      return parser.parse();
    } catch (Malformed e) {
      throw damaged(path, e.problem());
    }
  }

  CorruptBackupException damaged(String path, String problem) {
    return damaged(path, -1, problem);
  }

  /** A negative block names none. */
  CorruptBackupException damaged(String path, long block, String problem) {
    OptionalLong place = block < 0 ? OptionalLong.empty() : OptionalLong.of(block);
    return new CorruptBackupException(
        new BackupDamage(name, Optional.of(Names.text(path)), place, problem), HINT);
  }

  /** For what is wrong with the backup as a whole. */
  CorruptBackupException unfit(String problem, String hint) {
    return new CorruptBackupException(
        new BackupDamage(name, Optional.empty(), OptionalLong.empty(), problem), hint);
  }
}
