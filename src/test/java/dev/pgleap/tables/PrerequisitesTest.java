package dev.pgleap.tables;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.pgleap.testing.Database;
import dev.pgleap.testing.Scratch;
import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a table needs, although its own entry in the archive does not depend on it. */
class PrerequisitesTest {
  private static final Path ARCHIVE =
      Live.empty()
          .execute(
              """
              CREATE EXTENSION btree_gist;
              CREATE EXTENSION unaccent;
              CREATE EXTENSION pgcrypto;
              CREATE TYPE state AS ENUM ('open');
              CREATE SEQUENCE shared_ids;

              CREATE FUNCTION span(integer) RETURNS int4range LANGUAGE sql IMMUTABLE
                AS 'SELECT int4range($1, $1 + 1)';
              CREATE TABLE bookings (room integer DEFAULT 1, hour integer DEFAULT 9,
                EXCLUDE USING gist (room WITH =, span(hour) WITH &&));
              CREATE TABLE prices (id integer DEFAULT 1, valid int4range DEFAULT '[1,2)',
                PRIMARY KEY (id, valid WITHOUT OVERLAPS));

              CREATE FUNCTION scramble(bigint) RETURNS bigint LANGUAGE sql AS 'SELECT $1 # 85';
              CREATE TABLE tickets (id bigserial);
              ALTER TABLE tickets ALTER id SET DEFAULT scramble(nextval('tickets_id_seq'));

              CREATE FUNCTION next_key() RETURNS text LANGUAGE plpgsql AS $$
                DECLARE first public.state := 'open';
                BEGIN RETURN digest(nextval('shared_ids')::text, 'sha256'); END $$;
              CREATE TABLE posts (key text DEFAULT next_key());

              CREATE FUNCTION plain(text) RETURNS text LANGUAGE sql IMMUTABLE
                AS $$SELECT public.unaccent('public.unaccent', $1)$$;
              CREATE TABLE people (name text DEFAULT 'Zoe');
              CREATE INDEX ON people (plain(name))
              """)
          .dump(Scratch.folder().resolve("prerequisites.dump"));

  @ParameterizedTest
  @CsvSource({
    "bookings, btree_gist",
    "prices, btree_gist",
    "tickets, ''",
    "posts, pgcrypto",
    "people, unaccent"
  })
  void theTableTakesRowsInAnEmptyDatabase(String table, String extensions) {
    Database db = Live.empty();
    Live.restore(ARCHIVE, db, "--with-dependents", "-t", table).succeeded();
    db.execute("INSERT INTO " + table + " DEFAULT VALUES");
    assertEquals(
        extensions,
        String.join(",", db.query("SELECT extname FROM pg_extension WHERE extname <> 'plpgsql'")));
  }
}
