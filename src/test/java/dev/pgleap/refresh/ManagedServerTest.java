package dev.pgleap.refresh;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.testing.Database;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Result;
import dev.pgleap.testing.Scratch;
import dev.pgleap.testing.Server;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Restores by a user who has CREATEROLE and CREATEDB, as on a managed server. */
class ManagedServerTest {
  private static final String ODD = "\"it's \"\"a\"\" \\ $pgleap$ %I\"";
  private static final String ROLES = "app, tables, lender, reader, " + ODD;
  private static final String SCHEMA =
      """
      CREATE SCHEMA "s'%s" AUTHORIZATION app;
      GRANT USAGE ON SCHEMA "s'%s" TO lender, tables;
      CREATE TABLE "s'%s".t (id serial PRIMARY KEY, note text, more text);
      INSERT INTO "s'%s".t (note) VALUES ('a'), ('b');
      ALTER TABLE "s'%s".t OWNER TO tables;
      CREATE TABLE child (id integer GENERATED ALWAYS AS IDENTITY, t integer REFERENCES "s'%s".t);
      INSERT INTO child (t) VALUES (1);
      ALTER TABLE child OWNER TO ODD;
      CREATE TYPE mood AS ENUM ('ok');
      ALTER TYPE mood OWNER TO lender;
      CREATE FUNCTION f() RETURNS integer LANGUAGE sql SECURITY DEFINER AS 'SELECT 1';
      ALTER FUNCTION f() OWNER TO ODD;
      REVOKE ALL ON FUNCTION f() FROM PUBLIC;
      CREATE MATERIALIZED VIEW m AS SELECT count(*) FROM "s'%s".t;
      ALTER MATERIALIZED VIEW m OWNER TO tables;
      CREATE STATISTICS "s'%s".one ON id, note FROM "s'%s".t;
      CREATE STATISTICS "s'%s".two ON id, t FROM child;
      ALTER STATISTICS "s'%s".one OWNER TO tables;
      ALTER STATISTICS "s'%s".two OWNER TO ODD;
      CREATE PUBLICATION p FOR TABLE child;
      ALTER PUBLICATION p OWNER TO ODD;
      ALTER TABLE child ENABLE ROW LEVEL SECURITY;
      CREATE POLICY mine ON child TO ODD USING (true);
      ALTER DEFAULT PRIVILEGES FOR ROLE tables IN SCHEMA "s'%s" GRANT SELECT ON TABLES TO reader;
      GRANT SELECT ON "s'%s".t TO lender WITH GRANT OPTION;
      GRANT SELECT ON "s'%s".t TO ODD;
      GRANT SELECT (note) ON "s'%s".t TO app;
      SET ROLE lender;
      GRANT SELECT ON "s'%s".t TO reader
      """
          .replace("ODD", ODD);

  @ParameterizedTest
  @ValueSource(strings = "18")
  void everyObjectGetsItsOwnerAndNoRoleKeepsMoreThanItHad(String version) {
    try (Server server = Server.builder().version(version).start()) {
      Database postgres = server.database("postgres");
      postgres.execute("CREATE ROLE admin LOGIN CREATEROLE CREATEDB");
      for (String role : ROLES.split(", ", -1)) {
        postgres.execute("CREATE ROLE " + role);
      }
      Database source = server.newDatabase("OWNER app").execute(SCHEMA);
      Path archive = source.dump(Scratch.folder().resolve("managed.dump"));
      String asDumped = source.snapshot();
      forget(source);

      // Like pg_restore's, a script sets what older servers lack.
      String script = version.equals("18") ? "script" : "-e";
      for (String mode : List.of("-1", "-j3", "--resume", "--role=admin", script)) {
        Database target = server.newDatabase("OWNER admin");
        String admin = target.conninfo() + (mode.startsWith("--role") ? "" : " user=admin");
        Result result =
            mode.equals("script")
                ? target
                    .psql("-d", admin)
                    .stdin(Pgleap.run("-f-", "--create-roles", archive).succeeded().bytes())
                    .run()
                : Pgleap.run("-d", admin, "--create-roles", mode, archive);
        assertThat(result.succeeded().err())
            .contains("granted role tables to admin")
            .doesNotContain("granted role reader");
        assertSameDump(asDumped, target);
        forget(target);
      }

      String admin = postgres.conninfo() + " user=admin";
      Database copy = server.database("copy");
      for (String mode : List.of("--resume", "-j2")) {
        List<String> refresh = List.of("-Cc", "--if-exists", "--rename-database=copy", "--analyze");
        Pgleap.run("-d", admin, "--create-roles", refresh, mode, archive).succeeded();
        assertSameDump(asDumped, copy);
      }
      assertThat(copy.value("SELECT datdba::regrole FROM pg_database WHERE datname = 'copy'"))
          .isEqualTo("app");

      // The memberships must be there before the drops.
      postgres.execute("REVOKE lender, tables FROM admin GRANTED BY admin");
      Pgleap.run(
              "-d",
              copy.conninfo() + " user=admin",
              "--create-roles",
              "-c1",
              "-n",
              "public",
              archive)
          .succeeded();

      String owned = server.newDatabase("OWNER admin").conninfo() + " user=admin";
      assertThat(
              Pgleap.run("-d", owned, "--create-roles", "--map-role=tables=postgres", archive)
                  .exited(1)
                  .err())
          .contains("could not grant role postgres to admin", "--map-role");
    }
  }

  @Tag("slow")
  @ParameterizedTest
  @ValueSource(strings = {"14", "16"})
  void soItIsOnOlderServers(String version) {
    everyObjectGetsItsOwnerAndNoRoleKeepsMoreThanItHad(version);
  }

  /** Shows the lines that differ first, since a dump is long. */
  private static void assertSameDump(String expected, Database database) {
    String actual = database.snapshot();
    assertThat(actual.lines().filter(line -> !expected.contains(line))).isEmpty();
    assertThat(expected.lines().filter(line -> !actual.contains(line))).isEmpty();
    assertThat(actual).isEqualTo(expected);
  }

  private static void forget(Database database) {
    Database postgres = database.server().database("postgres");
    postgres.execute("DROP DATABASE " + database.name() + " (FORCE)");
    postgres.execute("DROP ROLE " + ROLES);
  }
}
