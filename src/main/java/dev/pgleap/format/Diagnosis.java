package dev.pgleap.format;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;

import dev.pgleap.api.ArchiveFormat;
import dev.pgleap.api.PgleapException;
import dev.pgleap.api.PhysicalBackupException;
import dev.pgleap.io.Input;
import dev.pgleap.sql.Commands;
import dev.pgleap.sql.Encoding;
import dev.pgleap.sql.Tokens;
import dev.pgleap.store.Store;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Works out what a file or folder is when it is no readable archive. Each message also has the
 * words that pg_restore uses for such input, which scripts look for.
 */
public final class Diagnosis {
  private static final String BASE_BACKUP = "a physical backup, as pg_basebackup makes";
  private static final String BASE_BACKUP_CURE =
      "make a data directory of it with pgleap combine, start the same major version of"
          + " PostgreSQL there,"
          + " and run pg_dump against that server";
  private static final String BASE_BACKUP_MEMBER =
      "backup_label|tablespace_map|PG_VERSION|PG_[\\d.]+_\\d{9}/?|[0-9A-F]{24}";
  private static final String BASE_BACKUP_FILE =
      "PG_VERSION|backup_label|backup_manifest|base\\.(tgz|tar(\\.(gz|lz4|zst))?)";
  private static final String NO_TOC =
      ": could not find header for file \"toc.dat\" in tar archive: ";
  public static final String UTF8_MARK = "\u00ef\u00bb\u00bf";

  /** Files that a pattern for their first bytes tells. */
  private static final Map<String, Explanation> SIGNATURES =
      Map.of(
          "version https://git-lfs",
              new Explanation("this is a Git LFS pointer", "fetch the real file with git lfs pull"),
          "PK[\\x03\\x05\\x07]", zipped("zip"),
          "7z\\xbc\\xaf", zipped("7-Zip"),
          "Rar!", zipped("RAR"),
          "(?:--\\s+|/\\*M!.*?--\\s+)(?:MySQL|MariaDB) dump",
              new Explanation(
                  "this is a dump of MySQL or MariaDB", "pgleap reads only PostgreSQL's dumps"),
          "Salted__|U2FsdGVkX1", encrypted("openssl enc -d"),
          "age-encryption\\.org/|-----BEGIN AGE ", encrypted("age --decrypt"),
          // An OpenPGP message opens with a session key packet: tag, length, version.
          "-----BEGIN PGP MESSAGE|[\\x8c\\xc3].[\\x04-\\x06]|[\\x84\\x85\\xc1]..?[\\x03\\x06]",
              encrypted("gpg --decrypt"));

  /** The start of the file as raw text. */
  private final String head;

  private record Explanation(String what, String cure) {}

  private Diagnosis(String head) {
    this.head = head;
  }

  /**
   * Explains a file that starts with neither the magic bytes nor a tar header.
   *
   * @param asCustom whether the custom format was insisted on, which changes pg_restore's words
   */
  public static PgleapException ofFile(String name, String head, boolean asCustom) {
    if (head.length() < 5) {
      return new PgleapException(
          name + ": input file is too short (read " + head.length() + ", expected 5)",
          "the dump or copy that made it probably failed; check its messages and the free space");
    }
    Diagnosis file = new Diagnosis(head);
    Explanation explanation = file.find();
    if (explanation == null) {
      explanation = file.anythingElse();
    }
    String words =
        asCustom
            ? "did not find magic string in file header"
            : head.length() < 512
                ? "input file does not appear to be a valid archive (too short?)"
                : "input file does not appear to be a valid tar archive";
    return new PgleapException(name + ": " + explanation.what() + "; " + words, explanation.cure());
  }

  /** Whether a file that starts like this is a plain dump. */
  public static boolean isScript(String head) {
    Diagnosis file = new Diagnosis(head);
    return head.length() >= 5 && file.find() == null && isSql(file.text());
  }

  /** The byte order of a file that starts like this, if it is UTF-16. */
  public static @Nullable Charset utf16Of(String head) {
    Diagnosis file = new Diagnosis(head);
    return file.starts("\\xff\\xfe|([^\\x00]\\x00){4}")
        ? UTF_16LE
        : file.starts("\\xfe\\xff") ? UTF_16BE : null;
  }

  /** Fails if -F insists on another format than the one found. */
  public static void requireFormat(
      String name, @Nullable ArchiveFormat insisted, ArchiveFormat found) throws PgleapException {
    if (insisted == null || insisted == found) {
      return;
    }
    String words =
        switch (insisted) {
          case CUSTOM -> "did not find magic string in file header of a custom archive";
          case DIRECTORY -> "could not open input file \"toc.dat\" in it: Not a directory";
          case TAR -> "corrupt tar header found";
          case PLAIN -> "it is not plain SQL";
        };
    throw new PgleapException(
        "%s is a %s archive; %s".formatted(name, found.name().toLowerCase(Locale.ROOT), words),
        "leave out -F, and the format is detected");
  }

  public static PgleapException ofTarWithoutToc(String name) {
    return new PgleapException(
        name + NO_TOC + "it was not made by pg_dump", "unpack it, and name the dump inside it");
  }

  /** Fails if a member that comes before toc.dat shows that the tar cannot be read as it is. */
  public static void refuseForeignTar(Input tar, String member) throws PgleapException {
    String name = tar.name();
    if (member.matches(BASE_BACKUP_MEMBER)) {
      throw new PhysicalBackupException(name + NO_TOC + "it is " + BASE_BACKUP, BASE_BACKUP_CURE);
    }
    String cure = "unpack it with tar -xf, and name the folder that holds toc.dat";
    if (member.matches(".*/toc\\.dat|(.*/)?\\d+\\.dat\\.(gz|lz4|zst)")) {
      throw new PgleapException(name + NO_TOC + "it holds a directory archive", cure);
    }
    if (tar.forwardOnly() && member.matches("(blob_)?\\d+\\.dat")) {
      throw new PgleapException(
          name
              + ": restoring data out of order is not supported in this archive format: \""
              + member
              + "\" is required, but comes before \"toc.dat\" in the archive file.",
          cure);
    }
  }

  public static PgleapException ofFolder(Store folder) throws IOException {
    String problem =
        "directory \"%s\" does not appear to be a valid archive (\"toc.dat\" does not exist)"
            .formatted(folder.name());
    try (Stream<String> files = folder.list()) {
      if (files.anyMatch(file -> file.matches(BASE_BACKUP_FILE))) {
        return new PhysicalBackupException(problem + ": it is " + BASE_BACKUP, BASE_BACKUP_CURE);
      }
    }
    return new PgleapException(
        problem,
        "name the folder that pg_dump -Fd made; if its data files are there without toc.dat,"
            + " copy or dump it again");
  }

  /** The first entry of every archive sets the encoding, and ends its line with a bare LF. */
  public static void refuseConvertedLineEnds(String name, String head) throws PgleapException {
    String setting = "SET client_encoding = '";
    int start = head.indexOf(setting);
    int end = start < 0 ? -1 : head.indexOf('\'', start + setting.length());
    if (end >= 0 && head.startsWith("';\r", end)) {
      throw new PgleapException(
          name
              + ": the archive's line feeds were changed to CRLF,"
              + " as docker exec -t, ssh -t, git's autocrlf or a text-mode transfer does",
          "dump again without -t, or mark the file as binary in git; if this is the only copy,"
              + " try perl -pe 's/\\r\\n/\\n/' < FILE > FIXED, then pgleap verify FIXED");
    }
  }

  private @Nullable Explanation find() {
    for (Map.Entry<String, Explanation> signature : SIGNATURES.entrySet()) {
      if (starts(signature.getKey())) {
        return signature.getValue();
      }
    }
    if (MemberNames.TOC.startsWith(head) || head.startsWith(MemberNames.TOC + '\0')) {
      return new Explanation(
          "this is the start of a truncated tar archive", "copy or dump it again");
    }
    if (utf16Of(head) != null && !isSql(text()) && text().matches("(?s)(PGDMP|toc\\.dat).*")) {
      return new Explanation(
          "the archive was rewritten as UTF-16 text, as PowerShell's > does, which loses bytes",
          "dump again with pg_dump -f FILE instead of >");
    }
    Explanation prefixed = textBeforeArchive();
    return prefixed != null ? prefixed : webPage();
  }

  private static Explanation zipped(String kind) {
    return new Explanation("this is a " + kind + " file", "unzip it, and name the dump inside it");
  }

  private static Explanation encrypted(String tool) {
    return new Explanation(
        "this file is encrypted", "decrypt it with " + tool + ", into a file or a pipe to pgleap");
  }

  private @Nullable Explanation textBeforeArchive() {
    Matcher start = Pattern.compile("PGDMP\\x01|toc\\.dat\\x00{93}|\\x1f\\x8b\\x08").matcher(head);
    if (!start.find() || start.start() == 0 || head.lastIndexOf(0, start.start()) >= 0) {
      return null;
    }
    String extra = head.substring(0, start.start());
    return new Explanation(
        "%s bytes of text come before the archive's magic bytes (%s)"
            .formatted(
                extra.length(), extra.equals(UTF8_MARK) ? "a byte-order mark" : excerpt(extra)),
        "something else wrote to pg_dump's output; cut it off with tail -c +%s FILE > FIXED"
            .formatted(extra.length() + 1));
  }

  private @Nullable Explanation webPage() {
    if (!text().stripLeading().matches("(?s)<[?!a-zA-Z].*")) {
      return null;
    }
    Matcher summary = Pattern.compile("(?i)<(?:title|code)>([^<]+)").matcher(text());
    return new Explanation(
        "this is an HTML or XML page"
            + (summary.find() ? " (" + excerpt(summary.group(1)) + ")" : ""),
        "a download saved the server's error page; check the URL and your access, and download"
            + " again (curl --fail reports such errors)");
  }

  private Explanation anythingElse() {
    if (head.chars().allMatch(c -> c == 0)) {
      return new Explanation(
          "the file starts with nothing but zeros",
          "its copy or download did not finish; copy it again");
    }
    String cure = "pgleap reads what pg_dump and pg_dumpall write";
    return text().chars().allMatch(c -> c >= ' ' || Character.isWhitespace(c))
        ? new Explanation("this is text that starts " + excerpt(text()), cure)
        : new Explanation(
            "this is no format that pgleap knows",
            cure + "; if the file is encrypted, decrypt it first");
  }

  private static boolean isSql(String text) {
    String start = text.stripLeading();
    return text.contains("-- PostgreSQL database ")
        || Pattern.compile("--(\\s|-|$)|/\\*|\\\\[a-z!]").matcher(start).lookingAt()
        || (start.contains(";") && Commands.starts(new Tokens(start, Encoding.UTF8, true)));
  }

  /** The head without a byte-order mark, and decoded if it is UTF-16. */
  private String text() {
    Charset utf16 = utf16Of(head);
    if (utf16 != null) {
      return new String(head.getBytes(Encoding.RAW), utf16).replace("\ufeff", "");
    }
    return Encoding.UTF8.display(head.startsWith(UTF8_MARK) ? head.substring(3) : head);
  }

  private boolean starts(String regex) {
    return Pattern.compile(regex, Pattern.DOTALL).matcher(head).lookingAt();
  }

  private static String excerpt(String text) {
    String line = text.strip().lines().findFirst().orElse("").replaceAll("[^ -~]", "?");
    return '"' + (line.length() > 70 ? line.substring(0, 70) + "..." : line) + '"';
  }
}
