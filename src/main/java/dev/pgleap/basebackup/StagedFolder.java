package dev.pgleap.basebackup;

import static java.util.Objects.requireNonNull;

import dev.pgleap.api.PgleapException;
import dev.pgleap.io.Folders;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;

/**
 * A folder that is filled under a temporary name and then published, or else removed. If it exists
 * already, it may be a mount point, so it is staged inside itself and its contents are moved up.
 */
final class StagedFolder implements Closeable {
  final Path target;
  final Path staging;
  private final boolean existed;

  /** What has been made so far and must go if the work fails, the latest first. */
  private final Deque<Path> made = new ArrayDeque<>();

  private final Deque<Path> madeParents = new ArrayDeque<>();

  /** Makes nothing yet. */
  StagedFolder(Path target) throws IOException {
    this.target = target;
    existed = Files.exists(target, LinkOption.NOFOLLOW_LINKS);
    if (existed && !(Files.isDirectory(target) && PathUtils.isEmptyDirectory(target))) {
      throw new PgleapException(
          "\"%s\" exists but is not an empty directory".formatted(target),
          "name a folder that is absent or empty");
    }
    String name = ".pgleap-" + Long.toHexString(ThreadLocalRandom.current().nextLong()) + ".tmp";
    staging = existed ? target.resolve(name) : target.resolveSibling(name);
  }

  void create(Modes modes) throws IOException {
    createParent(requireNonNull(staging.getParent()), modes);
    modes.createDirectory(staging);
    made.push(staging);
  }

  /** Returns the folders whose names have changed, and so need a sync. */
  List<Path> publish(Modes modes) throws IOException {
    if (!existed) {
      made.push(Files.move(staging, target, StandardCopyOption.ATOMIC_MOVE));
      return Stream.concat(Stream.of(target), madeParents.stream()).map(Path::getParent).toList();
    }
    modes.applyToDirectory(target);
    // No server starts without the control file, so that goes last.
    Comparator<Path> controlLast = Comparator.comparing(child -> child.endsWith("global"));
    try (Stream<Path> children = Files.list(staging)) {
      for (Path child : children.sorted(controlLast).toList()) {
        made.push(Files.move(child, target.resolve(child.getFileName())));
      }
    }
    Files.delete(staging);
    return List.of(target);
  }

  /** From now on closing removes nothing. */
  void keep() {
    made.clear();
    madeParents.clear();
  }

  @Override
  public void close() throws IOException {
    for (Path top : made) {
      Folders.remove(top);
    }
    for (Path parent : madeParents) {
      if (PathUtils.isEmptyDirectory(parent)) {
        Files.delete(parent);
      }
    }
  }

  private void createParent(Path parent, Modes modes) throws IOException {
    if (!Files.exists(parent)) {
      createParent(requireNonNull(parent.getParent()), modes);
      modes.createDirectory(parent);
      madeParents.push(parent);
    }
  }
}
