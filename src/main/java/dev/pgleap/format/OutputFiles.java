package dev.pgleap.format;

import dev.pgleap.api.ArchiveFormat;
import dev.pgleap.api.PgleapException;
import java.io.FileNotFoundException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Keeps output off the archive: {@code -f backup.dump} is an easy slip for one who dumps daily.
 *
 * @param archive null if it has no path
 */
public record OutputFiles(@Nullable Path archive, ArchiveFormat format) {
  /** As many as Linux follows. */
  private static final int MAX_LINKS = 40;

  /** Returns the output, unless writing it would change the archive. */
  public Path checked(Path output) throws IOException {
    if (archive == null || !Files.exists(archive)) {
      return output;
    }
    if (Files.isRegularFile(output) && Files.isSameFile(archive, output)) {
      throw refusal(output, "the archive itself");
    }
    if (format == ArchiveFormat.DIRECTORY) {
      Path folder = Files.isDirectory(archive) ? archive : archive.resolveSibling(".");
      if (hasMemberName(output, folder) || isLinkedToMember(output, folder)) {
        throw refusal(output, "part of the archive");
      }
    }
    return output;
  }

  /** Writes in place, as pg_restore does, since the path may be a device or a FIFO. */
  public OutputStream create(Path output) throws IOException {
    try {
      return new FileOutputStream(checked(output).toFile());
    } catch (FileNotFoundException e) {
      throw new PgleapException("could not open output file: " + e.getMessage(), null, e);
    }
  }

  /** The file need not exist: a new 3001.dat would be read in place of 3001.dat.gz. */
  private static boolean hasMemberName(Path output, Path folder) throws IOException {
    Path file = output;
    for (int links = 0; links < MAX_LINKS && Files.isSymbolicLink(file); links++) {
      file = file.resolveSibling(Files.readSymbolicLink(file));
    }
    Path parent = file.resolveSibling(".");
    return isMember(file) && Files.exists(parent) && Files.isSameFile(folder, parent);
  }

  private static boolean isLinkedToMember(Path output, Path folder) throws IOException {
    if (!Files.isRegularFile(output)) {
      return false;
    }
    try (DirectoryStream<Path> members = Files.newDirectoryStream(folder, OutputFiles::isMember)) {
      for (Path member : members) {
        if (Files.exists(member) && Files.isSameFile(member, output)) {
          return true;
        }
      }
    }
    return false;
  }

  private static boolean isMember(Path file) {
    return MemberNames.isMember(String.valueOf(file.getFileName()));
  }

  private static PgleapException refusal(Path output, String what) {
    return new PgleapException(
        "\"" + output + "\" is " + what + ", which is never changed", "name another file");
  }
}
