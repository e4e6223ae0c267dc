package dev.pgleap.basebackup;

import dev.pgleap.io.OutputFile;
import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;

/** The permissions that a server accepts on its files, whatever the umask. */
record Modes(boolean groupAccess) {
  private static final boolean POSIX =
      FileSystems.getDefault().supportedFileAttributeViews().contains("posix");
  private static final FileAttribute<?>[] PRIVATE_FILE = attributes("rw-------");
  private static final FileAttribute<?>[] PRIVATE_DIRECTORY = attributes("rwx------");

  void createDirectory(Path path) throws IOException {
    Files.createDirectory(path, PRIVATE_DIRECTORY);
    if (groupAccess) {
      applyToDirectory(path);
    }
  }

  void applyToDirectory(Path path) throws IOException {
    apply(path, groupAccess ? "rwxr-x---" : "rwx------");
  }

  OutputFile createFile(Path path) throws IOException {
    OutputFile file = OutputFile.create(path, PRIVATE_FILE);
    try {
      if (groupAccess) {
        apply(path, "rw-r-----");
      }
      return file;
    } catch (IOException e) {
      file.close();
      throw e;
    }
  }

  private static void apply(Path path, String mode) throws IOException {
    if (POSIX) {
      Files.setPosixFilePermissions(path, PosixFilePermissions.fromString(mode));
    }
  }

  private static FileAttribute<?>[] attributes(String mode) {
    return POSIX
        ? new FileAttribute<?>[] {
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(mode))
        }
        : new FileAttribute<?>[0];
  }
}
