package dev.pgleap.adapt;

import static dev.pgleap.adapt.Dump.ODD;
import static dev.pgleap.adapt.Dump.assertSaysOnce;
import static dev.pgleap.adapt.Dump.database;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.pgleap.testing.Database;
import dev.pgleap.testing.Fixtures;
import dev.pgleap.testing.Result;
import dev.pgleap.testing.Server;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WithoutSuperuserTest {
  private static final String ROWS_OF_ALL_TABLES =
      """
      SELECT c.oid::regclass::text || query_to_xml(
        format('SELECT t::text FROM ONLY %s t ORDER BY 1', c.oid::regclass), true, true, '')::text
      FROM pg_class c WHERE relkind IN ('r', 'm') AND relispopulated AND c.oid >= 16384 ORDER BY 1
      """;

  @TempDir Path folder;

  @Test
  void everyKindOfObjectRestoresAsOnAManagedServer() throws IOException {
    Dump dump = new Dump(Fixtures.archive("rich-18.dump"));
    try (Server server = Server.builder().start()) {
      Database admin =
          server.database("postgres").execute("CREATE ROLE admin LOGIN CREATEDB CREATEROLE");
      List<Database> targets = new ArrayList<>();
      for (String options : List.of("", "-1", "-j2 --resume")) {
        Database target = server.newDatabase("OWNER admin");
        Result result = dump.adapt(target.conninfo() + " user=admin", options).succeeded();
        assertSaysOnce(
            result,
            "left out event trigger",
            "type public.ticket as a domain",
            "role postgres keep");
        targets.add(target);
      }
      dump.adapt(targets.get(0).conninfo() + " user=admin", "--clean").succeeded();
      dump.adapt(admin.conninfo() + " user=admin", "-C").succeeded();

      Database bySuperuser = server.newDatabase();
      dump.adapt(bySuperuser, "").succeeded();
      for (Database target : targets) {
        assertEquals(bySuperuser.query(ROWS_OF_ALL_TABLES), target.query(ROWS_OF_ALL_TABLES));
        assertEquals(
            "rich_owner",
            target.value("SELECT tableowner FROM pg_tables WHERE tablename = 'customers'"));
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "-1", "-j2", "-e --resume"})
  void accessNeverWidens(String options) throws IOException {
    Database source =
        database(
            """
            CREATE FUNCTION allowed(int) RETURNS boolean LANGUAGE internal STRICT AS 'int4_bool';
            CREATE TABLE secret (id int, body text);
            INSERT INTO secret VALUES (0, 'hidden');
            ALTER TABLE secret ENABLE ROW LEVEL SECURITY;
            CREATE POLICY anyone ON secret USING (true);
            CREATE POLICY %1$s ON secret AS RESTRICTIVE USING (allowed(id));
            CREATE VIEW over_secret AS SELECT * FROM secret;
            CREATE TABLE open (id int);
            CREATE INDEX halfway ON open (id);
            CREATE VIEW as_owner AS SELECT * FROM open;
            CREATE FUNCTION definer() RETURNS int LANGUAGE sql SECURITY DEFINER RETURN 1;
            CREATE FUNCTION invoker() RETURNS int LANGUAGE sql LEAKPROOF RETURN 1;
            ALTER VIEW as_owner OWNER TO pg_monitor;
            ALTER FUNCTION definer OWNER TO pg_monitor;
            GRANT SELECT ON secret, over_secret, open, as_owner TO PUBLIC;
            GRANT UPDATE (body) ON secret TO PUBLIC;
            """
                .formatted(ODD));
    Database target =
        Dump.givenToTenant(database(""))
            .execute(
                "ALTER DEFAULT PRIVILEGES FOR ROLE adapt_tenant GRANT SELECT ON TABLES TO PUBLIC");

    Dump dump = Dump.of(folder, source);
    boolean interrupted = options.contains("--resume");
    if (interrupted) {
      dump.adaptAsTenant(target.execute("CREATE SEQUENCE halfway"), options).exited(1);
      target.execute("DROP SEQUENCE halfway");
    }

    Result result = dump.adaptAsTenant(target, options).succeeded();

    assertEquals(
        List.of("invoker", "open"),
        target.query(
            """
            SELECT relname FROM pg_class WHERE relnamespace = 'public'::regnamespace AND relkind <> 'i'
              AND has_any_column_privilege('public', oid, 'SELECT, UPDATE')
            UNION SELECT proname FROM pg_proc WHERE pronamespace = 'public'::regnamespace
              AND has_function_privilege('public', oid, 'EXECUTE') ORDER BY 1
            """));
    assertEquals("hidden", target.value("SELECT body FROM secret"));
    assertSaysOnce(result, "left out policy " + ODD, "grants on table public.secret");
    assertEquals(!interrupted, result.err().contains("grants on function public.definer()"));
  }

  @Test
  void rolesThatCannotBeCreatedAreDoneWithout() throws IOException {
    Database source =
        database(
            """
            CREATE ROLE adapt_gone;
            CREATE TABLE note AS SELECT 1 AS id;
            ALTER TABLE note OWNER TO adapt_gone;
            GRANT SELECT ON note TO pg_monitor WITH GRANT OPTION;
            CREATE FUNCTION own() RETURNS int LANGUAGE sql RETURN 1;
            REVOKE ALL ON FUNCTION own FROM PUBLIC;
            GRANT ALL ON FUNCTION own TO adapt_gone, pg_monitor;
            """);
    Dump dump = Dump.of(folder, source);
    source.execute("DROP OWNED BY adapt_gone; DROP ROLE adapt_gone");
    Database target = database("");

    assertSaysOnce(dump.adaptAsTenant(target, "").succeeded(), "left out role adapt_gone");

    assertEquals("1", target.value("SELECT id FROM note"));
    assertEquals(
        "{adapt_tenant=X/adapt_tenant,pg_monitor=X/adapt_tenant}",
        target.value("SELECT proacl FROM pg_proc WHERE proname = 'own'"));
  }

  @Test
  void whatATableNeedsIsNeverLeftOut() throws IOException {
    Database source =
        database(
            """
            CREATE FUNCTION allowed(int) RETURNS boolean LANGUAGE internal STRICT AS 'int4_bool';
            CREATE TABLE note (id int CHECK (allowed(id)));
            INSERT INTO note VALUES (1);
            """);

    Result result = Dump.of(folder, source).adaptAsTenant(database(""), "").exited(1);

    assertFalse(result.err().contains("left out"), result.err());
  }
}
