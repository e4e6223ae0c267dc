package dev.pgleap.db.settings;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.pgleap.api.PgleapException;
import dev.pgleap.io.Failures;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;

/** Reads the small files that configure a connection. */
public final class SettingsFile {
  private SettingsFile() {}

  public static byte[] bytes(Path file, String kind) throws PgleapException {
    try {
      return Files.readAllBytes(file);
    } catch (IOException e) {
      throw new PgleapException(
          "could not read " + kind + " \"" + file + "\": " + Failures.reason(e),
          "check its name and permissions",
          e);
    }
  }

  /** The lines of UTF-8 text, whatever ends them, without a byte-order mark. */
  static List<String> lines(Path file, String kind) throws PgleapException {
    String text = new String(bytes(file, kind), UTF_8);
    if (text.indexOf(0) >= 0) {
      throw new PgleapException(kind + " \"" + file + "\" is not UTF-8 text", "save it as UTF-8");
    }
    return text.replaceFirst("^\uFEFF", "").lines().toList();
  }

  /** Whether the group or others have any access, on systems that have such modes. */
  public static boolean isShared(Path file, boolean groupMayReadIfRootOwns) throws IOException {
    PosixFileAttributeView view = Files.getFileAttributeView(file, PosixFileAttributeView.class);
    if (view == null) {
      return false;
    }
    String mode = PosixFilePermissions.toString(view.readAttributes().permissions());
    boolean groupMayRead = groupMayReadIfRootOwns && view.getOwner().getName().equals("root");
    return !(mode.endsWith("------") || (groupMayRead && mode.endsWith("r-----")));
  }
}
