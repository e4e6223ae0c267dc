package dev.pgleap.spark;

import dev.pgleap.Archive;
import dev.pgleap.api.Message;
import dev.pgleap.api.ReadOptions;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The driver's work: finding the archives, and a table's rows in each. */
final class Dumps {
  static final String INDEX_SUFFIX = ".pgleap-index";

  private static final Logger LOG = LoggerFactory.getLogger(PgleapSource.class);

  private Dumps() {}

  /** In the order of the archives' paths, and then of their rows. */
  static List<DumpPartition> locate(SourceOptions options, Configuration hadoop)
      throws IOException {
    String table = options.table();
    long splitBytes = options.splitBytes();
    Set<FileStatus> archives = new TreeSet<>();
    for (String pattern : options.paths()) {
      archives.addAll(matching(new Path(pattern), hadoop));
    }
    try {
      return archives.parallelStream()
          .flatMap(archive -> locateIn(archive, table, splitBytes, hadoop).stream())
          .toList();
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }

  /** A glob passes over indexes and hidden files, such as one that is still being written. */
  private static List<FileStatus> matching(Path pattern, Configuration hadoop) throws IOException {
    FileStatus[] found =
        pattern
            .getFileSystem(hadoop)
            .globStatus(
                pattern,
                path ->
                    path.getName().equals(pattern.getName())
                        || !path.getName().matches("[._].*|.*\\" + INDEX_SUFFIX));
    if (found == null || found.length == 0) {
      throw new FileNotFoundException("there is no archive at " + HadoopFile.nameOf(pattern));
    }
    return List.of(found);
  }

  private static List<DumpPartition> locateIn(
      FileStatus archive, String table, long splitBytes, Configuration hadoop) {
    String name = HadoopFile.nameOf(archive.getPath());
    ReadOptions options = ReadOptions.builder().messages(message -> log(name, message)).build();
    try {
      Path path = archive.isDirectory() ? tocOf(archive.getPath(), hadoop) : archive.getPath();
      HadoopFile file = HadoopFile.at(path, hadoop);
      try (Archive open = Archive.open(file, options)) {
        return open.splits(table, splitBytes).stream()
            .map(split -> new DumpPartition(name, path.toUri(), file.modified(), split))
            .toList();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Path tocOf(Path folder, Configuration hadoop) throws IOException {
    FileSystem system = folder.getFileSystem(hadoop);
    for (String suffix : List.of("", ".gz", ".lz4", ".zst")) {
      Path toc = new Path(folder, "toc.dat" + suffix);
      if (system.exists(toc)) {
        return toc;
      }
    }
    throw new FileNotFoundException(
        "%s has no toc.dat, so it is no directory archive; to read the archives in it, add /*"
            .formatted(HadoopFile.nameOf(folder)));
  }

  private static void log(String archive, Message message) {
    switch (message.level()) {
      case WARNING, ERROR -> LOG.warn("{}: {}", archive, message.text());
      default -> LOG.debug("{}: {}", archive, message.text());
    }
  }
}
