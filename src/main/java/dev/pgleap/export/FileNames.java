package dev.pgleap.export;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.text.Normalizer;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;

/** Names tables' files, so that none leaves the folder or is another's on any file system. */
final class FileNames {
  /** Two of them and an extension stay within the usual limit of 255. */
  private static final int MAX_PART_BYTES = 110;

  private final Path folder;
  private final String extension;
  private final Set<String> taken = new HashSet<>();

  FileNames(Path folder, String extension) {
    this.folder = folder;
    this.extension = extension;
  }

  Path next(String schema, String table) {
    try {
      return next(schema, table, false);
    } catch (InvalidPathException notInThisLocale) {
      return next(schema, table, true);
    }
  }

  private Path next(String schema, String table, boolean ascii) {
    String stem = (schema.isEmpty() ? "" : escaped(schema, ascii) + '.') + escaped(table, ascii);
    String name = stem;
    for (int copy = 2; !taken.add(folded(name)); copy++) {
      name = stem + '~' + copy;
    }
    return folder.resolve(name + extension);
  }

  private static String folded(String name) {
    return Normalizer.normalize(name, Normalizer.Form.NFD)
        .toUpperCase(Locale.ROOT)
        .toLowerCase(Locale.ROOT);
  }

  private static String escaped(String part, boolean ascii) {
    StringBuilder safe = new StringBuilder();
    int size = 0;
    for (int c : part.codePoints().toArray()) {
      byte[] bytes = Character.toString(c).getBytes(UTF_8);
      boolean letter = Character.isLetterOrDigit(c) && !(ascii && bytes.length > 1);
      boolean kept = letter || c == '_' || (c == '-' && size > 0);
      size += bytes.length * (kept ? 1 : 3);
      if (size > MAX_PART_BYTES) {
        break;
      } else if (kept) {
        safe.appendCodePoint(c);
      } else {
        for (byte each : bytes) {
          safe.append("%%%02X".formatted(each));
        }
      }
    }
    return safe.toString();
  }
}
