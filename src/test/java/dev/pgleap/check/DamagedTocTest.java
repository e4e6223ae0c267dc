package dev.pgleap.check;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.format.Container;
import dev.pgleap.format.Contents;
import dev.pgleap.format.TinyArchives;
import dev.pgleap.testing.Database;
import dev.pgleap.testing.ObjectServer;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Result;
import dev.pgleap.testing.Server;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A table of contents that still parses after damage is refused before anything is changed. */
class DamagedTocTest {
  private static final String LOST_ENTRIES = "the table of contents may have lost entries";
  private static final Database LIVE =
      Server.shared().newDatabase().load("tiny").execute("INSERT INTO apples VALUES (0, 'newer')");

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"gzip.file", "lz4.piped", "gzip.redirected", "gzip.dir", "none.tar"})
  void everyLowerCountIsNoticed(String name) throws IOException {
    Copy copy = new Copy(name);
    for (int count = 0; count < copy.toc.entries().size(); count++) {
      copy.setCount(count);
      assertThat(Pgleap.run("verify", copy.archive).exited(1).err()).contains(LOST_ENTRIES);
      assertRefused(clean(copy.archive), LOST_ENTRIES);
      if (copy.file.equals(copy.archive)) {
        assertRefused(cleanFromPipe(copy.bytes), LOST_ENTRIES);
        assertRefused(cleanFromPipe(gzip(copy.bytes)), LOST_ENTRIES);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"gzip.file", "lz4.piped", "none.tar"})
  void aLowerCountBehindAUrl(String name) throws IOException {
    try (ObjectServer store = new ObjectServer(withoutDataEntries(name))) {
      assertRefused(clean(store.url()), LOST_ENTRIES);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "-j2",
        "-1",
        "-C",
        "--resume",
        "--salvage",
        "--no-verify",
        "--dry-run",
        "-t apples",
        "--with-dependents -t apples"
      })
  void noOptionLetsCleanPast(String options) throws IOException {
    assertRefused(
        clean(List.of(options.split(" ")), withoutDataEntries("gzip.file")), LOST_ENTRIES);
  }

  @ParameterizedTest
  @ValueSource(strings = {"-j1", "--resume"})
  void anEmptyDatabaseStaysEmpty(String option) throws IOException {
    Database target = Server.shared().newDatabase();
    String before = target.snapshot();
    Pgleap.run(option, "-d", target.conninfo(), withoutDataEntries("gzip.file")).exited(1);
    assertThat(target.snapshot()).isEqualTo(before);
  }

  @ParameterizedTest
  @ValueSource(strings = {"-f", "extract -t apples -o", "repack -o"})
  void noFileIsWritten(String command) throws IOException {
    Path output = folder.resolve("output");
    Result result =
        Pgleap.run(List.of(command.split(" ")), output, withoutDataEntries("lz4.piped"));
    assertThat(result.exited(1).err()).contains(LOST_ENTRIES);
    assertThat(output).doesNotExist();
  }

  @Test
  void salvageGetsWhatIsListedAndReportsTheLoss() throws IOException {
    Copy copy = new Copy("gzip.dir");
    copy.setCount(copy.index("cherries"));
    Database target = Server.shared().newDatabase();
    assertThat(Pgleap.run("--salvage", "-d", target.conninfo(), copy.archive).exited(1).err())
        .contains("lost from the table of contents");
    assertThat(target.value("SELECT count(*) FROM apples")).isEqualTo("12");
    Result extract = Pgleap.run("extract", "--salvage", "-tapples", copy.archive).exited(1);
    assertThat(extract.out()).contains("12,");
    assertThat(extract.err()).contains(LOST_ENTRIES);
  }

  /**
   * Flips a bit at a distance from some text in the entry of the apples' rows, or from its start.
   */
  @ParameterizedTest
  @CsvSource({
    "gzip.file, '', 6, as absent",
    "gzip.dir, '', 6, as absent",
    "none.tar, '', 6, as absent",
    "gzip.file, apples, 0, on which table",
    "gzip.dir, TABLE DATA, 9, the type",
    "gzip.file, TABLE DATA, 11, outside the data section"
  })
  void aChangedDataEntry(String name, String text, int distance, String problem)
      throws IOException {
    Copy copy = new Copy(name);
    int start = copy.base + (int) copy.toc.layout().entryEnd(copy.index("apples") - 1);
    copy.flip(new String(copy.bytes, ISO_8859_1).indexOf(text, start) + distance);
    assertThat(Pgleap.run("verify", copy.archive).exited(1).err()).contains(problem);
    assertRefused(clean("-tapples", copy.archive), problem);
  }

  @Test
  void aTypeThatWouldStopTheRestoreAfterItsDrops() throws IOException {
    Copy copy = new Copy("gzip.file");
    copy.flip(new String(copy.bytes, ISO_8859_1).indexOf("DATABASE"));
    assertThat(Pgleap.run("verify", copy.archive).exited(1).err()).contains("cannot be restored");
    assertRefused(clean(copy.archive), "cannot be restored");
  }

  @Test
  void anOffsetThatSaysNoData() throws IOException {
    Copy copy = new Copy("gzip.file");
    copy.flip((int) copy.toc.layout().entryEnd(copy.index("apples")) - 9);
    assertRefused(clean("--no-verify", copy.archive), "gives no place");
  }

  @Test
  void anotherTablesFile() throws IOException {
    Copy copy = new Copy("gzip.dir");
    int apples = (int) copy.toc.layout().entryEnd(copy.index("apples"));
    int bare = (int) copy.toc.layout().entryEnd(copy.index("bare"));
    System.arraycopy(copy.bytes, bare - 8, copy.bytes, apples - 8, 8);
    Files.write(copy.file, copy.bytes);
    assertRefused(clean(copy.archive), "names another entry's file");
  }

  @Test
  void aLostFile() throws IOException {
    Path archive = TinyArchives.copy("gzip.dir", folder);
    Files.delete(TinyArchives.files(archive).get(0));
    assertRefused(clean("-j2", archive), "it is missing");
  }

  @ParameterizedTest
  @ValueSource(strings = {"-j1", "-1"})
  void aChangeThatOnlyTheWrappingsChecksumShows(String option) throws IOException {
    String archive = Files.readString(TinyArchives.get("gzip.piped"), ISO_8859_1);
    byte[] sound = gzip(archive.getBytes(ISO_8859_1));
    // The padding keeps the checksum beyond what reading the last table happens to touch.
    String changed = archive.replace("note text", "note name") + "\0".repeat(4 << 20);
    byte[] wrapped = gzip(changed.getBytes(ISO_8859_1));
    System.arraycopy(sound, sound.length - 8, wrapped, wrapped.length - 8, 4);
    assertRefused(cleanFromPipe(wrapped, option), "in the compression around the archive");
  }

  @Test
  void soundArchivesWithoutDataPass() throws IOException {
    for (Path archive :
        List.of(
            LIVE.dump(folder.resolve("file"), "-s"),
            LIVE.dumpRedirected(folder.resolve("second-toc"), "-s"))) {
      Pgleap.run("-f-", archive).succeeded();
      Pgleap.runWith(Map.of(), Files.readAllBytes(archive), "-f-").succeeded();
    }
  }

  private Path withoutDataEntries(String name) throws IOException {
    Copy copy = new Copy(name);
    copy.setCount(copy.index("apples"));
    return copy.archive;
  }

  private static Result clean(Object... arguments) {
    return cleanFromPipe(new byte[0], arguments);
  }

  private static Result cleanFromPipe(byte[] archive, Object... arguments) {
    return Pgleap.runWith(Map.of(), archive, "--clean", "-d", LIVE.conninfo(), arguments);
  }

  private static void assertRefused(Result result, String problem) {
    assertThat(result.exited(1).err()).contains(problem);
    assertThat(LIVE.value("SELECT count(*) FROM apples")).isEqualTo("13");
  }

  private static byte[] gzip(byte[] bytes) throws IOException {
    ByteArrayOutputStream wrapped = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(wrapped)) {
      out.write(bytes);
    }
    return wrapped.toByteArray();
  }

  /** A tiny archive to damage. Its table of contents starts {@code base} bytes into a file. */
  private final class Copy {
    final Path archive;
    final Path file;
    final byte[] bytes;
    final int base;
    final Toc toc;
    final List<TocEntry> withData;

    Copy(String name) throws IOException {
      archive = TinyArchives.copy(name, folder);
      file = Files.isDirectory(archive) ? archive.resolve("toc.dat") : archive;
      bytes = Files.readAllBytes(file);
      base = name.endsWith("tar") ? 512 : 0;
      try (Container container = Contents.open(archive)) {
        toc = container.toc();
        withData = Contents.withData(container);
      }
    }

    /** The place of a table's data entry. */
    int index(String table) {
      return toc.indexOf(
          withData.stream().filter(e -> e.tag().equals(table)).findFirst().orElseThrow().dumpId());
    }

    void setCount(int count) throws IOException {
      bytes[base + (int) toc.layout().start() + 1] = (byte) count;
      Files.write(file, bytes);
    }

    void flip(int at) throws IOException {
      bytes[at] ^= 1;
      Files.write(file, bytes);
    }
  }
}
