package dev.pgleap.basebackup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.testing.Command;
import dev.pgleap.testing.Database;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Result;
import dev.pgleap.testing.Scratch;
import dev.pgleap.testing.Server;
import dev.pgleap.testing.Tools;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;

/** A server to take backups of, and to start on what they combine into. */
final class Cluster implements AutoCloseable {
  static final List<String> CHAIN = List.of("full", "incr1", "incr2");

  private static final String ROWS =
      """
      SELECT (SELECT sum(n::bigint * changes) || '/' || count(*) FROM wide),
        (SELECT sum(n::bigint * changes) FROM spaced), (SELECT sum(changes) FROM inside),
        (SELECT count(*) FROM shrunk), (SELECT count(*) FROM emptied),
        (SELECT string_agg(tablename, ',' ORDER BY tablename) FROM pg_tables WHERE schemaname = 'public'),
        (SELECT string_agg(datname, ',' ORDER BY datname) FROM pg_database)
      """;

  private static Cluster shared;

  final Server server;
  final Database database;
  final Path folder = Scratch.folder();

  /** Its name needs escapes, both in tablespace_map and after -T. */
  final Path tablespace;

  /** The file of the table {@code wide}, of whose blocks each round changes a tenth. */
  String wide;

  String rows;

  Cluster(Server.Builder builder) {
    server = builder.set("autovacuum", "off").start();
    database = server.database("postgres");
    tablespace = server.socketFolder().resolve("a=b\\c");
    Command.bash("mkdir \"$1\" && chown --reference=\"$1/..\" \"$1\"", tablespace)
        .run()
        .succeeded();
  }

  static Server.Builder summarizing() {
    return Server.builder().set("summarize_wal", "on").set("allow_in_place_tablespaces", "on");
  }

  /** A chain of PostgreSQL 18 that the tests share and must not change. */
  static synchronized Cluster shared() {
    if (shared == null) {
      shared = new Cluster(summarizing()).takeChain();
      shared.server.stop();
    }
    return shared;
  }

  /** Leaves uncompressed tars in {@code tar}, and the same backups unpacked in {@code plain}. */
  Cluster takeChain() {
    sql(
        """
        CREATE TABLESPACE outside LOCATION '%s';
        CREATE TABLESPACE inplace LOCATION '';
        CREATE TABLE wide (n, changes, pad) WITH (fillfactor = 50)
          AS SELECT n, 0, repeat('x', 900) FROM generate_series(0, 1599) n;
        CREATE TABLE spaced WITH (fillfactor = 50) TABLESPACE outside AS SELECT * FROM wide LIMIT 200;
        CREATE TABLE inside WITH (fillfactor = 50) TABLESPACE inplace AS SELECT * FROM wide LIMIT 200;
        CREATE TABLE shrunk AS TABLE wide;
        CREATE TABLE emptied AS TABLE spaced;
        CREATE TABLE dropped1 AS TABLE spaced;
        CREATE TABLE dropped2 AS TABLE spaced;
        VACUUM (FREEZE) wide, spaced, inside, shrunk;
        ALTER DATABASE template1 IS_TEMPLATE false;
        """
            .formatted(tablespace));
    wide = database.value("SELECT pg_relation_filepath('wide')");
    backUp("full", null);
    for (int round = 1; round <= 2; round++) {
      sql(
          """
          UPDATE wide SET changes = changes + 1 WHERE n % 40 = 4 * ROUND;
          UPDATE spaced SET changes = changes + 1 WHERE n % 40 = 4 * ROUND;
          UPDATE inside SET changes = changes + 1 WHERE n % 40 = 4 * ROUND;
          DROP TABLE droppedROUND;
          CREATE TABLE createdROUND AS TABLE spaced;
          DELETE FROM shrunk WHERE n > 1600 - 500 * ROUND;
          VACUUM (FREEZE) wide, spaced, inside, shrunk;
          """
              .replace("ROUND", Integer.toString(round)));
      sql(
          round == 1
              ? "DROP DATABASE template1"
              : "TRUNCATE emptied; CREATE DATABASE added TEMPLATE template0;");
      backUp(CHAIN.get(round), CHAIN.get(round - 1));
    }
    rows = database.query(ROWS).toString();
    return this;
  }

  void sql(String script) {
    database.psql().stdin(script.getBytes(UTF_8)).run().succeeded();
  }

  void backUp(String name, String parent, Object... options) {
    Path tars = folder.resolve("tar").resolve(name);
    List<Object> incremental =
        parent == null
            ? List.of()
            : List.of("-i", tars.resolveSibling(parent + "/backup_manifest"));
    basebackup("-Ft", "-D", tars, "-l", name, incremental).with(options).run().succeeded();
    unpack(tars, folder.resolve("plain").resolve(name));
  }

  Command basebackup(Object... options) {
    return server
        .postgres()
        .command("pg_basebackup", "-N", "-cfast", "-d", database.conninfo())
        .with(options);
  }

  static void unpack(Path tars, Path plain) {
    Command.bash(
            """
            set -e; mkdir -p "${2%/*}"; mkdir -m700 "$2"; cd "$2"
            tar -xf "$1"/base.tar*; cp "$1/backup_manifest" .
            [ ! -e "$1/pg_wal.tar" ] || tar -xf "$1/pg_wal.tar" -C pg_wal
            for tar in "$1"/[0-9]*.tar*; do
              [ -e "$tar" ] || continue
              oid=${tar##*/}; oid=${oid%%.*}
              if grep -q "^$oid " tablespace_map; then
                mkdir "$2.space"; ln -s "$2.space" "pg_tblspc/$oid"
              fi
              mkdir -p "pg_tblspc/$oid/"; tar -xf "$tar" -C "pg_tblspc/$oid/"
            done
            """,
            tars, plain)
        .run()
        .succeeded();
  }

  /** The chain, each backup in its own form, or all in one: plain, tar, gzip, lz4 or zstd. */
  List<Path> chain(String... forms) {
    return IntStream.range(0, CHAIN.size())
        .mapToObj(at -> backup(forms[at % forms.length], CHAIN.get(at)))
        .toList();
  }

  Path backup(String form, String name) {
    Path backup = folder.resolve(form).resolve(name);
    if (!Files.exists(backup)) {
      Command.bash(
              """
              set -e; mkdir -p "$2"; cd "$1"; cp backup_manifest "$2"
              case $3 in gzip) suffix=gz ;; zstd) suffix=zst ;; *) suffix=$3 ;; esac
              for tar in *.tar; do "$4" -1 -c <"$tar" >"$2/$tar.$suffix"; done
              """,
              folder.resolve("tar").resolve(name),
              backup,
              form,
              form.equals("gzip") ? form : Tools.find(form.equals("lz4") ? "lz4-c" : form, form))
          .run()
          .succeeded();
    }
    return backup;
  }

  /** The options that combine these backups into {@code data} and {@code space} in a folder. */
  List<Object> into(Path output, List<Path> backups) {
    Path newest = backups.get(backups.size() - 1);
    Path linked = folder.resolve("plain").resolve(newest.getFileName() + ".space");
    Path old = Files.exists(newest.resolve("PG_VERSION")) ? linked : tablespace;
    String mapping = old.toString().replace("=", "\\=") + '=' + output.resolve("space");
    return List.of("-o", output.resolve("data"), "-T", mapping, backups);
  }

  Result combine(Path output, List<Path> backups, Object... options) {
    return Pgleap.run("combine", "-N", into(output, backups), List.of(options));
  }

  /** What pg_combinebackup makes of the chain. */
  Path reference() {
    Path output = folder.resolve("reference");
    if (!Files.exists(output)) {
      stock("pg_combinebackup", "-N", into(output, chain("plain"))).succeeded();
    }
    return output;
  }

  Result stock(String program, Object... arguments) {
    return server.postgres().command(program, arguments).run();
  }

  /**
   * Compares names and bytes, also in the tablespaces, and has pg_verifybackup judge the manifest.
   */
  void assertSame(Path reference, Path output) {
    Result differences =
        Command.of("diff", "-rq", "-xbackup_manifest", "-xtablespace_map")
            .with(reference.resolve("data"), output.resolve("data"))
            .run();
    assertThat(differences.out() + differences.err()).isEmpty();
    stock("pg_verifybackup", output.resolve("data")).succeeded();
  }

  /** Replaces the stopped server's files with a combination, and starts it on them. */
  void recover(List<Path> backups) {
    Path home = server.socketFolder();
    Command.bash("cd \"$1\" && rm -rf data space \"$2\"/*", home, tablespace).run().succeeded();
    Pgleap.run("combine", into(home, backups)).succeeded();
    Command.of("chown", "-R", "--reference=" + home, home).run().succeeded();
    server.start();
  }

  void assertRecovers(List<Path> backups) {
    recover(backups);
    assertThat(database.query(ROWS)).hasToString(rows);
    assertThat(database.query("SELECT pg_tablespace_location(oid) FROM pg_tablespace"))
        .contains(server.socketFolder().resolve("space").toString());
    assertThat(tablespace).isEmptyDirectory();
    server.stop();
  }

  @Override
  public void close() {
    server.close();
    Command.of("rm", "-rf", folder).run().succeeded();
  }
}
