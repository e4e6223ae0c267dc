package dev.pgleap.format;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.api.PgleapException;
import dev.pgleap.check.Verifier;
import dev.pgleap.progress.Observers;
import dev.pgleap.testing.Command;
import dev.pgleap.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Sound archives that other programs have packed or unpacked since pg_dump wrote them. */
class RepackedArchiveTest {
  private static final String GUNZIP_IN_PLACE =
      "for f in $2; do gzip -dc $1/$f > $1/plain && mv $1/plain $1/$f; done";

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "zstd, zstd, \"$1\" --long=31",
    // A skippable frame comes first, as from pzstd.
    "zstd, zstd, printf 'P*M\\x18\\1\\0\\0\\0!'; \"$1\"",
    "lz4-c, lz4, \"$1\" -l"
  })
  void opensWhatTheseCompressorsWrite(String from, String program, String command)
      throws IOException {
    Path wrapped = folder.resolve("wrapped");
    Command.bash(
            "cat \"$2\" | (" + command + ") > \"$3\"",
            Tools.find(from, program),
            TinyArchives.get("none.piped"),
            wrapped)
        .run()
        .succeeded();
    assertSame(wrapped, "none.piped");
  }

  @Test
  void namesTheCureForWhatNeedsTooMuchMemory() throws IOException {
    Path wrapped = folder.resolve("wrapped");
    Command.bash(
            "\"$1\" --lzma2=dict=128MiB,mf=hc3 < \"$2\" > \"$3\"",
            Tools.find("xz"),
            TinyArchives.get("none.piped"),
            wrapped)
        .run()
        .succeeded();
    assertThatThrownBy(() -> Contents.open(wrapped))
        .isInstanceOfSatisfying(
            PgleapException.class, e -> assertThat(e.hint().orElseThrow()).contains("xz -dc"))
        .isNotInstanceOf(CorruptArchiveException.class);

    Path archive = TinyArchives.copy("none.dir", folder);
    Command.bash(
            "for f in \"$2\"/[0-9]*.dat; do cat $f | \"$1\" --long=31 > $f.zst && rm $f; done",
            Tools.find("zstd"),
            archive)
        .run()
        .succeeded();
    assertThatThrownBy(() -> Contents.readAll(Contents.open(archive)))
        .hasMessageContainingAll("128 MB", "zstd -d --long=31");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "tar --format=posix",
        "tar --format=posix --pax-option=comment=global",
        "tar --format=gnu --label=nightly",
        "tar --format=oldgnu",
        "tar --format=ustar",
        "tar --format=v7",
        "tar --format=v7 --transform=s,^,./,",
        "\"$bsdtar\"",
        "\"$bsdtar\" --format=pax",
        "\"$bsdtar\" --format=gnutar",
        "\"$bsdtar\" --format=v7",
        "sed -i 's/.*/._&\\n&/' ../order; for f in *; do echo attributes > ._$f; done; tar --posix"
      })
  void readsEveryFormatOfTar(String tar) throws IOException {
    assertSame(repack(tar), "none.tar");
  }

  @Test
  void takesAMembersSizeFromItsPaxHeader() throws IOException {
    Path repacked = repack("tar --format=posix");
    String script =
        """
        import sys, tarfile
        source = tarfile.open(sys.argv[1])
        with open(sys.argv[2], 'wb') as out:
            for member in source:
                data = source.extractfile(member).read()
                member.pax_headers = {'comment': 'x\\n10 size=1', 'size': str(member.size)}
                member.size = 0
                out.write(member.tobuf(tarfile.PAX_FORMAT) + data + bytes(-len(data) % 512))
            out.write(bytes(1024))
        """;
    Command.of("python3", "-c", script, repacked, folder.resolve("sized")).run().succeeded();
    assertSame(folder.resolve("sized"), "none.tar");
  }

  @Test
  void doesNotTakeALinkForAnEmptyLargeObject() {
    Path repacked = repack("ln -f blob_7001.dat blob_7002.dat; tar");
    assertThatThrownBy(() -> Contents.readAll(Contents.open(repacked)))
        .hasMessageContaining("\"blob_7002.dat\" as a link");
  }

  @ParameterizedTest
  @ValueSource(strings = {"[0-9]*.gz", "*.gz"})
  void readsPlainDataUnderAGzipName(String files) throws IOException {
    Path archive = TinyArchives.copy("gzip.dir", folder);
    Command.bash("cd \"$1\"; " + GUNZIP_IN_PLACE, archive, files).run().succeeded();
    assertThat(Contents.readAll(Contents.open(archive))).isEqualTo(original("gzip.dir"));
    try (Container container = Contents.open(archive)) {
      assertThat(Verifier.verifyAll(container, Observers.NONE).checksummed()).isFalse();
    }
  }

  @Test
  void doesNotTakeDamagedGzipForPlainData() throws IOException {
    Path archive = TinyArchives.copy("gzip.dir", folder);
    for (Path file : TinyArchives.files(archive)) {
      if (!file.toString().endsWith(".gz")) {
        continue;
      }
      byte[] sound = Files.readAllBytes(file);
      byte[] changed = sound.clone();
      changed[0] = 'x';
      for (byte[] damaged :
          Arrays.asList(
              changed, new byte[0], new byte[sound.length], "Gone\n".getBytes(US_ASCII))) {
        Files.write(file, damaged);
        assertThatThrownBy(() -> Contents.readAll(Contents.open(archive)))
            .isInstanceOf(CorruptArchiveException.class);
      }
      Files.write(file, sound);
    }
  }

  private Path repack(String tar) {
    String script =
        "bsdtar=$3; cd \"$1\"; tar -tf \"$2\" > order; mkdir files; cd files; tar -xf \"$2\"; "
            + tar
            + " -cf ../repacked -T ../order";
    Command.bash(script, folder, TinyArchives.get("none.tar"), Tools.find("libarchive", "bsdtar"))
        .run()
        .succeeded();
    return folder.resolve("repacked");
  }

  private static void assertSame(Path file, String original) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    assertThat(Contents.readAll(Contents.open(file))).isEqualTo(original(original));
    assertThat(Contents.readAll(Contents.pipe(bytes))).isEqualTo(original(original));
    assertThat(Verifier.verifyAll(Contents.open(file), Observers.NONE).damage()).isEmpty();
    assertThat(Verifier.verifyAll(Contents.pipe(bytes), Observers.NONE).damage()).isEmpty();
  }

  private static Map<Integer, String> original(String name) throws IOException {
    return Contents.readAll(Contents.open(TinyArchives.get(name)));
  }
}
