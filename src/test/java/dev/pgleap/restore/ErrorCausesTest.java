package dev.pgleap.restore;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.plan.target.Cause;
import dev.pgleap.testing.Database;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Result;
import dev.pgleap.testing.Server;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each real refusal gets its cause and cure, and its consequences are summed up under it. */
class ErrorCausesTest {
  private final Database source = Server.shared().newDatabase();
  private final Database target = Server.shared().newDatabase();

  @TempDir Path folder;
  private Reports report;

  @BeforeEach
  void nameTheReport() {
    report = new Reports(folder.resolve("report.json"));
  }

  @Test
  void whatFollowsFromAMissingTypeIsSummedUp() {
    source.execute(
        """
        CREATE TYPE mood AS ENUM ('calm');
        CREATE TABLE t (id serial PRIMARY KEY, m mood);
        CREATE VIEW v AS SELECT id FROM t;
        COMMENT ON VIEW v IS 'two steps away';
        INSERT INTO t (m) VALUES ('calm');
        """);
    Path archive = dump("-t", "t", "-t", "v");
    String err = restore(archive).err();
    List<String> errors = report.findings("errors");
    assertThat(errors.get(0)).isEqualTo("type-missing t");
    assertThat(errors.subList(1, errors.size()))
        .contains("follows-earlier-error VIEW v t")
        .allMatch(error -> error.matches("follows-earlier-error .* t"));
    assertThat(err)
        .containsOnlyOnce("ERROR:")
        .contains("hint: " + Cause.TYPE_MISSING.cure())
        .contains("table public.t: " + (errors.size() - 1) + ", in the rows of public.t")
        .contains("errors ignored on restore: " + errors.size());
    String verbose =
        Pgleap.run("-v", "-d", Server.shared().newDatabase().conninfo(), archive).err();
    assertThat(verbose.lines().filter(line -> line.contains("ERROR:"))).hasSameSizeAs(errors);
    assertThat(restore(archive, "-e", "-c", "--if-exists").err())
        .contains("hint: " + Cause.TYPE_MISSING.cure());
    assertThat(restore(archive, "--adapt").err())
        .contains("hint: create the type first, or install the extension that has it\n");
  }

  @Test
  void noCureNamesAdaptAfterItWasGiven() {
    assertThat(List.of(Cause.values()))
        .map(Cause::cureAfterAdapting)
        .noneMatch(c -> c.contains("--adapt"));
  }

  @Test
  void aKeyToATableThatDidNotLoadHasNoOrphansOfItsOwn() {
    source.execute(
        """
        CREATE FUNCTION inner_check(int) RETURNS boolean LANGUAGE sql IMMUTABLE AS 'SELECT true';
        CREATE FUNCTION outer_check(int) RETURNS boolean LANGUAGE sql IMMUTABLE
          AS 'SELECT inner_check($1)';
        CREATE TABLE lost (id int PRIMARY KEY CHECK (outer_check(id)));
        CREATE TABLE bare (id int PRIMARY KEY);
        CREATE TABLE x (l int REFERENCES lost);
        CREATE TABLE y (b int REFERENCES bare);
        INSERT INTO lost VALUES (1); INSERT INTO bare VALUES (1);
        INSERT INTO x VALUES (1); INSERT INTO y VALUES (1);
        """);
    restore(dump("--exclude-table-data=bare"));
    assertThat(report.findings("errors"))
        .containsExactly(
            "search-path lost", "follows-earlier-error x x_l_fkey lost", "orphan-rows y y_b_fkey");
  }

  @Test
  void aMissingOwnerHidesNoOtherError() throws IOException {
    source.execute(
        """
        CREATE ROLE causes_owner;
        CREATE SCHEMA s AUTHORIZATION causes_owner;
        CREATE COLLATION public.plain FROM "C";
        CREATE TABLE s.t (a text COLLATE public.plain);
        GRANT USAGE ON SCHEMA s TO causes_owner WITH GRANT OPTION;
        """);
    Path archive = replace(dump("-s", "-n", "s"), "causes_owner", "causes_other");
    assertThat(restore(archive).err()).containsOnlyOnce("role \"causes_other\" does not exist");
    assertThat(report.findings("errors"))
        .contains("role-missing s", "role-missing SCHEMA s", "collation-missing t");
  }

  @Test
  void whatExistsExplainsItsKeyButNotItsNeighbours() {
    String schema = "CREATE SCHEMA s; CREATE TABLE s.t (id int PRIMARY KEY);";
    source.execute(schema);
    target.execute(schema);
    assertThat(restore(dump("-s")).err()).containsOnlyOnce(Cause.ALREADY_EXISTS.cure());
    assertThat(report.findings("errors"))
        .containsExactly(
            "already-exists s", "already-exists t", "follows-earlier-error t t_pkey t");
  }

  @Test
  void anExtensionThatIsNotInstalled() throws IOException {
    source.execute("CREATE EXTENSION hstore; CREATE TABLE t (h hstore)");
    restore(replace(dump("-s"), "EXISTS hstore", "EXISTS absent"));
    assertThat(report.findings("errors"))
        .startsWith("extension-unavailable hstore")
        .contains("follows-earlier-error t hstore");
  }

  @Test
  void aLocaleThatIsMissingIsTheOneCause() throws IOException {
    Database odd = Server.shared().newDatabase("LOCALE 'C'");
    Path archive = replace(odd.dump(folder.resolve("odd.dump"), "-Fc"), "= 'C'", "= 'Q'");
    target.execute("DROP DATABASE " + odd.name());
    assertThat(restore(archive, "-C").err()).doesNotContain("flushed", "use -C");
    assertThat(report.findings("errors")).startsWith("locale-missing " + odd.name());
  }

  @Test
  void privilegesAreToldApartAndNoPasswordIsKept() {
    source.execute(
        """
        CREATE FOREIGN DATA WRAPPER w;
        CREATE SERVER far FOREIGN DATA WRAPPER w;
        CREATE USER MAPPING FOR PUBLIC SERVER far OPTIONS (password 'hunter2');
        CREATE TABLE t ();
        CREATE ROLE causes_tenant;
        """);
    restore(dump("-s"), "-O", "--role=causes_tenant");
    assertThat(report.findings("errors"))
        .contains("superuser-needed w", "follows-earlier-error far w", "not-permitted t")
        .anyMatch(error -> error.contains("USER MAPPING"));
    assertThat(report.text()).doesNotContain("hunter2");
  }

  private Path dump(String... options) {
    List<Object> all = new ArrayList<>(List.of(options));
    all.add("-Fc");
    return source.dump(folder.resolve("source.dump"), all.toArray());
  }

  private Result restore(Path archive, String... options) {
    List<Object> arguments = new ArrayList<>(List.of(options));
    arguments.addAll(List.of(report.option(), "-d", target.conninfo(), archive));
    return Pgleap.run(arguments.toArray()).exited(1);
  }

  /** Stands in for another server's names; the two are of one length. */
  private static Path replace(Path archive, String from, String to) throws IOException {
    String bytes = Files.readString(archive, StandardCharsets.ISO_8859_1);
    return Files.writeString(archive, bytes.replace(from, to), StandardCharsets.ISO_8859_1);
  }
}
