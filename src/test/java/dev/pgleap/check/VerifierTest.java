package dev.pgleap.check;

import static dev.pgleap.sql.Encoding.RAW;
import static java.nio.file.StandardOpenOption.APPEND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.Archive;
import dev.pgleap.api.Damage;
import dev.pgleap.api.Verification;
import dev.pgleap.format.Container;
import dev.pgleap.format.Contents;
import dev.pgleap.format.ReadPurpose;
import dev.pgleap.format.ReadSession;
import dev.pgleap.format.TinyArchives;
import dev.pgleap.progress.Observers;
import dev.pgleap.progress.Stop;
import dev.pgleap.rows.DataCheck;
import dev.pgleap.testing.Server;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class VerifierTest {
  @TempDir Path folder;

  @ParameterizedTest
  @MethodSource("dev.pgleap.format.TinyArchives#names")
  void countsWhatItReadAndKnowsWhetherThatHadChecksums(String name) throws IOException {
    Verification found = verify(TinyArchives.get(name));
    assertThat(found.intact()).isTrue();
    assertThat(List.of((long) found.tables(), found.rows(), found.largeObjects()))
        .containsExactly(3L, 17L, 3L);
    assertThat(found.checksummed()).isEqualTo(name.startsWith("gzip"));
  }

  @ParameterizedTest
  @CsvSource({
    "none.file, '7\tit', '7 it', row 7 has 1 columns instead of 2",
    "none.tar, '7\tit', '7\t\tt', row 7 has 3 columns instead of 2",
    "none.piped, '7\tit', '7\ti\0', row 7 holds a NUL byte",
    "none.tar, '7\tit', '\\.\nt', text follows COPY's end marker, after row 6"
  })
  void namesTheTableAndRowThatIsMalformed(String name, String from, String to, String problem)
      throws IOException {
    Path archive = TinyArchives.copy(name, folder);
    Files.writeString(archive, Files.readString(archive, RAW).replace(from, to), RAW);
    Verification found = verify(archive);
    Damage damage = found.damage().get(0);
    assertThat(found.damage()).hasSize(1);
    assertThat(damage.problem()).contains("public.apples", problem);
    assertThat(damage.rowsBefore()).isEqualTo(6);
    assertThat(found.tables()).isEqualTo(2);
  }

  @Test
  void findsAWrongChecksum() throws IOException {
    Path archive = TinyArchives.copy("gzip.file", folder);
    byte[] bytes = Files.readAllBytes(archive);
    int endOfChunksAndObjects = 2 * 5;
    bytes[bytes.length - endOfChunksAndObjects - 1] ^= 1;
    Files.write(archive, bytes);
    assertThat(problems(verify(archive)))
        .singleElement()
        .asString()
        .contains("large object 3111222333", "incorrect data check");
  }

  @Test
  void findsAWrongOffsetInAFileAndInAPipe() throws IOException {
    Path archive = TinyArchives.copy("gzip.file", folder);
    byte[] bytes = Files.readAllBytes(archive);
    try (Container container = Contents.open(archive)) {
      int index = container.toc().indexOf(Contents.rowsOf(container, "bare").dumpId());
      bytes[(int) container.toc().layout().entryEnd(index) - Long.BYTES]++;
    }
    Files.write(archive, bytes);
    assertThat(problems(verify(archive))).anyMatch(problem -> problem.contains("public.bare"));
    assertThat(problems(Verifier.verifyAll(Contents.pipe(bytes), Observers.NONE)))
        .singleElement()
        .asString()
        .contains("public.bare is recorded as lying at byte");
  }

  @ParameterizedTest
  @ValueSource(strings = {"none.piped", "gzip.redirected", "lz4.file", "none.tar"})
  void saysThatMoreDumpsFollow(String name) throws IOException {
    Path archive = TinyArchives.copy(name, folder);
    long size = Files.size(archive);
    Files.write(archive, Files.readAllBytes(archive), APPEND);
    for (Container both :
        List.of(Contents.open(archive), Contents.pipe(Files.readAllBytes(archive)))) {
      try (both) {
        Verification found = Verifier.verifyAll(both, Observers.NONE);
        assertThat(found.intact()).isTrue();
        assertThat(found.warnings()).singleElement().asString().contains("from byte " + size + " ");
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"gzip.piped", "none.tar"})
  void findsStrayBytesAtTheEnd(String name) throws IOException {
    Path archive = TinyArchives.copy(name, folder);
    Files.writeString(archive, "Connection closed.\n", APPEND);
    assertThat(problems(verify(archive))).singleElement().asString().contains("belong to no");
  }

  @ParameterizedTest
  @ValueSource(strings = {"none.piped", "none.file", "none.redirected"})
  void findsStrayBytesBetweenTwoBlocks(String name) throws IOException {
    Path archive = TinyArchives.copy(name, folder);
    byte[] bytes = Files.readAllBytes(archive);
    // The last chunk loses a blank line, and the stream then ends a byte early.
    bytes[new String(bytes, RAW).indexOf("\\.\n\n\n") - Integer.BYTES]--;
    Files.write(archive, bytes);
    Verification found = verify(archive);
    assertThat(problems(found)).singleElement().asString().contains("to no entry", "public.apples");
    assertThat(found.rows()).isEqualTo(17);
  }

  @Test
  void findsATarThatClaimsCompression() throws IOException {
    Path archive = TinyArchives.copy("none.tar", folder);
    byte[] bytes = Files.readAllBytes(archive);
    int compressionField = 11;
    bytes[new String(bytes, RAW).indexOf("PGDMP") + compressionField] = 1;
    Files.write(archive, bytes);
    assertThat(problems(verify(archive))).singleElement().asString().contains("claims compression");
  }

  @Test
  void goesOnBehindADamagedTarHeader() throws IOException {
    Path archive = TinyArchives.copy("none.tar", folder);
    String tar = Files.readString(archive, RAW);
    byte[] bytes = tar.getBytes(RAW);
    bytes[tar.indexOf("1\tit's") - 512] ^= 1;
    Files.write(archive, bytes);
    for (Container container : List.of(Contents.open(archive), Contents.pipe(bytes))) {
      try (container) {
        Verification found = Verifier.verifyAll(container, Observers.NONE);
        assertThat(problems(found))
            .singleElement()
            .asString()
            .contains("public.apples", "corrupt tar header");
        assertThat(found.tables()).isEqualTo(2);
        assertThat(found.largeObjects()).isEqualTo(3);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"zstd.piped", "none.tar"})
  void leavesAPipeReadyToBeRestored(String name) throws IOException {
    Path archive = TinyArchives.get(name);
    Container pipe = Contents.pipe(Files.readAllBytes(archive));
    List<TocEntry> entries = Contents.withData(pipe);
    ReadSession session = pipe.begin(entries, ReadPurpose.EXACT);
    session.allowRereading();
    assertThat(DataCheck.damageIn(session, entries, new Stop(Observers.NONE))).isEmpty();
    assertThat(Contents.readAll(session)).isEqualTo(Contents.readAll(Contents.open(archive)));
  }

  @Test
  void findsRowsThatTheTableOfContentsDisowns() throws IOException {
    Path archive = TinyArchives.copy("gzip.dir", folder);
    byte[] toc = Files.readAllBytes(archive.resolve("toc.dat"));
    try (Container container = Contents.open(archive)) {
      int index = container.toc().indexOf(Contents.rowsOf(container, "apples").dumpId());
      int hasDataField = 6;
      toc[(int) container.toc().layout().entryEnd(index - 1) + hasDataField] = 0;
    }
    Files.write(archive.resolve("toc.dat"), toc);
    assertThat(problems(verify(archive))).singleElement().asString().contains("apples as absent");
  }

  @Test
  void findsAChangedNameForTheListOfLargeObjectsAndStillReadsThem() throws IOException {
    Path archive = TinyArchives.copy("none.dir", folder);
    Path toc = archive.resolve("toc.dat");
    Files.writeString(toc, Files.readString(toc, RAW).replace("blobs_", "clobs_"), RAW);
    Verification found = verify(archive);
    assertThat(problems(found)).singleElement().asString().contains("clobs_", "in place of blobs_");
    assertThat(found.largeObjects()).isEqualTo(3);
  }

  @Test
  void followsALargeTableToItsEndOrItsDamage() throws IOException {
    Path archive =
        Server.shared()
            .newDatabase()
            .execute("CREATE TABLE t AS SELECT n, repeat('x', 999) FROM generate_series(1, 9000) n")
            .dump(folder.resolve("large"));
    assertThat(verify(archive).rows()).isEqualTo(9000);
    byte[] bytes = Files.readAllBytes(archive);
    Files.write(archive, Arrays.copyOf(bytes, bytes.length - 500));
    assertThat(verify(archive).damage().get(0).rowsBefore()).isBetween(8800L, 8999L);
  }

  private static Verification verify(Path path) throws IOException {
    try (Archive archive = Archive.open(path)) {
      return archive.verify();
    }
  }

  private static List<String> problems(Verification found) {
    return found.damage().stream().map(Damage::problem).toList();
  }
}
