package dev.pgleap.adapt;

import static dev.pgleap.adapt.Dump.ODD;
import static dev.pgleap.adapt.Dump.assertSaysOnce;
import static dev.pgleap.adapt.Dump.database;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.pgleap.testing.Database;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Result;
import dev.pgleap.testing.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MissingObjectsTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {"", "-1 --clean", "-j2 --resume", "pipe", "--with-dependents -t shop.item"})
  void schemasAndExtensionsAreCreatedAndCollationsReplaced(String options) throws IOException {
    Database source =
        database(
            """
            CREATE SCHEMA %1$s;
            CREATE EXTENSION citext SCHEMA %1$s;
            CREATE EXTENSION hstore;
            CREATE EXTENSION pg_trgm;
            CREATE COLLATION pg_catalog.%1$s FROM "C";
            CREATE SCHEMA shop;
            CREATE TABLE shop.item (label %1$s.citext, attrs hstore, cube int,
              gone text COLLATE %1$s, kept text COLLATE "C");
            CREATE INDEX ON shop.item USING gin (kept gin_trgm_ops);
            INSERT INTO shop.item VALUES ('Red', 'a=>b', 1, 'x', 'y');
            """
                .formatted(ODD));
    Database target = database("");

    Result result = Dump.of(folder, source, "-t", "shop.item").adapt(target, options).succeeded();

    assertEquals(
        "b default \"C\"",
        target.value(
            "SELECT concat_ws(' ', attrs -> 'a', btrim(pg_collation_for(gone), '\"'),"
                + " pg_collation_for(kept)) FROM shop.item"));
    assertEquals(
        List.of("citext", "hstore", "pg_trgm", "plpgsql"),
        target.query("SELECT extname FROM pg_extension ORDER BY 1"));
    assertSaysOnce(
        result,
        "creating schema shop",
        "creating schema " + ODD,
        "extension hstore",
        "default collation");
  }

  @Test
  void anExtensionGetsItsSchema() throws IOException {
    Database source = database("CREATE SCHEMA addons; CREATE EXTENSION citext SCHEMA addons");
    Database target = database("");

    Dump.of(folder, source, "-N", "addons").adapt(target, "").succeeded();

    assertEquals(source.snapshot(), target.snapshot());
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "--resume"})
  void aDatabaseGetsTheDefaultLocaleAndTablespace(String options) throws IOException {
    Database admin = Server.shared().database("postgres");
    admin
        .psql(
            "-c",
            "SET allow_in_place_tablespaces = on",
            "-c",
            "CREATE TABLESPACE adapt_space LOCATION ''")
        .run()
        .succeeded();
    Database source =
        Server.shared()
            .newDatabase("LOCALE 'C.utf8' TABLESPACE adapt_space")
            .execute(
                """
                CREATE COLLATION own (locale = 'C.utf8');
                CREATE TABLE word (w text COLLATE own);
                INSERT INTO word VALUES ('a');
                """);
    Dump dump = edited(Dump.of(folder, source), "C.utf8", "xx_YYY");
    admin.execute("DROP DATABASE " + source.name()).execute("DROP TABLESPACE adapt_space");

    Result result = dump.adapt(admin, "-C " + options).succeeded();

    assertEquals("a", source.value("SELECT w FROM word"));
    assertSaysOnce(result, "default locale", "collation public.own", "in place of adapt_space");
  }

  @Test
  void anUnavailableExtensionIsLeftOutUnlessRowsNeedIt() throws IOException {
    String unneeded =
        """
        CREATE EXTENSION citext;
        CREATE TABLE note AS SELECT 'one' AS body;
        CREATE VIEW folded AS SELECT body::citext FROM note;
        """;
    Database target = database("");

    Result result =
        edited(Dump.of(folder, database(unneeded)), "citext", "absent")
            .adapt(target, "-1")
            .succeeded();

    assertEquals("one", target.value("SELECT body FROM note"));
    assertSaysOnce(result, "left out extension absent", "left out view public.folded");
    Database needed = database(unneeded + "CREATE TABLE tag AS SELECT * FROM folded");
    edited(Dump.of(folder, needed), "citext", "absent").adapt(database(""), "").exited(1);
  }

  @Test
  void aScriptHasNoTargetToAdaptTo() {
    Result result = Pgleap.run("--adapt", "-f", "-", Dump.of(folder, database("")).archive());

    assertSaysOnce(result.exited(1), "--adapt requires option -d");
  }

  /** Text of the same length keeps the offsets right. */
  private static Dump edited(Dump dump, String from, String to) throws IOException {
    Path file = dump.archive();
    Files.writeString(file, Files.readString(file, ISO_8859_1).replace(from, to), ISO_8859_1);
    return dump;
  }
}
