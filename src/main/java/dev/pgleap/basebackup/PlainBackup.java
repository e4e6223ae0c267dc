package dev.pgleap.basebackup;

import static java.util.Objects.requireNonNull;

import dev.pgleap.api.PgleapException;
import dev.pgleap.io.ByteSource;
import dev.pgleap.io.Cursor;
import dev.pgleap.io.Failures;
import dev.pgleap.io.Input;
import dev.pgleap.store.LocalFolder;
import dev.pgleap.store.Store;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFilePermission;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.commons.io.function.IOSupplier;
import org.jspecify.annotations.Nullable;

/** A backup that is a data directory, whose files can be read in any order and in part. */
final class PlainBackup extends Backup {
  private record Stored(long size, IOSupplier<ByteSource> source) {}

  private final Store folder;
  private final Map<String, Stored> files = new HashMap<>();
  private final Set<String> directories = new TreeSet<>();

  PlainBackup(Store folder, Run run) {
    super(folder.name(), run);
    this.folder = folder;
  }

  @Override
  void open() throws IOException {
    audit.requireManifest();
    if (folder instanceof LocalFolder local) {
      listLocal(local.path());
    } else {
      listRemote();
    }
    readLabel(readSmall(Names.LABEL, BackupLabel.LARGEST));
    readControl(readSmall(Names.CONTROL, ControlFile.BYTES));
    if (files.containsKey(Names.TABLESPACE_MAP)) {
      requireMappedTablespaces();
    }
    if (localRoot().isEmpty()) {
      nameRemoteTablespaces();
    }
    for (String path : files.keySet().stream().sorted().toList()) {
      if (!run.attempt(() -> audit.admit(path, requireNonNull(files.get(path)).size()))) {
        files.remove(path);
      }
    }
    audit.checkNothingIsMissing();
  }

  @Override
  List<Path> localFolders() {
    List<Path> folders = new ArrayList<>();
    localRoot().ifPresent(folders::add);
    for (String oid : folders.isEmpty() ? Set.<String>of() : tablespaces.keySet()) {
      folders.add(folders.get(0).resolve(Names.TABLESPACES).resolve(oid));
    }
    return folders;
  }

  private Optional<Path> localRoot() {
    return folder instanceof LocalFolder local ? Optional.of(local.path()) : Optional.empty();
  }

  /** The largest go first, so that none is left to a single thread at the end. */
  @Override
  void scan(Visitor visitor) throws IOException {
    for (String directory : directories) {
      visitor.directory(directory);
    }
    Comparator<Map.Entry<String, Stored>> bySize =
        Comparator.comparingLong(file -> -file.getValue().size());
    run.inParallel(
        files.entrySet().stream().sorted(bySize).map(Map.Entry::getKey).toList(),
        run.jobs,
        path -> {
          try (BackupFile file = requireNonNull(find(path))) {
            run.attempt(() -> visitor.file(file));
          }
        });
  }

  /** Opens nothing until the file is read. */
  @Nullable BackupFile find(String path) {
    Stored file = files.get(path);
    return file == null ? null : new BackupFile(this, path, file.size(), file.source());
  }

  @Override
  void supplyWal(WalCheck wal) throws IOException {
    wal.readFrom(
        run.io,
        segment -> {
          Stored file = files.get(Names.WAL + '/' + segment);
          return file == null ? null : file.source().get();
        });
  }

  private void listLocal(Path root) throws IOException {
    PosixFileAttributeView view = Files.getFileAttributeView(root, PosixFileAttributeView.class);
    groupAccess =
        view != null
            && view.readAttributes()
                .permissions()
                .containsAll(
                    Set.of(PosixFilePermission.GROUP_READ, PosixFilePermission.GROUP_EXECUTE));
    walk(root, "");
  }

  private void listRemote() throws IOException {
    for (Store.File file : folder.walk()) {
      boolean isFolder = file.path().endsWith("/");
      String path = Names.raw(file.path().replaceFirst("/$", ""));
      if (!Names.isSafe(path)) {
        audit.stray(path, "its name is no path within a data directory");
        continue;
      }
      String whole = isFolder ? path + '/' : path;
      for (int slash = whole.indexOf('/'); slash >= 0; slash = whole.indexOf('/', slash + 1)) {
        directories.add(whole.substring(0, slash));
      }
      if (!isFolder && !path.equals(Names.MANIFEST)) {
        files.put(path.intern(), new Stored(file.size(), file.source()));
      }
    }
  }

  /**
   * A bucket has no links, so a tablespace that no map names is named after the place of its files.
   */
  private void nameRemoteTablespaces() {
    for (String directory : directories) {
      String oid = Names.tablespace(directory);
      if (oid != null) {
        tablespaces.putIfAbsent(oid, '/' + directory);
      }
    }
  }

  private void walk(Path directory, String prefix) throws IOException {
    run.stop.check();
    try (DirectoryStream<Path> children = Files.newDirectoryStream(directory)) {
      for (Path child : children) {
        add(child, prefix + Names.of(child));
      }
    } catch (FileSystemException e) {
      throw new PgleapException(
          "could not read \"%s\": %s".formatted(e.getFile(), Failures.reason(e)),
          "run as the user who owns the backup",
          e);
    }
  }

  private void add(Path file, String path) throws IOException {
    BasicFileAttributes found =
        Files.readAttributes(file, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
    String oid = Names.tablespace(path);
    boolean followed = found.isSymbolicLink() && (oid != null || path.equals(Names.WAL));
    if (followed && oid != null) {
      tablespaces.put(oid, Names.raw(Files.readSymbolicLink(file).toString()));
    }
    if (found.isDirectory() || (followed && Files.isDirectory(file))) {
      directories.add(path);
      walk(file, path + '/');
    } else if (followed) {
      run.found(
          damaged(
              path, "it links to \"" + Files.readSymbolicLink(file) + "\", which is no folder"));
    } else if (!found.isRegularFile()) {
      audit.stray(path, "it is a link or a special file");
    } else if (!path.equals(Names.MANIFEST)) {
      addLocalFile(path.intern(), found.size());
    }
  }

  /** Keeps no more of a file than its name, since there may be very many. */
  private void addLocalFile(String path, long size) {
    files.put(
        path,
        new Stored(size, () -> ByteSource.open(Names.resolve(localRoot().orElseThrow(), path))));
  }

  /** Tars that were unpacked by hand have a map, and may lack the links that it calls for. */
  private void requireMappedTablespaces() throws IOException {
    byte[] map = readSmall(Names.TABLESPACE_MAP, TablespaceMap.LARGEST);
    Map<String, String> mapped = parse(Names.TABLESPACE_MAP, () -> TablespaceMap.parse(map));
    for (Map.Entry<String, String> tablespace : mapped.entrySet()) {
      String oid = tablespace.getKey();
      String path = Names.TABLESPACES + '/' + oid;
      if (directories.contains(path)) {
        // Unpacked into the place of its link, it is still no in-place tablespace.
        tablespaces.putIfAbsent(oid, tablespace.getValue());
      } else if (!audit.ignores(path)) {
        run.found(
            unfit(
                "tablespace_map names tablespace " + oid + ", but there is no " + path,
                "name the folder of tars instead, or unpack %s.tar and link it there"
                    .formatted(oid)));
      }
    }
  }

  /** Gives one byte more than the most, if the file has it. */
  private byte[] readSmall(String path, int most) throws IOException {
    Stored file = files.get(path);
    if (file == null) {
      throw damaged(path, "it is missing");
    }
    try (Input input = run.io.open(file.source().get());
        Cursor cursor = input.cursor(0)) {
      return cursor.stream().readNBytes(most + 1);
    }
  }
}
