package dev.pgleap.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.testing.Command;
import dev.pgleap.testing.Database;
import dev.pgleap.testing.Fixtures;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Postgres;
import dev.pgleap.testing.Result;
import dev.pgleap.testing.S3Server;
import dev.pgleap.testing.Scratch;
import dev.pgleap.testing.Server;
import dev.pgleap.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The commands of the reference pages run, with local stand-ins for other machines. */
@Tag("slow")
class PageCommandsTest {
  /** Each restore of a whole dump finds an empty database. */
  private static final String STAND_INS =
      """
      set -e +o pipefail
      launcher=$1 PATH=$2:$3:$PATH
      pgleap() {
        if [[ $1 != diff && " $* " == *" -d "* ]]; then dropdb shop; createdb shop; fi
        "$launcher" "$@"
      }
      ssh() { shift; "$@"; }
      """;

  private static Server server;
  private static Database shop;

  private final Path folder = Scratch.folder();

  @BeforeAll
  static void start() {
    server = Server.builder().set("summarize_wal", "on").start();
    server
        .database("postgres")
        .execute("CREATE ROLE admin LOGIN SUPERUSER")
        .execute("CREATE DATABASE shop");
    shop = server.database("shop");
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  @Test
  void damage() throws IOException {
    run("damage", "");
    assertThat(folder.resolve("orders.csv")).content().hasLineCount(201);
  }

  @Test
  void extract() throws IOException {
    run("extract", "");
    assertThat(folder.resolve("orders.parquet")).isNotEmptyFile();
    assertThat(folder.resolve("tables/public.tags.parquet")).isNotEmptyFile();
  }

  @Test
  void diff() throws IOException {
    String before = "cp shop.dump monday.dump; cp shop.dump tuesday.dump; pgleap -d shop shop.dump";
    assertThat(run("diff", before).out()).contains("public.orders: 200 rows");
  }

  @Test
  void report() throws IOException {
    assertThat(run("report", "").out()).isEqualTo("true\ntrue\n");
  }

  @Test
  void restoring() throws IOException {
    run("restoring", "");
    assertThat(shop.query("TABLE orders")).hasSize(200);
  }

  /** The hosts become this server, which has no certificate. */
  @Test
  void connecting() throws IOException {
    Files.writeString(folder.resolve("services"), "[staging]\ndbname=shop\n");
    String commands =
        commands("connecting")
            .replace("//db.example.com", "//" + Server.HOST + ":" + server.port())
            .replaceAll("db\\d:5432", Server.HOST + ":" + server.port())
            .replace("db.example.com", Server.HOST)
            .replace("verify-full", "prefer");
    assertThat(commands).doesNotContain("example");
    run(script("cp shop.dump backup.dump; export PGSERVICEFILE=services\n" + commands));
    assertThat(shop.query("TABLE orders")).hasSize(200);
  }

  @Test
  void physicalBackups() throws IOException {
    String before =
        """
        pg_basebackup -c fast -D full
        pg_basebackup -c fast -D monday -i full/backup_manifest
        pg_basebackup -c fast -D tuesday -i monday/backup_manifest
        pgleap() { rm -rf data; "$launcher" "$@"; }""";
    run("physical-backups", before);
    assertThat(folder.resolve("data/global/pg_control")).isNotEmptyFile();
  }

  @Test
  void tuning() throws IOException {
    Files.writeString(
        folder.resolve("Stripes.java"), ManualTest.blocks("docs/tuning.md", "java").get(0));
    Files.createSymbolicLink(
        folder.resolve("pgleap.jar"), Fixtures.ROOT.resolve("target/pgleap.jar"));
    run("tuning", "cp shop.dump db.dump");
    assertThat(folder.resolve("pgleap-bench.csv")).content().contains("Stripes");
  }

  @Test
  void objectStorage() throws IOException {
    try (S3Server store = new S3Server()) {
      String before =
          """
          bucket=%s link='%s'
          cp -r shop.dump '%s' $bucket; mv $bucket/small-gzip.dir $bucket/shop.dir
          aws() { if [[ $2 == presign ]]; then echo "$link"; else cp $3 $bucket/${4##*/}; fi; }
          """;
      Files.copy(Fixtures.archive("small-gzip-piped.dump"), store.bucket().resolve("shop.dump"));
      String link = store.presign("shop.dump", "1h");
      String commands = commands("object-storage").replace("s3://backups", "s3://bucket");
      run(
          store.reaching(
              script(
                  before.formatted(store.bucket(), link, Fixtures.archive("small-gzip.dir"))
                      + commands)));
      assertThat(folder.resolve("orders.csv")).content().hasLineCount(201);
      assertThat(store.bucket().resolve("shop.dump.pgleap-index")).isNotEmptyFile();
    }
  }

  private Result run(String page, String before) throws IOException {
    return run(script(before + "\n" + commands(page)));
  }

  private Result run(Command script) throws IOException {
    Files.copy(Fixtures.archive("small-gzip-piped.dump"), folder.resolve("shop.dump"));
    return script
        .directory(folder)
        .env(shop.environment())
        .env("PGDATABASE", "postgres")
        .run()
        .succeeded();
  }

  private static Command script(String commands) {
    return Pgleap.isolated(
        Command.bash(
            STAND_INS + commands,
            Pgleap.LAUNCHER,
            Postgres.current().bin(),
            Tools.find("jq").getParent()));
  }

  private static String commands(String page) throws IOException {
    return String.join("\n", ManualTest.blocks("docs/" + page + ".md", "sh"));
  }
}
