package dev.pgleap.plain;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.dropin.Judge;
import dev.pgleap.testing.Command;
import dev.pgleap.testing.Database;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The output of pg_dumpall, as a whole and one database at a time. */
class ClusterDumpTest {
  private static final String ROLES =
      "SELECT rolname, rolcanlogin, rolpassword, ARRAY(SELECT roleid::regrole::text FROM pg_auth_members WHERE member = a.oid) FROM pg_authid a WHERE rolname IN ('ann', 'staff', 'idle') ORDER BY 1";

  @TempDir static Path folder;
  private static Server source;
  private static Server target;
  private static Path dump;

  @BeforeAll
  static void dump() {
    source = Server.builder().start();
    target = Server.builder().start();
    dump = dumpAll(fill(source), "--clean");
  }

  @AfterAll
  static void stop() {
    source.close();
    target.close();
  }

  @AfterEach
  void emptyTheTarget() {
    Stream.of(
            "DATABASE IF EXISTS shop",
            "DATABASE IF EXISTS \"the 'other'\"",
            "DATABASE IF EXISTS one",
            "TABLE IF EXISTS note",
            "ROLE IF EXISTS ann, staff, idle")
        .forEach(object -> target.database("postgres").execute("DROP " + object));
  }

  @Test
  void itsDatabasesAreListedAndSearched() {
    assertThat(Pgleap.run("inspect", dump).succeeded().out())
        .contains("template1", "shop, the 'other'");
    assertThat(Pgleap.run("-l", dump).succeeded().out())
        .contains("dbname: shop", "dbname: the 'other'", "TABLE public orders ann", "ROLE - ann")
        .doesNotContain("SCRAM", "STATEMENT");
    assertThat(Pgleap.run("extract", "-t", "orders", dump).succeeded().out()).isEqualTo("id\n1\n");
    assertThat(Pgleap.run("extract", "-t", "note", dump).exited(1).err())
        .contains("several databases", "--from-database");
    assertThat(
            Pgleap.run("extract", "-t", "note", "--from-database=the 'other'", dump)
                .succeeded()
                .out())
        .isEqualTo("text\nother\n");
    assertThat(Pgleap.run("-l", "--from-database=shoe", dump).exited(1).err())
        .contains("no database \"shoe\"", "shop");
    Pgleap.run("verify", dump).succeeded();
  }

  @Test
  void withoutAChoiceItNeedsCreate() {
    assertThat(Pgleap.run("-d", target.database("postgres").conninfo(), dump).exited(1).err())
        .contains("--from-database=NAME", "-C");
    assertThat(target.database("postgres").query(ROLES)).isEmpty();
  }

  @Test
  void allOfItComesBackAndAgainWithClean() throws IOException {
    String conninfo = target.database("postgres").conninfo();
    Instalments.restore(1, Files.readAllBytes(dump), "-C", "-j2", "-d", conninfo).succeeded();
    Judge.assertSameText("the clusters", whole(source), whole(target));
    Pgleap.run("-C", "-c", "-d", conninfo, dump).succeeded();
    Judge.assertSameText("the clusters", whole(source), whole(target));
  }

  @Test
  void aRoleThatExistsStaysAsItIs() {
    Database postgres = target.database("postgres").execute("CREATE ROLE ann PASSWORD 'newer'");
    String before = postgres.query(ROLES).get(0);
    assertThat(Pgleap.run("-C", "-d", postgres.conninfo(), dump).succeeded().err())
        .contains("keep their passwords", "ann, postgres");
    assertThat(postgres.query(ROLES)).hasSize(3).startsWith(before);
  }

  @Test
  void oneDatabaseBringsTheRolesThatItNeeds() {
    Database one = target.database("one");
    target.database("postgres").execute("CREATE DATABASE one");
    Pgleap.run("--from-database=shop", "--create-roles", "-d", one.conninfo(), dump).succeeded();
    assertThat(one.snapshot()).isEqualTo(source.database("shop").snapshot());
    assertThat(one.query(ROLES))
        .isEqualTo(
            source.database("shop").query(ROLES).stream()
                .filter(row -> !row.startsWith("idle"))
                .toList());
  }

  @Test
  void noHashAppearsInAnError() throws IOException {
    String text = Files.readString(dump);
    Path broken =
        Files.writeString(
            folder.resolve("broken.sql"),
            text.replaceFirst("(PASSWORD 'SCRAM[^']*')", "$1 NO SUCH THING"));
    String hash =
        source
            .database("postgres")
            .value("SELECT rolpassword FROM pg_authid WHERE rolname = 'ann'");
    Path report = folder.resolve("report.json");
    for (String option : List.of("-C", "--from-database=shop --create-roles")) {
      List<Object> words =
          new ArrayList<>(
              List.of(
                  "-v", "--report", report, "-d", target.database("postgres").conninfo(), broken));
      words.addAll(List.of((option + " -e").split(" ")));
      String said = Pgleap.run(words.toArray()).exited(1).err() + Files.readString(report);
      assertThat(said)
          .contains("ERROR")
          .doesNotContain(hash.substring(14, 30), hash.substring(hash.length() - 12));
    }
  }

  @Tag("slow")
  @Test
  void anOldClusterComesBackFromAPipeInInstalments() throws IOException {
    try (Server old = Server.builder().version("9.5").start();
        Server ours = Server.builder().start();
        Server judged = Server.builder().start()) {
      Path file = dumpAll(fill(old));
      judged.database("postgres").psql("-v", "ON_ERROR_STOP=0", "-f", file).run().succeeded();
      Instalments.restore(
              1, Files.readAllBytes(file), "-C", "-d", ours.database("postgres").conninfo())
          .succeeded();
      Judge.assertSameText("the clusters", whole(judged), whole(ours));
    }
  }

  private static Server fill(Server server) {
    Database postgres = server.database("postgres");
    postgres.execute(
        "CREATE ROLE staff; CREATE ROLE idle; CREATE ROLE ann LOGIN PASSWORD 'secret' IN ROLE staff; ALTER ROLE ann SET work_mem = '5MB'; COMMENT ON ROLE ann IS 'first'; CREATE TABLE note AS SELECT 'mine'::text");
    postgres.execute("CREATE DATABASE shop OWNER ann").execute("CREATE DATABASE \"the 'other'\"");
    postgres.execute(
        "ALTER DATABASE shop SET work_mem = '3MB'; ALTER ROLE ann IN DATABASE shop SET work_mem = '2MB'; REVOKE CONNECT ON DATABASE shop FROM PUBLIC; COMMENT ON DATABASE shop IS 'sells'");
    server
        .database("shop")
        .execute(
            "CREATE TABLE orders (id serial PRIMARY KEY); INSERT INTO orders DEFAULT VALUES; ALTER TABLE orders OWNER TO ann");
    postgres
        .psql("-c", "\\connect \"the 'other'\"", "-c", "CREATE TABLE note AS SELECT 'other'::text")
        .run()
        .succeeded();
    return server;
  }

  private static Path dumpAll(Server server, Object... options) {
    Path file = folder.resolve(server.port() + ".sql");
    pgDumpall(server).with(options).with("-f", file).run().succeeded();
    return file;
  }

  private static String whole(Server server) {
    return pgDumpall(server).with("--restrict-key=key").run().succeeded().out();
  }

  private static Command pgDumpall(Server server) {
    return server
        .postgres()
        .command("pg_dumpall", "-h", Server.HOST, "-p", server.port(), "-U", Server.SUPERUSER);
  }
}
