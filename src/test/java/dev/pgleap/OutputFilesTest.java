package dev.pgleap;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pgleap.api.RestoreOptions;
import dev.pgleap.format.TinyArchives;
import dev.pgleap.testing.Pgleap;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No output lands on the archive, however that was opened. */
class OutputFilesTest {
  @TempDir Path folder;

  @Test
  void theLibraryWritesNoScriptOrListingOverTheArchive() throws IOException {
    Path file = TinyArchives.copy("gzip.piped", folder);
    try (Archive archive = Archive.open(file)) {
      assertThatThrownBy(() -> archive.writeScript(file, RestoreOptions.defaults()))
          .hasMessageContaining("is the archive itself");
      assertThatThrownBy(() -> archive.writeListing(file, RestoreOptions.defaults()))
          .hasMessageContaining("is the archive itself");
    }
    assertThat(file).hasSameBinaryContentAs(TinyArchives.get("gzip.piped"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"-f", "extract -t apples -o", "index -o"})
  void anArchiveOnStandardInputIsKept(String command) throws IOException {
    Path file = TinyArchives.copy("gzip.piped", folder);
    List<String> words = List.of(command.split(" "));

    assertThat(Pgleap.command(words, file).stdinFrom(file).run().exited(1).err())
        .contains("is the archive itself");
    assertThat(file).hasSameBinaryContentAs(TinyArchives.get("gzip.piped"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"-f", "-l -f", "extract -t apples -o", "bench --csv", "bench --chart"})
  void noNewFileOrLinkChangesADirectoryArchive(String command) throws IOException {
    Path archive = TinyArchives.copy("gzip.dir", folder);
    List<Path> members = TinyArchives.files(archive);
    Path compressed = members.get(0);
    Path shadow = archive.resolve(compressed.getFileName().toString().replace(".gz", ""));
    for (Path output :
        List.of(
            shadow,
            Files.createSymbolicLink(folder.resolve("dangling"), folder.relativize(shadow)),
            Files.createLink(folder.resolve("hard"), compressed))) {
      assertThat(Pgleap.run(List.of(command.split(" ")), output, archive).exited(1).err())
          .contains("is part of the archive");
    }
    assertThat(TinyArchives.files(archive)).isEqualTo(members);
    Pgleap.run("verify", archive).succeeded();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "toc.dat"})
  void aDirectoryArchiveKeepsItsFilesAndMayGetOthers(String openedBy) throws IOException {
    Path archive = TinyArchives.copy("gzip.dir", folder);
    for (Path member : TinyArchives.files(archive)) {
      Pgleap.run("-f", member, archive.resolve(openedBy)).exited(1);
      assertThat(member)
          .hasSameBinaryContentAs(TinyArchives.get("gzip.dir").resolve(member.getFileName()));
    }
    Path script = archive.resolve("script.sql");
    Pgleap.run("-l", "-f", script, archive.resolve(openedBy)).succeeded();
    Pgleap.run("-f", script, archive.resolve(openedBy)).succeeded();
    assertThat(script).content().contains("COPY public.apples");
  }
}
