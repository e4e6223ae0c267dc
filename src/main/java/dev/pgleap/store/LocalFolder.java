package dev.pgleap.store;

import dev.pgleap.api.PgleapException;
import dev.pgleap.io.ByteSource;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A folder of the file system. */
public record LocalFolder(Path path) implements Store {
  @Override
  public String name() {
    return path.toString().isEmpty() ? "." : path.toString();
  }

  @Override
  public String nameOf(String file) {
    return path.resolve(file).toString();
  }

  @Override
  public long size(String file) throws IOException {
    return Files.exists(path.resolve(file)) ? Files.size(path.resolve(file)) : MISSING;
  }

  @Override
  public ByteSource open(String file) throws IOException {
    return ByteSource.open(path.resolve(file));
  }

  /** Follows links. */
  @Override
  public List<File> walk() throws IOException {
    List<File> files = new ArrayList<>();
    try (Stream<Path> all = Files.walk(path, FileVisitOption.FOLLOW_LINKS)) {
      for (Path file : all.skip(1).toList()) {
        String name = path.relativize(file).toString();
        boolean isFolder = Files.isDirectory(file);
        files.add(
            new File(
                isFolder ? name + '/' : name,
                isFolder ? 0 : Files.size(file),
                () -> ByteSource.open(file)));
      }
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
    return files;
  }

  @Override
  @SuppressWarnings("StreamResourceLeak") // The caller closes it.
  public Stream<String> list() throws IOException {
    if (!Files.isExecutable(path) || !Files.isReadable(path)) {
      throw new PgleapException(
          "could not open directory \"" + path + "\": Permission denied",
          "pg_dump -Fd makes a folder that only its owner can read; run as that user, or chmod it");
    }
    return Files.list(path).map(file -> String.valueOf(file.getFileName()));
  }
}
