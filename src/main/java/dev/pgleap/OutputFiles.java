package dev.pgleap;

import dev.pgleap.api.ArchiveFormat;
import dev.pgleap.api.PgleapException;
import dev.pgleap.archive.MemberNames;
import java.io.FileNotFoundException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Keeps output off the archive: {@code -f backup.dump} is an easy slip for one who dumps daily. */
final class OutputFiles {
  private final @Nullable Path archive;
  private final ArchiveFormat format;

  /** Takes null for an archive that has no path. */
  OutputFiles(@Nullable Path archive, ArchiveFormat format) {
    this.archive = archive;
    this.format = format;
  }

  /** Returns the output, unless writing it would change the archive. */
  Path checked(Path output) throws IOException {
    if (archive == null || !Files.exists(archive) || !Files.isRegularFile(output)) {
      return output;
    }
    if (Files.isSameFile(archive, output)) {
      throw refusal(output, "the archive itself");
    }
    if (format == ArchiveFormat.DIRECTORY && isMember(output.toRealPath(), archive)) {
      throw refusal(output, "part of the archive");
    }
    return output;
  }

  /** Writes in place, as pg_restore does, since the path may be a device or a FIFO. */
  OutputStream create(Path output) throws IOException {
    try {
      return new FileOutputStream(checked(output).toFile());
    } catch (FileNotFoundException e) {
      throw new PgleapException("could not open output file: " + e.getMessage(), null, e);
    }
  }

  private static boolean isMember(Path file, Path folderOrToc) throws IOException {
    Path folder = Files.isDirectory(folderOrToc) ? folderOrToc : folderOrToc.resolveSibling(".");
    return MemberNames.isMember(String.valueOf(file.getFileName()))
        && Files.isSameFile(folder, file.resolveSibling("."));
  }

  private static PgleapException refusal(Path output, String what) {
    return new PgleapException(
        "\"" + output + "\" is " + what + ", which is never changed", "name another file");
  }
}
