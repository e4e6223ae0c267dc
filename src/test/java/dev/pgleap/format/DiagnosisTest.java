package dev.pgleap.format;

import static dev.pgleap.sql.Encoding.RAW;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.pgleap.Archive;
import dev.pgleap.api.ArchiveFormat;
import dev.pgleap.api.PgleapException;
import dev.pgleap.api.ReadOptions;
import dev.pgleap.testing.Command;
import dev.pgleap.testing.Fixtures;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Postgres;
import dev.pgleap.testing.Server;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** What cannot be read gets its cause, its cure, and the words that pg_restore has for it. */
class DiagnosisTest {
  @TempDir Path folder;

  static Stream<Arguments> notArchives() throws IOException {
    String dump = fixture("small-gzip-piped.dump");
    return Stream.of(
        arguments("", "too short (read 0, expected 5)", "probably failed"),
        arguments("PGD", "too short (read 3, expected 5)", "probably failed"),
        arguments("-- MySQL dump 10.13\n", "a dump of MySQL", "only PostgreSQL"),
        arguments(utf16(dump), "UTF-16 text, as PowerShell's >", "pg_dump -f"),
        arguments("Password: \n" + dump, "11 bytes of text come before", "tail -c +12 "),
        arguments("Hello\n" + fixture("small.tar"), "(\"Hello\")", "tail -c +7 "),
        arguments("\u00ef\u00bb\u00bf" + dump, "a byte-order mark", "tail -c +4 "),
        arguments("version https://git-lfs.github.com/spec/v1\nsize 9\n", "LFS", "git lfs pull"),
        arguments("\n<!DOCTYPE html><title>404 Not Found</title>", "404 Not Found", "download"),
        arguments("<?xml version=\"1.0\"?><Error><Code>NoSuchKey</Code>", "NoSuchKey", "URL"),
        arguments("{\"error\":\"denied\"}", "text that starts \"{\"error\"", "pg_dump"),
        arguments("Salted__" + dump.substring(9), "encrypted", "openssl enc -d"),
        arguments("age-encryption.org/v1\n-> X25519 x\n", "encrypted", "age --decrypt"),
        arguments("-----BEGIN PGP MESSAGE-----\n\n", "encrypted", "gpg --decrypt"),
        arguments(hex("8c0d04090302aabbccdd"), "encrypted", "gpg --decrypt"),
        arguments(hex("85018c03aabbccddeeff"), "encrypted", "gpg --decrypt"),
        arguments(zip(dump), "zip file", "unzip"),
        arguments("\0".repeat(300), "nothing but zeros", "copy it again"),
        arguments("PGDMP\1\21\0" + dump.substring(8), "unsupported version (1.17)", "newer"),
        arguments(dump.substring(0, 900), "is truncated", "copy or dump it again"));
  }

  @ParameterizedTest(name = "{1}")
  @MethodSource("notArchives")
  void namesCauseAndCureInPgRestoresWordsToo(String bytes, String cause, String cure)
      throws IOException {
    Path file = Files.writeString(folder.resolve("backup"), bytes, RAW);
    PgleapException refusal = refusal(file);
    assertThat(refusal.getMessage())
        .startsWith(file.toString())
        .contains(cause, wordsOfPgRestore(file));
    assertThat(refusal.hint().orElseThrow()).contains(cure);
  }

  static Stream<Arguments> mangled() throws IOException {
    return Stream.of(
        arguments(crlf(fixture("small-gzip-piped.dump")), "CRLF, as docker exec -t", "perl -pe"),
        arguments(crlf(fixture("small.tar")), "CRLF, as docker exec -t", "perl -pe"),
        arguments(fixture("small-gzip.dir/toc.dat"), "toc.dat of a directory archive", "folder"));
  }

  @ParameterizedTest(name = "{1}")
  @MethodSource("mangled")
  void namesCauseAndCureFromAPipe(String bytes, String cause, String cure) {
    PgleapException refusal =
        catchThrowableOfType(PgleapException.class, () -> Contents.pipe(bytes.getBytes(RAW)));
    assertThat(refusal.getMessage()).contains(cause);
    assertThat(refusal.hint().orElseThrow()).contains(cure);
  }

  @Test
  void theCuresWork() throws IOException {
    String dump = fixture("small-gzip-piped.dump");
    for (String mangled : List.of(crlf(dump), "Last login: today\n" + dump)) {
      Path file = Files.writeString(folder.resolve("FILE"), mangled, RAW);
      String cure =
          refusal(file)
              .hint()
              .orElseThrow()
              .replaceAll(".*((perl|tail) .* FIXED),.*|.*(tail .*)", "$1$3");
      Command.bash(cure).directory(folder).run().succeeded();
      assertThat(Files.readString(folder.resolve("FIXED"), RAW)).isEqualTo(dump);
    }
  }

  @Test
  void recognisesABaseBackupPackedOrNot() throws IOException {
    Path data = Files.createDirectory(folder.resolve("data"));
    Files.writeString(data.resolve("backup_label"), "START WAL LOCATION: 0/2000028\n");
    Path tar = folder.resolve("base.tar.gz");
    Command.of("tar", "-czf", tar, "-C", data, "backup_label").run().succeeded();
    assertThat(refusal(tar)).hasMessageContaining("pg_basebackup");
    assertThat(refusal(data)).hasMessageContainingAll("pg_basebackup", wordsOfPgRestore(data));
  }

  @Test
  void aFolderThatMayNotBeEnteredIsNotTakenForAnEmptyOne() throws IOException {
    Path archive = Server.shared().newDatabase().dump(folder.resolve("locked"), "-Fd");
    Files.setPosixFilePermissions(archive, Set.of());
    List<String> unprivileged =
        Postgres.ROOT ? List.of("setpriv", "--inh-caps=-all", "--bounding-set=-all") : List.of();
    assertThat(
            Pgleap.isolated(Command.of(unprivileged, Pgleap.LAUNCHER, "-l", archive))
                .run()
                .exited(1)
                .err())
        .contains("Permission denied", "run as that user");
  }

  @Test
  void recognisesAPackedDirectoryArchive() {
    Path archive = Fixtures.archive("small-gzip.dir");
    Path tar = folder.resolve("backup.tar");
    Command.of("tar", "-cf", tar, "-C", archive.getParent(), archive.getFileName())
        .run()
        .succeeded();
    assertThat(refusal(tar)).hasMessageContaining("it holds a directory archive");
  }

  @Test
  void reportsAMissingFileAndAnEmptyFolderAsPgRestoreDoes() {
    for (Path path : List.of(folder.resolve("absent"), folder)) {
      assertThat(refusal(path)).hasMessage(wordsOfPgRestore(path));
    }
  }

  @ParameterizedTest
  @CsvSource({
    "small.tar, CUSTOM, is a tar archive; did not find magic string in file header",
    "small-gzip.dir, TAR, is a directory archive",
    "small-gzip-file.dump, DIRECTORY, is a custom archive"
  })
  void refusesAnotherFormatThanWasInsistedOn(String name, ArchiveFormat format, String cause) {
    ReadOptions options = ReadOptions.builder().format(format).build();
    assertThat(
            catchThrowableOfType(
                PgleapException.class, () -> Archive.open(Fixtures.archive(name), options)))
        .hasMessageContaining(cause);
  }

  @Test
  void diagnosesTheBadArchivesOfTheCorpus() {
    for (Path bad : Fixtures.corpus("bad-*")) {
      boolean truncated = bad.toString().contains("truncated");
      assertThat(refusal(bad))
          .hasMessageContaining(truncated ? "is truncated" : "the table of contents is damaged");
    }
  }

  private static PgleapException refusal(Path path) {
    return catchThrowableOfType(PgleapException.class, () -> Contents.open(path));
  }

  private static String wordsOfPgRestore(Path path) {
    return Postgres.pgRestore("-l", path)
        .exited(1)
        .err()
        .replace("pg_restore: error: ", "")
        .strip();
  }

  private static String fixture(String name) throws IOException {
    return Files.readString(Fixtures.archive(name), RAW);
  }

  private static String crlf(String raw) {
    return raw.replace("\n", "\r\n");
  }

  private static String utf16(String raw) {
    return new String(("\ufeff" + crlf(raw)).getBytes(UTF_16LE), RAW);
  }

  private static String hex(String digits) {
    return new String(HexFormat.of().parseHex(digits), RAW);
  }

  private static String zip(String raw) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
      zip.putNextEntry(new ZipEntry("shop.dump"));
      zip.write(raw.getBytes(RAW));
    }
    return bytes.toString(RAW);
  }
}
