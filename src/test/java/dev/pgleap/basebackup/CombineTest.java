package dev.pgleap.basebackup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pgleap.BackupChain;
import dev.pgleap.api.Cancellation;
import dev.pgleap.api.CombineOptions;
import dev.pgleap.api.CombineOptions.SyncMethod;
import dev.pgleap.api.Progress;
import dev.pgleap.api.ReadOptions;
import dev.pgleap.cli.Console;
import dev.pgleap.cli.Main;
import dev.pgleap.testing.Command;
import dev.pgleap.testing.Fixtures;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Result;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Sound backups give pg_combinebackup's result, whatever their form. */
class CombineTest {
  private final Cluster cluster = Cluster.shared();

  @TempDir Path output;

  @ParameterizedTest
  @ValueSource(strings = {"plain", "zstd lz4 gzip", "tar plain plain", "plain tar plain"})
  void givesTheFilesOfPgCombinebackup(String forms) throws IOException {
    assertThat(cluster.combine(output, cluster.chain(forms.split(" "))).succeeded().err())
        .isEmpty();

    cluster.assertSame(cluster.reference(), output);
    assertThat(output.resolve("data/tablespace_map")).doesNotExist();
    assertThat(
            Command.bash("find \"$1\"/* ! -type l -printf '%y%m\\n' | sort -u", output).run().out())
        .isEqualTo("d700\nf600\n");
    Map<String, Manifest.Listed> expected = new HashMap<>(listed(cluster.reference()));
    expected.remove("tablespace_map");
    assertThat(listed(output)).isEqualTo(expected);
  }

  @Test
  void aServerStartsOnTheResultAndLeavesTheOldTablespaceAlone() {
    cluster.assertRecovers(cluster.chain("tar"));
  }

  @Tag("slow")
  @ParameterizedTest
  @ValueSource(
      strings = {
        "--copy-file-range",
        "--copy-file-range --no-verify",
        "--link",
        "--no-verify -j1",
        "--manifest-checksums=sha384",
        "--manifest-checksums=NONE",
        "--prefetch=on --io-combine-limit=8k",
        "--direct-io=on",
        "--skip=read",
        "--io-combine-limit=1000"
      })
  void noOptionChangesTheFiles(String options) {
    for (String forms : List.of("plain", "plain plain zstd")) {
      Path folder = output.resolve(forms);
      cluster
          .combine(folder, cluster.chain(forms.split(" ")), (Object[]) options.split(" "))
          .succeeded();
      cluster.assertSame(cluster.reference(), folder);
    }
  }

  @Test
  void aLoneBackupIsUnpackedIntoAnEmptyFolderAndCanStartAChain() throws IOException {
    Path first = output.resolve("first");
    Files.createDirectories(first.resolve("data"));
    List<Path> full = List.of(cluster.backup("zstd", "full"));
    cluster.combine(first, full, "--manifest-checksums=SHA256").succeeded();
    List<Path> chain = new ArrayList<>(cluster.chain("plain"));
    chain.set(0, first.resolve("data"));

    cluster.combine(output, chain, "--copy-file-range").succeeded();

    cluster.assertSame(cluster.reference(), output);
  }

  @Test
  void readsOnlyTheBlocksThatAreNeededAndEachTarOnce() throws IOException {
    long wide = Files.size(cluster.backup("plain", "full").resolve(cluster.wide));
    long everything = bytesRead(cluster.chain("plain"), "--skip=read");
    assertThat(bytesRead(cluster.chain("plain"))).isLessThan(everything - wide / 6);

    long stored = 0;
    for (Path backup : cluster.chain("tar")) {
      stored += PathUtils.sizeOfDirectory(backup);
    }
    assertThat(bytesRead(cluster.chain("tar"))).isLessThan(stored + (1 << 20));
    assertThat(output).isEmptyDirectory();
  }

  @Test
  void refusesPlacesThatWouldDoHarm() throws IOException {
    List<Path> chain = cluster.chain("tar");
    Path data = output.resolve("data");
    String old = cluster.tablespace.toString().replace("=", "\\=");
    Path used = Files.createDirectories(output.resolve("used/file")).getParent();

    assertThat(refusal("-o", data, chain))
        .contains("no tablespace mapping", "-T " + old + "=NEWDIR");
    assertThat(refusal("-o", data, "-T", old + '=' + used, chain))
        .contains("not an empty directory");
    assertThat(refusal("-o", used, "-T", old + '=' + data, chain))
        .contains("not an empty directory");
    assertThat(refusal("-o", data, "-T", old + '=' + data, chain)).contains("is or lies in");
    assertThat(refusal("-o", chain.get(0).resolve("x"), "-T", old + '=' + data, chain))
        .contains("is or lies in");
    assertThat(refusal("-o", data, "-T", old + "=relative", chain))
        .contains("not an absolute path");
    assertThat(refusal("-o", data, "-T", "/a=/b=/c", chain)).contains("OLDDIR=NEWDIR");
    assertThat(refusal("-o", data, Fixtures.archive("small-gzip-piped.dump")))
        .contains("is no physical backup");
    assertThat(output.toFile().list()).containsExactly("used");
  }

  @Test
  void theLibraryReportsProgressAndLeavesNothingWhenCancelled() throws IOException {
    Cancellation cancellation = new Cancellation();
    List<Progress> progress = new CopyOnWriteArrayList<>();
    ReadOptions reading =
        ReadOptions.builder()
            .cancellation(cancellation)
            .progress(progress::add)
            .messages(message -> cancellation.cancel())
            .build();
    BackupChain chain =
        BackupChain.of(cluster.chain("zstd").stream().map(Path::toString).toList(), reading);
    CombineOptions options =
        CombineOptions.builder()
            .mapTablespace(cluster.tablespace, output.resolve("deep/space"))
            .syncMethod(SyncMethod.SYNCFS)
            .build();

    assertThatThrownBy(() -> chain.combine(output.resolve("deep/er/data"), options))
        .hasMessage("terminated by user");

    assertThat(output).isEmptyDirectory();
    Progress last = progress.get(progress.size() - 1);
    assertThat(last.bytesDone()).isPositive().isLessThan(last.bytesTotal().orElseThrow());
  }

  @Test
  void standsInForPgCombinebackup() {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    Console console = new Console(InputStream.nullInputStream(), out, out, Map.of());

    assertThat(Main.run("pg_combinebackup", List.of("--v"), console)).isZero();
    assertThat(Main.run("pg_combinebackup", List.of("--s=syncfs", "--o=x"), console)).isOne();

    assertThat(out.toString(UTF_8))
        .startsWith("pg_combinebackup (PostgreSQL) 18")
        .contains("pg_combinebackup: error: no input directories specified");
  }

  @Test
  void inspectShowsEachBackupAndJudgesTheOrder() {
    List<Path> chain = cluster.chain("zstd", "tar", "plain");
    assertThat(Pgleap.run("inspect", "--json", chain).succeeded().out())
        .contains("\"compression\" : \"zstd\"", "\"label\" : \"incr1\"", "\"format\" : \"plain\"")
        .contains("\"server_version\" : \"18\"", "\"complete_chain\" : true", "a=b\\\\c");
    assertThat(Pgleap.run("inspect", chain.get(1).resolve("base.tar")).succeeded().out())
        .contains("incremental, from 0/", "files CRC32C, pages on");

    Result gap = Pgleap.run("inspect", chain.get(0), chain.get(2)).exited(1);
    assertThat(gap.out()).contains("incr2");
    assertThat(gap.err()).contains("builds on a backup that starts at");
  }

  @Test
  void verifyAcceptsAChainAndSaysWhatItChecked() {
    Result result =
        Pgleap.run("verify", "--json", cluster.chain("zstd", "plain", "tar")).succeeded();
    assertThat(result.err()).isEmpty();
    assertThat(result.out())
        .contains("\"intact\" : true")
        .containsPattern("\"pages\" : \\d{4}")
        .containsPattern("\"wal_records\" : [1-9]");
    assertThat(Pgleap.run("verify", cluster.backup("plain", "incr1")).succeeded().err())
        .contains("its chain was not checked");
  }

  @Tag("slow")
  @Test
  void benchCombinesAChainBesidePgCombinebackupAndCleansUp() {
    Map<String, String> path = Map.of("PATH", cluster.server.postgres().bin().toString());
    List<Object> places =
        List.of(
            "--scratch", output, "--csv", output.resolve("csv"), "--chart", output.resolve("svg"));

    Pgleap.runWith(path, new byte[0], "bench", "--runs=1", "-j1,4", places, cluster.chain("plain"))
        .succeeded();

    assertThat(output.toFile().list()).containsExactlyInAnyOrder("csv", "svg");
    assertThat(output.resolve("csv"))
        .content()
        .hasLineCount(4)
        .contains("\npg_combinebackup,cold,");
  }

  private long bytesRead(List<Path> chain, Object... options) {
    String stats =
        cluster.combine(output, chain, "-n", "--io-stats", List.of(options)).succeeded().err();
    return Long.parseLong(stats.replaceFirst("(?s).*bytes_requested=(\\d+).*", "$1"));
  }

  private static String refusal(Object... arguments) {
    return Pgleap.run("combine", List.of(arguments)).exited(1).err();
  }

  private static Map<String, Manifest.Listed> listed(Path output) throws IOException {
    return Tampering.manifestOf(output.resolve("data")).files();
  }
}
