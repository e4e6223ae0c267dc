package dev.pgleap.format;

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
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Every bundled archive, and every good one of the corpus, is read whole and found sound. */
class RealArchivesTest {
  /** pg_restore closes an entry's data with blank lines, and starts a comment. */
  private static final String AFTER_DATA = "\\n*(?:SET .*\\n\\n)*--\\n-- ";

  @TestFactory
  Stream<DynamicTest> bundledArchives() {
    return check(Fixtures.archives("*"));
  }

  @TestFactory
  Stream<DynamicTest> archivesOfTheCorpus() {
    return check(Fixtures.corpus("v*"));
  }

  private static Stream<DynamicTest> check(List<Path> archives) {
    return DynamicTest.stream(
        archives.stream(),
        Path::toString,
        archive -> {
          assertRowsAreThoseThatPgRestorePrints(archive);
          assertIntact(archive);
          if (Files.isRegularFile(archive)) {
            assertThat(Contents.readAll(Contents.pipe(Files.readAllBytes(archive))))
                .isEqualTo(Contents.readAll(Contents.open(archive)));
          }
        });
  }

  private static void assertRowsAreThoseThatPgRestorePrints(Path archive) throws IOException {
    String script = Postgres.pgRestore("-a", "-f", "-", archive).succeeded().raw();
    Matcher heading =
        Pattern.compile("\n-- Data for Name: .*; Type: TABLE DATA;.*\n--\n\n").matcher(script);
    Matcher ending = Pattern.compile(AFTER_DATA).matcher(script);
    try (Container container = Contents.open(archive)) {
      for (TocEntry entry : Contents.withData(container)) {
        String text = entry.copyStatement() + Contents.read(container, entry);
        if (entry.kind() == EntryKind.TABLE_DATA) {
          assertThat(heading.find()).as(entry.tag()).isTrue();
          int start = script.indexOf(entry.copyStatement(), heading.end());
          assertThat(script.startsWith(text, start)).as(entry.tag()).isTrue();
          assertThat(ending.region(start + text.length(), script.length()).lookingAt())
              .as("no more rows of " + entry.tag())
              .isTrue();
        }
      }
    }
    assertThat(heading.find()).as("a further table").isFalse();
  }

  private static void assertIntact(Path path) throws IOException {
    try (Archive archive = Archive.open(path)) {
      Verification found = archive.verify();
      assertThat(found.damage()).isEmpty();
      assertThat(found.warnings()).isEmpty();
    }
  }
}
