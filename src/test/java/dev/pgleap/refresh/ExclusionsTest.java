package dev.pgleap.refresh;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.testing.Database;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Result;
import dev.pgleap.testing.Scratch;
import dev.pgleap.testing.Server;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ExclusionsTest {
  private static final Database SOURCE =
      Server.shared()
          .newDatabase()
          .execute(
              """
              CREATE TABLE log (id serial PRIMARY KEY, n integer GENERATED ALWAYS AS IDENTITY);
              INSERT INTO log DEFAULT VALUES;
              COMMENT ON COLUMN log.id IS 'x';
              GRANT SELECT ON log TO pg_monitor;
              CREATE TABLE events (id integer PRIMARY KEY, n integer) PARTITION BY RANGE (id);
              CREATE INDEX ON events (n);
              CREATE TABLE low PARTITION OF events FOR VALUES FROM (0) TO (10);
              CREATE TABLE high PARTITION OF events DEFAULT PARTITION BY RANGE (id);
              CREATE TABLE highest PARTITION OF high DEFAULT;
              INSERT INTO events VALUES (1), (11);
              CREATE TABLE animal (id integer);
              CREATE TABLE dog () INHERITS (animal);
              INSERT INTO dog VALUES (1);

              CREATE TABLE banned (id integer PRIMARY KEY, why text);
              CREATE VIEW reasons AS SELECT id, why FROM banned GROUP BY id;
              CREATE MATERIALIZED VIEW counted AS SELECT count(*) FROM reasons;
              CREATE FUNCTION why(banned) RETURNS text LANGUAGE sql AS 'SELECT $1.why';
              CREATE TABLE posts (id integer, author integer REFERENCES banned);
              INSERT INTO posts VALUES (1);
              ALTER TABLE posts ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
              CREATE POLICY everyone ON posts USING (true);
              CREATE POLICY hide ON posts AS RESTRICTIVE USING (author NOT IN (SELECT id FROM banned));
              CREATE VIEW feed AS TABLE posts;
              GRANT SELECT ON posts, feed TO pg_monitor;
              GRANT UPDATE (id) ON posts TO PUBLIC
              """);
  private static final Path ARCHIVE =
      SOURCE.dump(Scratch.folder().resolve("all.dump"), "--statistics");

  private final Database target = Server.shared().newDatabase();

  @ParameterizedTest
  @ValueSource(
      strings = {
        "--exclude-table=public.lo?",
        "--exclude-table=log*",
        "--exclude-table=*_seq",
        "--exclude-table=(low|dog|counted|feed)",
        "--exclude-table-and-children=(events|animal)",
        "--exclude-table-and-children=high",
        "--exclude-table-data-and-children=(events|animal|log|counted)"
      })
  void theResultIsThatOfPgDump(String option) {
    Path judged = SOURCE.dump(Scratch.folder().resolve("judged.dump"), option);
    String key = "--restrict-key=k";
    Result ours = Pgleap.run("-f-", key, "--no-statistics", option, ARCHIVE).succeeded();
    assertThat(ours.out().lines().sorted())
        .isEqualTo(Pgleap.run("-f-", key, judged).out().lines().sorted().toList());
    assertThat(ours.err()).isEmpty();
    restore(option, "-j2");
  }

  @ParameterizedTest
  @ValueSource(strings = {"-1", "-j2", "--resume"})
  void dependentsAreListedAndAccessDoesNotWiden(String mode) {
    target.execute("ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO pg_monitor");
    assertThat(restore("--exclude-table=banned", mode))
        .contains(
            "view public.reasons, which depends on the excluded table public.banned",
            "materialized view public.counted",
            "function public.why",
            "foreign key posts_author_fkey",
            "policy hide",
            "withholding the grants on table public.posts",
            "withholding the grants on view public.feed")
        .doesNotContain("banned_pkey");
    assertThat(
            target.value(
                """
                SELECT to_regclass('reasons'), has_table_privilege('pg_monitor', 'log', 'SELECT'),
                  has_any_column_privilege('pg_monitor', 'posts', 'SELECT, UPDATE'),
                  has_table_privilege('pg_monitor', 'feed', 'SELECT'), count(*) FROM posts
                """))
        .isEqualTo("null|t|f|f|1");
  }

  @Test
  void partitionsOutliveTheirParentButInheritanceChildrenCannot() {
    assertThat(restore("--exclude-table=(events|animal)")).contains("leaving out table public.dog");
    assertThat(target.value("SELECT (SELECT id FROM low), id FROM high")).isEqualTo("1|11");
    assertThat(target.value("SELECT count(*) FROM pg_indexes WHERE tablename = 'low'"))
        .isEqualTo("2");
  }

  @Test
  void rowsAloneAreMatchedByTheirTablesName() {
    Path rows = SOURCE.dump(Scratch.folder().resolve("rows.dump"), "-a");
    assertThat(Pgleap.run("-f-", "--exclude-table=dog", rows).succeeded().out())
        .contains("COPY public.low")
        .doesNotContain("public.dog");
    assertThat(Pgleap.run("-f-", "--exclude-table-and-children=animal", rows).exited(1).err())
        .contains("cannot tell a table's children");
  }

  @Tag("slow")
  @Test
  void whateverIsExcludedTheRestRestores() {
    Path archive =
        target
            .load("globals")
            .load("rich")
            .dump(Scratch.folder().resolve("rich.dump"), "--statistics", "--no-subscriptions");
    List<String> relations =
        target.query(
            "SELECT oid::regclass FROM pg_class WHERE oid >= 16384 AND relkind IN ('r', 'p', 'v', 'm', 'S', 'f') ORDER BY relname");
    Random random = new Random(1);
    for (int round = 0; round < 12; round++) {
      List<String> options =
          relations.stream()
              .filter(name -> random.nextInt(5) == 0)
              .map(name -> "--exclude-table=" + name)
              .toList();
      String into = Server.shared().newDatabase().conninfo();
      assertThat(Pgleap.run("-d", into, options, archive).succeeded().err())
          .doesNotContain("matches no");
    }
  }

  private String restore(Object... options) {
    return Pgleap.run("-d", target.conninfo(), options, ARCHIVE).succeeded().err();
  }
}
