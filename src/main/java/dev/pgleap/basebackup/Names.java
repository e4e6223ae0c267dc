package dev.pgleap.basebackup;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.net.URI;
import java.net.URLDecoder;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What the paths within a data directory mean. All are raw strings. */
final class Names {
  static final String MANIFEST = "backup_manifest";
  static final String LABEL = "backup_label";
  static final String TABLESPACE_MAP = "tablespace_map";
  static final String CONTROL = "global/pg_control";
  static final String WAL = "pg_wal";
  static final String TABLESPACES = "pg_tblspc";

  private static final String INCREMENTAL = "INCREMENTAL.";
  private static final Pattern TABLESPACE = Pattern.compile(TABLESPACES + "/([1-9]\\d{0,9})");
  private static final Pattern RELATION =
      Pattern.compile(
          "(?:global|(?:base|pg_tblspc/\\d+/PG_[^/]+)/(\\d{1,10}))/(?:INCREMENTAL\\.)?"
              + "([1-9]\\d{0,9})(_fsm|_vm|_init)?(?:\\.([1-9]\\d{0,4}))?");
  private static final List<String> FORKS = List.of("", "_fsm", "_vm", "_init");

  /** A page, as the WAL names it. */
  record Page(long database, long relation, int fork, long block) {
    Page plus(long blocks) {
      return new Page(database, relation, fork, block + blocks);
    }
  }

  private Names() {}

  static boolean isIncremental(String path) {
    int name = path.lastIndexOf('/') + 1;
    return path.startsWith(INCREMENTAL, name)
        && (path.startsWith("global/")
            || path.startsWith(TABLESPACES + '/')
            || (path.startsWith("base/") && name > "base/".length()));
  }

  /** The name that a file has in the output. */
  static String whole(String path) {
    int name = path.lastIndexOf('/') + 1;
    return isIncremental(path)
        ? path.substring(0, name) + path.substring(name + INCREMENTAL.length())
        : path;
  }

  static String incremental(String wholePath) {
    int name = wholePath.lastIndexOf('/') + 1;
    return wholePath.substring(0, name) + INCREMENTAL + wholePath.substring(name);
  }

  /** The first page of a relation's segment; null for any other file. */
  static @Nullable Page firstPage(String path) {
    Matcher parts = RELATION.matcher(path);
    return parts.matches()
        ? new Page(
            number(parts.group(1)),
            number(parts.group(2)),
            FORKS.indexOf(Objects.requireNonNullElse(parts.group(3), "")),
            number(parts.group(4)) * Pages.PER_SEGMENT)
        : null;
  }

  /** The OID, if the path is that of a tablespace's link or folder. */
  static @Nullable String tablespace(String path) {
    Matcher parts = TABLESPACE.matcher(path);
    return parts.matches() ? parts.group(1) : null;
  }

  static boolean isWithinAny(String path, List<String> folders) {
    for (String folder : folders) {
      if (isWithin(path, folder)) {
        return true;
      }
    }
    return false;
  }

  static boolean isWithin(String path, String folder) {
    return path.startsWith(folder)
        && (path.length() == folder.length() || path.charAt(folder.length()) == '/');
  }

  /** Whether a path stays below the folder that it is resolved in, and has only one spelling. */
  static boolean isSafe(String path) {
    String steps = '/' + whole(path) + '/';
    return !steps.contains("//")
        && !steps.contains("/./")
        && !steps.contains("/../")
        && path.indexOf('\0') < 0
        && (File.separatorChar == '/' || path.indexOf(File.separatorChar) < 0);
  }

  static String raw(String text) {
    return new String(text.getBytes(UTF_8), ISO_8859_1);
  }

  static String text(String raw) {
    return new String(raw.getBytes(ISO_8859_1), UTF_8);
  }

  /** Only a URI lets Java name a file whose name is not valid in the locale's encoding. */
  static Path resolve(Path folder, String path) {
    if (isAscii(path)) {
      return folder.resolve(path);
    }
    String escaped = HexFormat.of().withPrefix("%").formatHex(path.getBytes(ISO_8859_1));
    String base = folder.toUri().toString().replaceFirst("/?$", "/");
    return Path.of(URI.create(base + escaped.replace("%2f", "/")));
  }

  /** The bytes of a file's own name. */
  static String of(Path file) {
    String name = String.valueOf(file.getFileName());
    if (isAscii(name)) {
      return name;
    }
    String escaped = file.toUri().getRawPath().replaceFirst(".*/([^/]+)/?", "$1");
    return URLDecoder.decode(escaped.replace("+", "%2b"), ISO_8859_1);
  }

  private static boolean isAscii(String text) {
    return text.getBytes(UTF_8).length == text.length();
  }

  private static long number(@Nullable String digits) {
    return digits == null ? 0 : Long.parseLong(digits);
  }
}
