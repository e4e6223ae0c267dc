package dev.pgleap.tables;

import static dev.pgleap.tables.Live.assertSays;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.pgleap.testing.Database;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Scratch;
import dev.pgleap.testing.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Rows that users added to an extension's own tables, as they add SRIDs to PostGIS. */
class ExtensionRowsTest {
  private static final Path SHARE = Server.shared().socketFolder().resolve("share");
  private static final String SCRIPT =
      """
      CREATE TABLE NAME_known (id serial, name text, added boolean DEFAULT true);
      INSERT INTO NAME_known (name, added) VALUES ('built in', false);
      SELECT pg_extension_config_dump('NAME_known', 'WHERE added');
      SELECT pg_extension_config_dump('NAME_known_id_seq', '');
      CREATE FUNCTION NAME_id(wanted text) RETURNS integer LANGUAGE plpgsql IMMUTABLE AS $$
        DECLARE found_id integer;
        BEGIN
          SELECT id INTO STRICT found_id FROM public.NAME_known WHERE name = wanted;
          RETURN found_id;
        END $$;
      """;

  private static Path archive;

  @BeforeAll
  static void installAndDump() throws IOException {
    Path folder = Files.createDirectories(SHARE.resolve("extension"));
    for (String name : new String[] {"units", "colours"}) {
      Files.writeString(folder.resolve(name + ".control"), "default_version = '1'");
      Files.writeString(folder.resolve(name + "--1.sql"), SCRIPT.replace("NAME", name));
    }
    try (var files = Files.walk(SHARE)) {
      for (Path file : files.toList()) {
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwxr-xr-x"));
      }
    }
    archive =
        empty()
            .execute(
                """
                CREATE EXTENSION units;
                CREATE EXTENSION colours;
                INSERT INTO units_known (name) VALUES ('furlong');
                INSERT INTO colours_known (name) VALUES ('teal');
                REVOKE EXECUTE ON FUNCTION units_id FROM PUBLIC;
                CREATE TABLE races AS SELECT 'furlong' AS unit;
                CREATE INDEX ON races (units_id(unit))
                """)
            .dump(Scratch.folder().resolve("extension.dump"));
  }

  private static Database empty() {
    Database db = Live.empty();
    return db.execute(
        "ALTER DATABASE %s SET extension_control_path = '$system:%s'".formatted(db.name(), SHARE));
  }

  @ParameterizedTest
  @ValueSource(strings = {"-j1", "-j3"})
  void anExtensionIsCreatedWithItsRows(String jobs) {
    Database db = empty();
    assertSays(
        Live.restore(archive, db, jobs, "--with-dependents", "-t", "races").succeeded().err(),
        "skipped privileges on FUNCTION units_id(wanted text)");
    assertEquals(
        "2|3|null",
        db.value(
            "SELECT units_id('furlong'), nextval('units_known_id_seq'), to_regclass('colours_known')"));
  }

  @Test
  void anExtensionThatIsThereKeepsItsRowsAndTheArchivesAreListed() {
    Database db =
        empty()
            .execute("CREATE EXTENSION units; INSERT INTO units_known (name) VALUES ('furlong')");
    assertSays(
        Live.restore(archive, db, "--with-dependents", "-t", "races").succeeded().err(),
        "skipped the rows of public.units_known: it configures extension units");
    assertEquals("2", db.value("SELECT count(*) FROM units_known"));
  }

  @Test
  void aScriptListsTheRows() {
    assertSays(
        Pgleap.run("-f", "-", "--with-dependents", "-t", "races", archive).succeeded().err(),
        "skipped the rows of public.units_known");
  }
}
