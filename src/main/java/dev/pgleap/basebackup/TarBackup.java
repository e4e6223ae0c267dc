package dev.pgleap.basebackup;

import static java.util.Objects.requireNonNull;

import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.codec.Codec;
import dev.pgleap.format.tar.TarReader;
import dev.pgleap.store.LocalFolder;
import dev.pgleap.store.Store;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.input.BoundedInputStream;

/** A backup that is a set of tars, each of which is read from start to end. */
final class TarBackup extends Backup {
  private static final Pattern ARCHIVE =
      Pattern.compile("(base|pg_wal|[1-9]\\d{0,9})\\.(?:tgz|tar(?:\\.(?:gz|lz4|zst|xz|bz2))?)");
  private static final String BASE = "base";
  private static final int GROUP_READ = 0b100_000;

  /** Reading a tar of this size to its end is no burden for a quick look. */
  private static final long SMALL_BYTES = 64 << 20;

  /** Deals with one member, and says whether to go on to the next. */
  @FunctionalInterface
  private interface MemberAction {
    boolean accept(TarStream tar, TarReader.Header member, String path) throws IOException;
  }

  private final Store folder;

  /** The tars' names, by what they hold: {@code base}, {@code pg_wal} or a tablespace's OID. */
  private final Map<String, String> archives = new TreeMap<>();

  private Codec codec = Codec.NONE;

  private TarBackup(String name, Store folder, Run run) {
    super(name, run);
    this.folder = folder;
  }

  /** What pg_basebackup writes to standard output: one tar, with the manifest at its end. */
  static TarBackup alone(Store folder, String file, Run run) throws IOException {
    TarBackup backup = new TarBackup(folder.nameOf(file), folder, run);
    try (TarStream tar = new TarStream(folder.open(file), run)) {
      if (!TarStream.isTar(tar.cursor.peek(TarStream.HEAD_BYTES))) {
        throw BackupLocation.noBackup(backup.name, "it is no tar");
      }
    }
    backup.archives.put(BASE, file);
    return backup;
  }

  static TarBackup inFolder(Store folder, List<String> names, Run run) throws IOException {
    TarBackup backup = new TarBackup(folder.name(), folder, run);
    for (String name : names) {
      Matcher parts = ARCHIVE.matcher(name);
      String path = Names.raw(name);
      if (!parts.matches() && !name.equals(Names.MANIFEST)) {
        backup.audit.stray(path, "it does not belong in a folder of tars");
      } else if (parts.matches() && backup.archives.put(parts.group(1), name) != null) {
        throw backup.damaged(path, "there is a second tar of that name, with another compression");
      }
    }
    if (!backup.archives.containsKey(BASE)) {
      throw backup.damaged("base.tar", "it is missing");
    }
    return backup;
  }

  static boolean isBase(String name) {
    return name.startsWith(BASE) && ARCHIVE.matcher(name).matches();
  }

  /** The label and the map come first, unless someone has packed the tar anew. */
  @Override
  void open() throws IOException {
    if (archives.size() > 1) {
      audit.requireManifest();
    }
    Set<String> wanted = new HashSet<>(Set.of(Names.LABEL));
    if (manifest().map(list -> list.files().containsKey(Names.TABLESPACE_MAP)).orElse(true)) {
      wanted.add(Names.TABLESPACE_MAP);
    }
    read(
        BASE,
        (tar, member, path) -> {
          codec = tar.codec;
          if (path.equals(Names.LABEL)) {
            readLabel(tar.peek(member, BackupLabel.LARGEST));
            groupAccess = (member.mode() & GROUP_READ) != 0;
          } else if (path.equals(Names.TABLESPACE_MAP)) {
            byte[] map = tar.peek(member, TablespaceMap.LARGEST);
            tablespaces.putAll(parse(path, () -> TablespaceMap.parse(map)));
          }
          wanted.remove(path);
          return !wanted.isEmpty();
        });
    if (wanted.contains(Names.LABEL)) {
      throw damaged(Names.LABEL, "it is missing");
    }
    for (String oid : tablespaces.keySet()) {
      if (!archives.containsKey(oid) && !audit.ignores(Names.TABLESPACES + '/' + oid)) {
        run.found(damaged(oid + ".tar", "it is missing, though tablespace_map names it"));
      }
    }
  }

  /** The WAL goes last: its check needs the control file, and the pages that it may excuse. */
  @Override
  void scan(Visitor visitor) throws IOException {
    List<String> data = archives.keySet().stream().filter(key -> !key.equals(Names.WAL)).toList();
    List<List<String>> stages =
        archives.containsKey(Names.WAL)
            ? List.of(data, List.of(Names.WAL))
            : List.of(data.stream().filter(key -> !key.equals(BASE)).toList(), List.of(BASE));
    for (List<String> stage : stages) {
      run.inParallel(stage, run.jobs, key -> scan(key, visitor));
    }
  }

  /** Only segments that passed by too early, in a tar that was packed anew, are still wanted. */
  @Override
  void supplyWal(WalCheck wal) throws IOException {
    String tried = null;
    for (String next; (next = wal.wanted()) != null && !next.equals(tried); tried = next) {
      if (audit.hasSeen(Names.WAL + '/' + next)) {
        read(
            archives.containsKey(Names.WAL) ? Names.WAL : BASE,
            (tar, member, path) -> {
              if (path.equals(Names.WAL + '/' + wal.wanted())) {
                wal.read(tar.cursor, member.size());
              }
              return wal.wanted() != null;
            });
      }
    }
  }

  @Override
  List<Path> localFolders() {
    return folder instanceof LocalFolder local && name.equals(folder.name())
        ? List.of(local.path())
        : List.of();
  }

  Codec codec() {
    return codec;
  }

  /** Finds the control file, unless that means decompressing or downloading a large tar. */
  void readControlIfCheap() throws IOException {
    if ((codec == Codec.NONE && folder instanceof LocalFolder)
        || folder.size(requireNonNull(archives.get(BASE))) <= SMALL_BYTES) {
      read(
          BASE,
          (tar, member, path) -> {
            readIfAboutBackup(tar, member, path);
            return control().isEmpty() || manifest().isEmpty();
          });
    }
  }

  /** The major version that the first WAL segment shows, or 0. */
  int versionOfWal() throws IOException {
    AtomicInteger version = new AtomicInteger();
    if (archives.containsKey(Names.WAL)) {
      read(
          Names.WAL,
          (tar, member, path) -> {
            version.set(WalCheck.serverVersion(tar.peek(member, 2)));
            return version.get() == 0;
          });
    }
    return version.get();
  }

  private void scan(String key, Visitor visitor) throws IOException {
    if (!key.equals(BASE)) {
      visitor.directory(folderOf(key));
    }
    MemberAction action =
        (tar, member, path) -> {
          run.attempt(() -> visit(tar, member, path, visitor));
          return true;
        };
    if (!run.attempt(() -> read(key, action))) {
      audit.lostTrack();
    }
  }

  private void visit(TarStream tar, TarReader.Header member, String path, Visitor visitor)
      throws IOException {
    if (member.isDirectory() && member.name().isEmpty()) {
      return;
    }
    if (!Names.isSafe(path)) {
      throw damaged(path, "its name is absolute, or may lead outside the backup");
    }
    if (member.isDirectory()) {
      visitor.directory(path);
    } else if (!member.isFile()) {
      throw damaged(path, "it is a link or a special file, which pg_basebackup puts in no tar");
    } else if (path.equals(Names.MANIFEST)) {
      readIfAboutBackup(tar, member, path);
    } else {
      audit.admit(path, member.size());
      readIfAboutBackup(tar, member, path);
      try (BackupFile file = new BackupFile(this, path, member.size(), tar)) {
        visitor.file(file);
      }
    }
  }

  private void readIfAboutBackup(TarStream tar, TarReader.Header member, String path)
      throws IOException {
    if (path.equals(Names.CONTROL)) {
      readControl(tar.peek(member, ControlFile.BYTES));
    } else if (path.equals(Names.MANIFEST) && manifest().isEmpty()) {
      readManifest(
          BoundedInputStream.builder()
              .setInputStream(tar.cursor.stream())
              .setMaxCount(member.size())
              .get());
    }
  }

  private void read(String key, MemberAction action) throws IOException {
    String file = requireNonNull(archives.get(key));
    String prefix = key.equals(BASE) ? "" : folderOf(key) + '/';
    try (TarStream tar = new TarStream(folder.open(file), run)) {
      try {
        for (TarReader.Header member; (member = tar.next()) != null; ) {
          run.stop.check();
          String name = member.name();
          boolean slash = member.isDirectory() && name.endsWith("/");
          if (!action.accept(
              tar, member, prefix + name.substring(0, name.length() - (slash ? 1 : 0)))) {
            return;
          }
        }
      } catch (CorruptArchiveException e) {
        throw damaged(Names.raw(file), tar.explain(e));
      }
    }
  }

  private static String folderOf(String key) {
    return key.equals(Names.WAL) ? key : Names.TABLESPACES + '/' + key;
  }
}
