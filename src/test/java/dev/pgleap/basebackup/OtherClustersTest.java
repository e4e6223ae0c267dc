package dev.pgleap.basebackup;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.testing.Command;
import dev.pgleap.testing.Database;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Running;
import dev.pgleap.testing.Scratch;
import dev.pgleap.testing.Server;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Backups of other versions, sizes and circumstances than those of the shared chain. */
@Tag("slow")
class OtherClustersTest {
  /** JUnit's own folders warn of each link that leads out of them. */
  private final Path output = Scratch.folder();

  @AfterEach
  void removeFiles() {
    Command.of("rm", "-rf", output).run().succeeded();
  }

  /** Its pages have no checksums either, so only whole files can be checked. */
  @Test
  void version17() throws IOException {
    try (Cluster cluster = new Cluster(Cluster.summarizing().version("17")).takeChain()) {
      for (String form : List.of("plain", "tar", "gzip", "lz4", "zstd")) {
        cluster.combine(output.resolve(form), cluster.chain(form)).succeeded();
        cluster.assertSame(cluster.reference(), output.resolve(form));
        Pgleap.run("verify", cluster.chain(form)).succeeded();
      }
      cluster.server.stop();
      cluster.assertRecovers(cluster.chain("zstd"));

      List<Path> mixed =
          List.of(Cluster.shared().backup("tar", "full"), cluster.backup("tar", "incr1"));
      assertThat(cluster.combine(output, mixed).exited(1).err())
          .contains("another database system");
      new Tampering(cluster.backup("plain", "full")).flip(cluster.wide, 3 * Pages.BYTES + 5000);
      assertThat(cluster.combine(output, cluster.chain("plain")).exited(1).err())
          .contains(cluster.wide + "\": the file's CRC32C");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"13", "16"})
  void aFullBackupOfAnOlderServerIsCheckedAndUnpacked(String version) {
    try (Cluster cluster = new Cluster(Server.builder().version(version))) {
      cluster.backUp("full", null);
      Path backup = cluster.backup("gzip", "full");
      assertThat(Pgleap.run("inspect", backup).succeeded().out())
          .containsPattern("Server: +" + version);
      Pgleap.run("verify", backup).succeeded();
      Pgleap.run("combine", "-o", output, backup).succeeded();
      cluster.stock("pg_verifybackup", output).succeeded();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"17", "18"})
  void aRelationOfSeveralSegments(String version) {
    try (Cluster cluster = new Cluster(Cluster.summarizing().version(version))) {
      cluster.sql(
          """
          CREATE TABLE big (n, pad) WITH (fillfactor = 10)
            AS SELECT n, repeat('x', 500) FROM generate_series(1, 133000) n;
          VACUUM (FREEZE) big;
          """);
      cluster.backUp("full", null, "-Zserver-zstd:1");
      cluster.sql("UPDATE big SET n = -n WHERE n % 50 = 0");
      cluster.backUp("incr1", "full", "-Zserver-zstd:1");
      cluster.sql("DELETE FROM big WHERE abs(n) > 132000; VACUUM big;");
      cluster.backUp("incr2", "incr1", "-Zserver-zstd:1");
      cluster.server.stop();
      assertCombinesAsStock(cluster, "plain", "tar");
      Pgleap.run("verify", cluster.chain("tar")).succeeded();
    }
  }

  @Test
  void heavyWritesRaiseNoFalseAlarm() {
    Server.Builder busy =
        Cluster.summarizing()
            .set("shared_buffers", "512kB")
            .set("wal_compression", "pglz")
            .set("wal_keep_size", "1GB");
    try (Cluster cluster = new Cluster(busy)) {
      Supplier<Command> pgbench =
          () -> cluster.server.postgres().command("pgbench", cluster.database.conninfo());
      pgbench.get().with("-i", "-s3").run().succeeded();
      try (Running load = pgbench.get().with("-c3", "-T600").start()) {
        cluster.database.await("(SELECT count(*) > 100 FROM pgbench_history)");
        cluster.backUp("full", null, "--no-verify-checksums", "-r20M");
        cluster.backUp("incr1", "full", "--no-verify-checksums", "-Xfetch");
        cluster.backUp("incr2", "incr1", "--no-verify-checksums", "-r5M");
      }
      cluster.server.crash();
      for (String form : List.of("plain", "tar")) {
        assertThat(Pgleap.run("verify", cluster.chain(form)).succeeded().err()).isEmpty();
      }
      assertCombinesAsStock(cluster, "plain", "tar");
      cluster.recover(cluster.chain("tar"));
      assertThat(cluster.database.value("SELECT sum(abalance) FROM pgbench_accounts"))
          .isEqualTo(cluster.database.value("SELECT sum(delta) FROM pgbench_history"));
    }
  }

  /**
   * A tear is too rare to wait for, so a page that changed during the backup is made to look torn.
   */
  @Test
  void aBadPageIsExcusedOnlyIfTheWalReplacesIt() throws IOException {
    try (Cluster cluster = new Cluster(Server.builder().set("wal_compression", "pglz"))) {
      Database database = cluster.database;
      cluster.sql(
          "CREATE TABLE t WITH (fillfactor = 50) AS SELECT generate_series(1, 999) n; VACUUM FREEZE t;");
      String file = database.value("SELECT pg_relation_filepath('t')");
      Path backup = output.resolve("backup");
      try (Running taking = cluster.basebackup("-D", backup, "-r8M").start()) {
        database.await(
            "EXISTS (SELECT FROM pg_stat_progress_basebackup WHERE backup_streamed > 0)");
        database.execute("UPDATE t SET n = 0 WHERE ctid = '(1,1)'");
        taking.await().succeeded();
      }
      Tampering it = new Tampering(backup);

      it.edit(file, bytes -> bytes.putLong(Pages.BYTES, 1L << 32)).seal(file);
      Pgleap.run("verify", backup).succeeded();
      assertThat(Pgleap.run("verify", "-n", backup).exited(1).err()).contains("block 1:");

      it.flip(file, 2 * Pages.BYTES + 5000).seal(file);
      assertThat(Pgleap.run("verify", backup).exited(1).err())
          .contains("block 2:")
          .doesNotContain("block 1:");
    }
  }

  @Test
  void whatPgBasebackupsOptionsMake() throws IOException {
    try (Cluster cluster = new Cluster(Cluster.summarizing())) {
      List<String> variants =
          List.of(
              "-Fp -R --manifest-force-encode --manifest-checksums=SHA512",
              "-Fp --waldir=" + output.resolve("wal"),
              "-Ft -R -Zclient-gzip:1",
              "-Ft -Zserver-lz4 -Xfetch --manifest-checksums=SHA224",
              "-Ft -Zserver-zstd:long --manifest-checksums=NONE");
      List<Path> backups = new ArrayList<>();
      for (String options : variants) {
        Path backup = output.resolve("backup" + backups.size());
        cluster.basebackup("-D", backup, List.of(options.split(" "))).run().succeeded();
        backups.add(backup);
      }
      for (String algorithm : List.of("CRC32C", "SHA256")) {
        Path piped = output.resolve(algorithm + ".tar");
        cluster
            .basebackup("-D-", "-Ft", "-Xfetch", "--manifest-checksums", algorithm)
            .stdoutTo(piped)
            .run()
            .succeeded();
        backups.add(piped);
      }
      for (Path backup : backups) {
        Path data = output.resolve("data-" + backup.getFileName());
        Pgleap.run("inspect", backup).succeeded();
        assertThat(Pgleap.run("verify", backup).succeeded().out()).doesNotContain(" 0 WAL");
        Pgleap.run("combine", "-N", "-o", data, backup).succeeded();
        cluster.stock("pg_verifybackup", data).succeeded();
      }
      for (String piped : List.of("CRC32C.tar", "SHA256.tar")) {
        Tampering it = new Tampering(output);
        it.flip(piped, new String(it.read(piped), ISO_8859_1).indexOf("# TYPE  DATABASE"));
        assertThat(
                Pgleap.run("combine", "-o", output.resolve("none"), output.resolve(piped))
                    .exited(1)
                    .err())
            .contains("pg_hba.conf\": the file's");
      }
      cluster.basebackup("-D", output.resolve("bare"), "-Ft", "-Xnone").run().succeeded();
      List<Object> bare = List.of("combine", "-o", output.resolve("none"), output.resolve("bare"));
      assertThat(Pgleap.run(bare).exited(1).err()).contains("--no-parse-wal");
      Pgleap.run(bare, "-w", cluster.server.socketFolder().resolve("data/pg_wal")).succeeded();
    }
  }

  @Test
  void aStandbysBackupNeedsNoRecordOfItsEnd() {
    try (Cluster cluster = new Cluster(Server.builder())) {
      cluster.server.stop();
      Command.of("touch", cluster.server.socketFolder().resolve("data/standby.signal"))
          .run()
          .succeeded();
      cluster.server.start();
      cluster.backUp("full", null);
      assertThat(cluster.backup("plain", "full").resolve(Names.LABEL))
          .content()
          .contains("FROM: standby");
      assertThat(Pgleap.run("verify", cluster.backup("tar", "full")).succeeded().out())
          .doesNotContain(" 0 WAL");
    }
  }

  @Test
  void aTablespaceUnpackedIntoThePlaceOfItsLinkIsStillRelocated() {
    Cluster cluster = Cluster.shared();
    Path copy = output.resolve("copy");
    Command.of("cp", "-rL", cluster.backup("plain", "full"), copy).run().succeeded();
    assertThat(Pgleap.run("combine", "-o", output.resolve("data"), copy).exited(1).err())
        .contains("tablespace at \"" + cluster.tablespace + "\" has no tablespace mapping");
  }

  @Test
  void groupAccessIsKept() {
    Cluster cluster = Cluster.shared();
    Path backup = Tampering.ofCopy(cluster.backup("plain", "full"), output.resolve("in")).backup();
    Command.of("chmod", "750", backup).run().succeeded();
    cluster.combine(output.resolve("out"), List.of(backup)).succeeded();
    assertThat(
            Command.bash("find \"$1\"/out/* ! -type l -printf '%y%m\\n' | sort -u", output)
                .run()
                .out())
        .isEqualTo("d750\nf640\n");
  }

  private void assertCombinesAsStock(Cluster cluster, String... forms) {
    for (String form : forms) {
      cluster.combine(output, cluster.chain(form)).succeeded();
      cluster.assertSame(cluster.reference(), output);
      Command.of("rm", "-r", output.resolve("data")).run().succeeded();
    }
  }
}
