package dev.pgleap.refresh;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.testing.Database;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Result;
import dev.pgleap.testing.Scratch;
import dev.pgleap.testing.Server;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class NewNamesTest {
  private static final Server SERVER = Server.shared();
  private static final String ODD = "\"new=\"\"it's\"\"\"";

  /** The table, its column and the strings are named like the first role, and must stay so. */
  private static final String SCHEMA =
      """
      CREATE TABLE map_a (map_a text DEFAULT 'map_a');
      COMMENT ON TABLE map_a IS 'GRANT ALL TO map_a';
      ALTER TABLE map_a OWNER TO %1$s;
      GRANT SELECT, UPDATE (map_a) ON map_a TO %2$s WITH GRANT OPTION;
      CREATE POLICY map_a ON map_a TO %1$s, %2$s USING (map_a <> 'map_a');
      ALTER DEFAULT PRIVILEGES FOR ROLE %1$s GRANT SELECT ON TABLES TO %2$s;
      CREATE FOREIGN DATA WRAPPER w;
      CREATE SERVER map_a FOREIGN DATA WRAPPER w;
      CREATE USER MAPPING FOR %1$s SERVER map_a OPTIONS (user 'map_a');
      SELECT lo_create(7);
      ALTER LARGE OBJECT 7 OWNER TO %1$s;
      GRANT SELECT ON LARGE OBJECT 7 TO %2$s;
      ALTER DATABASE %3$s OWNER TO %1$s;
      COMMENT ON DATABASE %3$s IS 'ON DATABASE prod';
      GRANT CONNECT ON DATABASE %3$s TO %2$s;
      ALTER DATABASE %3$s SET work_mem = '5MB';
      ALTER ROLE %2$s IN DATABASE %3$s SET role = %1$s;
      SET ROLE %2$s;
      GRANT SELECT ON map_a TO pg_monitor
      """;

  private static final Database POSTGRES = SERVER.database("postgres");

  @BeforeAll
  static void createRoles() {
    POSTGRES.execute("CREATE ROLE map_a; CREATE ROLE map_b; CREATE ROLE " + ODD);
  }

  @Test
  void theResultIsAsIfDumpedUnderTheNewNames() {
    Database source = SERVER.newDatabase();
    source.execute(SCHEMA.formatted("map_a", "map_b", source.name()));
    Path archive = source.dump(Scratch.folder().resolve("names.dump"));
    String original = source.snapshot("-C");
    Database renamed = SERVER.database("it's \"new\"");
    String quoted = "\"it's \"\"new\"\"\"";
    POSTGRES.execute("CREATE DATABASE " + quoted + " TEMPLATE template0");
    String expected = renamed.execute(SCHEMA.formatted(ODD, "map_a", quoted)).snapshot("-C");
    renamed.execute("DROP TABLE map_a");

    List<String> roles = List.of("--map-role=map_a=" + ODD, "--map-role=map_b=map_a");
    Result result =
        Pgleap.run(
            "-d", POSTGRES.conninfo(), "-Cc", "--rename-database", renamed.name(), roles, archive);
    assertThat(result.succeeded().err()).contains("leaves the string 'map_a' in policy");
    assertThat(renamed.snapshot("-C")).isEqualTo(expected);
    assertThat(source.snapshot("-C")).isEqualTo(original);

    Pgleap.run("-d", renamed.conninfo(), "-c1", roles, archive).succeeded();
    assertThat(renamed.snapshot("-C")).isEqualTo(expected);
  }

  @Test
  void aTemplateIsUnmarkedUnderItsNewNameOnly() {
    Database source = SERVER.newDatabase("IS_TEMPLATE true");
    Path archive = source.dump(Scratch.folder().resolve("template.dump"));
    assertThat(Pgleap.run("-f-", "-Cc", "--rename-database=other", archive).succeeded().out())
        .contains("datname = 'other'", "DROP DATABASE other;", "IS_TEMPLATE")
        .doesNotContain(source.name());
  }

  @Test
  void textIsConvertedFromTheEncodingThatItReallyHas() {
    Database source = SERVER.newDatabase("ENCODING 'SQL_ASCII'");
    String sql = "CREATE TABLE \"café\" AS SELECT 'crème' AS t; CREATE TABLE other ()";
    source
        .psql()
        .env(Map.of("PGCLIENTENCODING", "SQL_ASCII"))
        .stdin(sql.getBytes(ISO_8859_1))
        .run()
        .succeeded();
    Path archive = source.dump(Scratch.folder().resolve("latin.dump"));
    List<String> options = List.of("--source-encoding=iso-8859-1", "-t", "café");
    Database direct = SERVER.newDatabase();
    Pgleap.run("-d", direct.conninfo(), "-j2", options, archive).succeeded();
    Database scripted = SERVER.newDatabase();
    scripted.psql().stdin(Pgleap.run("-f-", options, archive).bytes()).run().succeeded();
    assertThat(direct.value("TABLE \"café\"")).isEqualTo("crème");
    assertThat(scripted.snapshot()).isEqualTo(direct.snapshot());
  }

  @Test
  void mistakesAreNamed() {
    Path archive = SERVER.newDatabase().dump(Scratch.folder().resolve("empty.dump"));
    Map.of(
            "--map-role=a",
            "takes OLD=NEW",
            "--map-role=a=public",
            "\"public\" is not a role",
            "--map-role=a=b --map-role=a=c",
            "two new names",
            "--rename-database=x",
            "requires option -C",
            "-C --rename-database=" + "x".repeat(64),
            "63 bytes",
            "--source-encoding=klingon",
            "not an encoding")
        .forEach(
            (options, words) ->
                assertThat(Pgleap.run("-f-", List.of(options.split(" ")), archive).exited(1).err())
                    .contains(words));
    assertThat(Pgleap.run("-f-", "--map-role=typo=b", archive).succeeded().err())
        .contains("no role \"typo\"");
  }
}
