package dev.pgleap.archive;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.Archive;
import dev.pgleap.api.Verification;
import dev.pgleap.testing.Fixtures;
import dev.pgleap.testing.Postgres;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every bundled archive, and every good one of the corpus, is read whole and found sound. */
class RealArchivesTest {
  static Stream<Path> archives() {
    return Stream.concat(Fixtures.archives("*").stream(), Fixtures.corpus("v*").stream());
  }

  static Stream<Path> files() {
    return archives().filter(Files::isRegularFile);
  }

  @ParameterizedTest
  @MethodSource("archives")
  void rowsAreThoseThatPgRestorePrints(Path archive) throws IOException {
    String script = Postgres.pgRestore("-a", "-f", "-", archive).succeeded().raw();
    try (Container container = Contents.open(archive)) {
      for (TocEntry entry : Contents.withData(container)) {
        String text = Contents.read(container, entry);
        if (entry.kind() == EntryKind.TABLE_DATA) {
          assertThat(script.contains("\n" + entry.copyStatement() + text)).as(entry.tag()).isTrue();
        }
      }
    }
  }

  @ParameterizedTest
  @MethodSource("files")
  void aPipeGivesWhatTheFileGives(Path archive) throws IOException {
    Map<Integer, String> piped = Contents.readAll(Contents.pipe(Files.readAllBytes(archive)));
    assertThat(piped).isEqualTo(Contents.readAll(Contents.open(archive)));
  }

  @ParameterizedTest
  @MethodSource("archives")
  void verifiesAsIntact(Path path) throws IOException {
    try (Archive archive = Archive.open(path)) {
      Verification found = archive.verify();
      assertThat(found.damage()).isEmpty();
      assertThat(found.warnings()).isEmpty();
    }
  }
}
