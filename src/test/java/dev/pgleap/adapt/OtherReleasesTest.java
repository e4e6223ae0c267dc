package dev.pgleap.adapt;

import static dev.pgleap.adapt.Dump.ODD;
import static dev.pgleap.adapt.Dump.assertSaysOnce;
import static dev.pgleap.adapt.Dump.database;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.pgleap.testing.Database;
import dev.pgleap.testing.Fixtures;
import dev.pgleap.testing.Server;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class OtherReleasesTest {
  @TempDir Path folder;

  @Test
  void oidsAndArrayAggregatesOfAnOldServerArrive() throws IOException {
    try (Server old = Server.builder().version("9.5").start()) {
      Database source =
          old.newDatabase()
              .execute(
                  """
                  CREATE TABLE %1$s (body text) WITH OIDS;
                  CREATE UNIQUE INDEX ON %1$s (oid);
                  CREATE TABLE heir (extra int) INHERITS (%1$s);
                  CREATE TABLE bare () WITH OIDS;
                  INSERT INTO %1$s VALUES ('one');
                  INSERT INTO heir VALUES ('two', 2);
                  INSERT INTO bare DEFAULT VALUES;
                  CREATE AGGREGATE gather(anyelement) (SFUNC = array_append, STYPE = anyarray);
                  COMMENT ON AGGREGATE gather(anyelement) IS 'anyelement';
                  REVOKE ALL ON FUNCTION gather(anyelement) FROM PUBLIC;
                  CREATE VIEW bodies AS SELECT gather(body ORDER BY body) FROM %1$s;
                  """
                      .formatted(ODD));
      Dump dump = Dump.of(folder, source, "--oids");
      String rows =
          "SELECT oid || body FROM " + ODD + " UNION SELECT oid::text FROM bare ORDER BY 1";
      Database target = database("");

      for (String options : List.of("-j2", "--clean -1")) {
        assertSaysOnce(
            dump.adapt(target, options).succeeded(),
            "anycompatiblearray",
            "OIDs of table public.heir");
        assertEquals(source.query(rows), target.query(rows));
        assertEquals("{one,two}", target.value("SELECT gather FROM bodies"));
      }
      Database asOld = old.newDatabase();
      dump.adapt(asOld, "").succeeded();
      assertEquals(source.query(rows), asOld.query(rows));
    }
  }

  @Test
  void anOldServerGetsSequencesTriggersAndASearchPath() throws IOException {
    Database source =
        database(
            """
            CREATE SCHEMA app;
            SET search_path = app;
            CREATE SEQUENCE down AS smallint INCREMENT BY -1;
            CREATE TABLE ticket (id serial, body text);
            CREATE FUNCTION touch() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END';
            CREATE TRIGGER touch BEFORE INSERT ON ticket FOR EACH ROW EXECUTE FUNCTION touch();
            CREATE FUNCTION tidy(t text) RETURNS text LANGUAGE sql IMMUTABLE AS 'SELECT lower(t)';
            CREATE FUNCTION slug(t text) RETURNS text LANGUAGE sql IMMUTABLE AS 'SELECT tidy(t)';
            INSERT INTO ticket (body) VALUES ('One');
            CREATE MATERIALIZED VIEW slugs AS SELECT slug(body) FROM ticket WITH NO DATA;
            ALTER TABLE ticket ADD CHECK (slug(body) <> '');
            ALTER FUNCTION slug SET search_path = app;
            REFRESH MATERIALIZED VIEW slugs;
            ALTER FUNCTION slug RESET search_path;
            """);
    try (Server old = Server.builder().version("9.5").start()) {
      Database target = old.newDatabase();

      Dump.of(folder, source).adapt(target, "").succeeded();

      assertEquals("2", target.value("SELECT nextval('app.ticket_id_seq')"));
      assertEquals("2147483647", target.value("SELECT max_value FROM app.ticket_id_seq"));
      assertEquals("-32768", target.value("SELECT min_value FROM app.down"));
      assertEquals("one", target.value("SELECT slug FROM app.slugs"));
    }
  }

  /** Babelfish is a fork of the server, which no extension makes up for. */
  @Test
  void otherPeoplesArchivesRestoreIntoAnEmptyDatabase() throws IOException {
    List<Path> archives = Fixtures.corpus("v*");
    try (Server server = Server.builder().withPostgis().start()) {
      for (Path archive : archives) {
        int expected = archive.toString().contains("babelfish") ? 1 : 0;
        new Dump(archive).adapt(server.newDatabase(), "").exited(expected);
        new Dump(archive).adapt(server.database("postgres"), "-C --clean -j2").exited(expected);
      }
    }
  }
}
