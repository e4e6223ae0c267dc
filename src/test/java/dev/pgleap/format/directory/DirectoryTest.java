package dev.pgleap.format.directory;

import static dev.pgleap.sql.Encoding.RAW;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.check.Verifier;
import dev.pgleap.format.Container;
import dev.pgleap.format.Contents;
import dev.pgleap.format.TinyArchives;
import dev.pgleap.format.Wrappers;
import dev.pgleap.progress.Observers;
import dev.pgleap.testing.Command;
import dev.pgleap.testing.Fixtures;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DirectoryTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"none.dir", "gzip.dir", "lz4.dir", "zstd.dir", "none.tar", "lz4.piped"})
  void largeObjectsKeepTheirOidsAndBytes(String name) throws IOException {
    assertThat(read(TinyArchives.get(name)))
        .containsValue("7001=first object;7002=;3111222333=last object;");
  }

  @Test
  void opensByThePathOfItsTableOfContents() throws IOException {
    Path archive = TinyArchives.get("gzip.dir");
    assertThat(read(archive.resolve("toc.dat"))).isEqualTo(read(archive));
  }

  @Test
  void takesEachFilesCodecFromItsSuffix() throws IOException {
    Path archive = TinyArchives.copy("none.dir", folder);
    List<String> formats = List.of("gz", "zstd", "lz4-framed");
    List<String> suffixes = List.of(".gz", ".zst", ".lz4");
    int turn = 0;
    for (Path file : TinyArchives.files(archive)) {
      byte[] wrapped = Wrappers.wrap(formats.get(turn % 3), Files.readAllBytes(file));
      Files.write(Path.of(file + suffixes.get(turn++ % 3)), wrapped);
      Files.delete(file);
    }
    assertThat(read(archive)).isEqualTo(read(TinyArchives.get("none.dir")));
  }

  @Test
  void readsAnUnpackedTarWithItsLargeObjects() throws IOException {
    for (Path tar : List.of(TinyArchives.get("none.tar"), Fixtures.archive("rich-9.5.tar"))) {
      Path unpacked = Files.createDirectory(folder.resolve(tar.getFileName()));
      Command.of("tar", "-xf", tar, "-C", unpacked).run().succeeded();
      assertThat(read(unpacked)).isEqualTo(read(tar));
    }
  }

  @Test
  void namesEachMissingFile() throws IOException {
    Path archive = TinyArchives.copy("gzip.dir", folder);
    try (Container container = Contents.open(archive)) {
      String member = Contents.rowsOf(container, "cherries").dumpId() + ".dat";
      Files.delete(archive.resolve(member + ".gz"));
      Files.delete(archive.resolve("blob_7002.dat.gz"));
      assertThat(Verifier.verifyAll(container, Observers.NONE).damage())
          .satisfiesExactly(
              table -> assertThat(table.toString()).contains(member, "public.cherries", "missing"),
              object -> assertThat(object.toString()).contains("blob_7002.dat", "missing"));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"../%s", "/%s", "sub/../../%s", "..\\%s"})
  void aListOfLargeObjectsCannotLeadOutOfTheFolder(String pattern) throws IOException {
    Path archive = TinyArchives.copy("none.dir", folder);
    Files.writeString(folder.resolve("outside"), "not part of the archive");
    for (Path file : TinyArchives.files(archive)) {
      if (file.toString().endsWith(".toc")) {
        Files.writeString(file, "7001 " + pattern.formatted("outside") + "\n");
      }
    }
    assertRefusesName(archive);
  }

  @Test
  void theTableOfContentsCannotLeadOutOfTheFolder() throws IOException {
    Path archive = TinyArchives.copy("none.dir", folder);
    String member;
    try (Container container = Contents.open(archive)) {
      member = Contents.rowsOf(container, "apples").dumpId() + ".dat";
    }
    String outside = "../" + member.substring(3);
    Files.copy(archive.resolve(member), archive.resolve(outside));
    Path toc = archive.resolve("toc.dat");
    Files.writeString(toc, Files.readString(toc, RAW).replace(member, outside), RAW);
    assertRefusesName(archive);
  }

  @Test
  void saysWhenGitHasConvertedTheDataFiles() throws IOException {
    Path archive = TinyArchives.copy("none.dir", folder);
    Path rows = TinyArchives.files(archive).get(0);
    Files.writeString(rows, Files.readString(rows, RAW).replace("\n", "\r\n"), RAW);
    assertThatThrownBy(() -> read(archive)).hasMessageContaining("changed to CRLF");
  }

  private static void assertRefusesName(Path archive) {
    assertThatThrownBy(() -> read(archive))
        .isInstanceOf(CorruptArchiveException.class)
        .hasMessageContaining("is not a plain file name");
  }

  private static Map<Integer, String> read(Path archive) throws IOException {
    return Contents.readAll(Contents.open(archive));
  }
}
