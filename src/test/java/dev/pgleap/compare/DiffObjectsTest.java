package dev.pgleap.compare;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.testing.Database;
import dev.pgleap.testing.Fixtures;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DiffObjectsTest {
  @TempDir Path folder;

  @Test
  void aDatabaseEqualsItsDumpsInAnyFormat() throws IOException {
    Database rich = Server.shared().newDatabase().load("rich");
    Path custom = rich.dump(folder.resolve("rich.dump"));
    assertThat(Pgleap.run("diff", custom, "-d", rich.conninfo(), "-j2").out())
        .contains("equal    sales.orders: ", "No differences.");
    Path inserts =
        rich.dump(folder.resolve("rich.dir"), "-Fd", "--inserts", "--quote-all-identifiers");
    assertThat(Pgleap.run("diff", inserts, "-d", rich.conninfo()).out())
        .contains("No differences.");
    byte[] tar = rich.pgDump("-Ft", "--column-inserts").run().succeeded().bytes();
    assertThat(Pgleap.runWith(Map.of(), tar, "diff", custom, "-").out())
        .contains("No differences.");
  }

  @Tag("slow")
  @ParameterizedTest
  @ValueSource(strings = {"9.5", "13"})
  void anOldServerEqualsItsDumpAndSoDoTheRowsAfterAnUpgrade(String version) {
    try (Server old = Server.builder().version(version).start()) {
      Database rich = old.newDatabase().load("rich");
      Path dump = rich.dump(folder.resolve("old.dump"));
      assertThat(Pgleap.run("diff", dump, "-d", rich.conninfo()).out()).contains("No differences.");
      Database upgraded = Server.shared().newDatabase().load("globals");
      Pgleap.run("-d", upgraded.conninfo(), dump);
      assertThat(Pgleap.run("diff", "-a", dump, "-d", upgraded.conninfo()).out())
          .contains("No differences.");
    }
  }

  @Test
  void namesWhatWasAddedRemovedAndChanged() {
    Database live =
        Server.shared()
            .newDatabase()
            .execute(
                """
                CREATE TABLE t (id serial PRIMARY KEY, v text CONSTRAINT filled CHECK (v <> ''));
                CREATE INDEX by_v ON t (v); CREATE TABLE same (); CREATE VIEW w AS SELECT 1 AS one;
                CREATE FUNCTION f(int) RETURNS int LANGUAGE sql AS 'SELECT 1';
                SELECT lo_from_bytea(7001, convert_to(repeat('x', 300000), 'UTF8')), lo_from_bytea(7002, '')""");
    Path before = live.dump(folder.resolve("before.dump"));
    live.execute(
        """
        DROP INDEX by_v; ALTER TABLE t DROP CONSTRAINT filled, ALTER v TYPE varchar(9);
        CREATE SCHEMA extra; CREATE TABLE extra.fresh (); GRANT SELECT ON t TO PUBLIC;
        ALTER VIEW w OWNER TO pg_monitor;
        CREATE OR REPLACE FUNCTION f(int) RETURNS int LANGUAGE sql AS 'SELECT 2';
        SELECT nextval('t_id_seq'), lo_put(7001, 299999, 'y'), lo_unlink(7002)""");
    Path after = live.dump(folder.resolve("after.dump"));
    String[] either = {
      "removed  INDEX public.by_v\n",
      "added    SCHEMA extra\n",
      "added    TABLE extra.fresh\n",
      "changed  SEQUENCE SET public.t_id_seq\n    value: 1, not yet used -> 1\n",
      "changed  LARGE OBJECT 7001\n",
      "removed  LARGE OBJECT 7002\n",
      "differs  extra.fresh: no data -> 0 rows",
      "equal    public.same: 0 rows"
    };
    assertThat(Pgleap.run("diff", before, "-d", live.conninfo()).exited(1).out())
        .contains(either)
        .contains(
            "column v: text -> character varying(9)", "removed  CHECK CONSTRAINT public.t filled");
    assertThat(Pgleap.run("diff", before, after).exited(1).out())
        .contains(either)
        .contains(
            "    +     v character varying(9)\n",
            "added    ACL public.TABLE t\n",
            "changed  FUNCTION public.f(integer)\n",
            "changed  VIEW public.w\n    owner: postgres -> pg_monitor\n");
    for (List<?> second : List.of(List.of(after), List.of("-d", live.conninfo()))) {
      Pgleap.run("diff", before, second, "-t", "same").succeeded();
      Pgleap.run("diff", before, second, "-t", "w", "-O").succeeded();
      Pgleap.run("diff", before, second, "-I", "by_v").exited(1);
      assertThat(Pgleap.run("diff", before, second, "-N", "extra", "-s", "--exclude-table=t").out())
          .doesNotContain("extra", "public.t", "by_v", "LARGE OBJECT");
      assertThat(Pgleap.run("diff", before, second, "-n", "extra").exited(1).out())
          .contains("added    SCHEMA extra")
          .doesNotContain("public.");
    }
  }

  @Test
  void troubleIsExitCodeTwo() throws IOException {
    Path dump = Fixtures.archive("small-gzip-file.dump");
    byte[] whole = Files.readAllBytes(dump);
    Path cut = Files.write(folder.resolve("cut.dump"), Arrays.copyOf(whole, whole.length - 40));
    Pgleap.run("diff", dump, Fixtures.archive("small-gzip-piped.dump")).succeeded();
    assertThat(Pgleap.run("diff", dump, cut, "--json").exited(2).out())
        .contains("\"error\"")
        .doesNotContain("\"equal\"");
    assertThat(Pgleap.run("diff", dump, dump, "-t", "absent").exited(2).err())
        .contains("table \"absent\" not found");
    Pgleap.run("diff", dump, dump, "-n", "absent").exited(2);
    Pgleap.run("diff", dump, dump, "-a", "-s").exited(2);
    Pgleap.run("diff", dump).exited(2);
    Pgleap.run("diff", dump, dump, "--no-such-option").exited(2);
    Pgleap.run("diff", dump, "-d", Server.shared().database("absent").conninfo()).exited(2);
  }
}
