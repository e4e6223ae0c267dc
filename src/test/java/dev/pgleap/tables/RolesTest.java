package dev.pgleap.tables;

import static dev.pgleap.tables.Live.assertSameDump;
import static dev.pgleap.tables.Live.assertSays;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.pgleap.testing.Database;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Scratch;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RolesTest {
  private static final String ROLES =
      "gone_owner, \"Gone \"\"reader\"\"\", gone_grantor, gone_policy, gone_defaults";

  private static Path archive = Path.of("");
  private static String asDumped = "";

  private final Database db = Live.empty();

  @BeforeAll
  static void dumpAndForgetTheRoles() {
    Database source = Live.empty();
    for (String role : ROLES.split(", ", -1)) {
      source.execute("CREATE ROLE " + role + " LOGIN");
    }
    source.execute(
        """
        CREATE TABLE "to" (id integer);
        ALTER TABLE "to" OWNER TO gone_owner;
        GRANT SELECT ON "to" TO gone_grantor WITH GRANT OPTION;
        GRANT INSERT ON "to" TO PUBLIC, pg_monitor;
        CREATE POLICY p ON "to" TO gone_policy USING (id IS DISTINCT FROM id);
        CREATE FUNCTION secret() RETURNS integer LANGUAGE sql SECURITY DEFINER AS 'SELECT 1';
        REVOKE ALL ON FUNCTION secret() FROM PUBLIC;
        ALTER DEFAULT PRIVILEGES FOR ROLE gone_defaults REVOKE ALL ON TYPES FROM PUBLIC;
        SET ROLE gone_grantor;
        GRANT SELECT ON "to" TO "Gone ""reader""\"
        """);
    archive = source.dump(Scratch.folder().resolve("roles.dump"));
    asDumped = source.snapshot();
    forgetRoles(source);
  }

  private static void forgetRoles(Database user) {
    Database postgres = user.server().database("postgres");
    postgres.execute("DROP DATABASE " + user.name() + " (FORCE)");
    postgres.execute("DROP ROLE IF EXISTS " + ROLES);
  }

  @AfterEach
  void forgetRoles() {
    forgetRoles(db);
  }

  @ParameterizedTest
  @ValueSource(strings = {"-1", "-j2", "--resume"})
  void missingRolesAreCreatedWithoutLoginAndOthersKept(String mode) {
    db.execute("CREATE ROLE gone_policy LOGIN");
    Live.restore(archive, db, "--create-roles", mode).succeeded();
    assertSameDump(asDumped, db.snapshot());
    assertEquals(
        "5|gone_policy",
        db.value(
            "SELECT count(*), string_agg(rolname, ',') FILTER (WHERE rolcanlogin) FROM pg_roles"
                + " WHERE rolname ILIKE 'gone%'"));
  }

  @Test
  void aScriptCreatesThemToo() {
    db.execute("CREATE ROLE gone_policy");
    byte[] script = Pgleap.run("-f", "-", "--create-roles", archive).succeeded().bytes();
    db.psql().stdin(script).run().succeeded();
    assertSameDump(asDumped, db.snapshot());
  }

  @Test
  void onlyTheRolesThatTheRestoreUsesAreCreated() {
    Live.restore(archive, db, "--create-roles", "-O", "-x", "--no-policies").succeeded();
    assertEquals("0", db.value("SELECT count(*) FROM pg_roles WHERE rolname ILIKE 'gone%'"));
  }

  @Test
  void otherwiseEachIsNamedOnceWithTheCure() {
    for (List<String> mode : List.of(List.of("--with-dependents", "-tto"), List.<String>of())) {
      String errors = Live.restore(archive, db, mode).exited(1).err();
      assertEquals(1, errors.lines().filter(line -> line.contains("gone_owner")).count(), errors);
      assertSays(errors, "--create-roles");
    }
  }
}
