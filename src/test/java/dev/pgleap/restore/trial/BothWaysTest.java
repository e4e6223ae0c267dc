package dev.pgleap.restore.trial;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.testing.Database;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Result;
import dev.pgleap.testing.Server;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each kind of mismatch between an archive and its target gets one verdict, dry and for real. */
class BothWaysTest {
  private static final String BOOKS =
      """
      CREATE TABLE shelf (id serial PRIMARY KEY);
      CREATE TABLE book (id integer PRIMARY KEY, shelf integer REFERENCES shelf);
      """;
  private static final String FILLED =
      BOOKS + "INSERT INTO shelf VALUES (1), (2); INSERT INTO book VALUES (1, 2);";
  private static final String CYCLE =
      BOOKS + "ALTER TABLE shelf ADD first integer REFERENCES book;";
  private static final String NEEDS_PATH =
      """
      CREATE FUNCTION twice(integer) RETURNS integer IMMUTABLE LANGUAGE sql AS 'SELECT 2 * $1';
      CREATE FUNCTION doubled(integer) RETURNS integer IMMUTABLE LANGUAGE plpgsql
        AS 'BEGIN RETURN twice($1); END';
      """;
  private static final String PARTITIONED =
      """
      CREATE TABLE loan (day integer NOT NULL) PARTITION BY RANGE (day);
      CREATE TABLE loan_rest PARTITION OF loan DEFAULT;
      """;
  private static final String AS_OWNER = "SET ROLE librarian;";

  /**
   * @param problem what the dry run must say; empty if the restore works
   * @param adapts whether {@code --adapt} cures the problem
   */
  record Case(
      String name,
      String source,
      String dumpOptions,
      String target,
      String options,
      String problem,
      boolean adapts) {
    static Case of(String name, String source) {
      return new Case(name, source, "", "", "", "", false);
    }

    Case dumped(String with) {
      return new Case(name, source, with, target, options, problem, adapts);
    }

    Case into(String sql) {
      return new Case(name, source, dumpOptions, sql, options, problem, adapts);
    }

    Case intoItself() {
      return into(source);
    }

    Case with(String flags) {
      return new Case(name, source, dumpOptions, target, flags, problem, adapts);
    }

    Case fails(String words) {
      return new Case(name, source, dumpOptions, target, options, words, false);
    }

    Case failsUnlessAdapted(String words) {
      return new Case(name, source, dumpOptions, target, options, words, true);
    }

    @Override
    public String toString() {
      return name;
    }
  }

  static Stream<Case> cases() {
    return Stream.of(
        Case.of("an empty target", FILLED).with("-j2"),
        Case.of("schema public in the archive", FILLED).dumped("-n public").with("-e"),
        Case.of("another user's extension", "CREATE EXTENSION ltree")
            .intoItself()
            .with("-U librarian -O -c --if-exists"),
        Case.of("a partitioned key to drop", PARTITIONED + "ALTER TABLE loan ADD PRIMARY KEY (day)")
            .intoItself()
            .with("-c -1"),
        Case.of("a newer view to discard", FILLED)
            .into(FILLED + "CREATE VIEW newer AS TABLE book")
            .with("-c --discard-newer"),
        Case.of("rows in the order of the target's keys", FILLED).into(BOOKS).with("-a -j2"),
        Case.of(
            "a check that reads a later table",
            """
            CREATE TABLE z AS SELECT 1 AS id;
            CREATE FUNCTION known(integer) RETURNS boolean LANGUAGE sql
              AS 'SELECT $1 IN (SELECT id FROM public.z)';
            CREATE TABLE a (id integer CHECK (known(id))); INSERT INTO a VALUES (1)
            """),
        Case.of("a mapped owner", FILLED)
            .with("-U librarian --map-role=postgres=librarian --analyze"),
        Case.of("an owner that is missing", FILLED)
            .with("--map-role=postgres=nobody_yet")
            .failsUnlessAdapted("nobody_yet"),
        Case.of("an excluded table", FILLED).with("--exclude-table=shelf"),
        Case.of("rows as INSERTs", FILLED).dumped("--inserts").with("-1"),
        Case.of("a second run", FILLED).intoItself().fails("\"book\" already exists"),
        Case.of("drops of nothing", FILLED).with("-c").failsUnlessAdapted("does not exist"),
        Case.of("public with another owner", "ALTER SCHEMA public OWNER TO librarian;" + BOOKS)
            .intoItself()
            .with("-c"),
        Case.of(
                "a partition's key under a plain index",
                PARTITIONED
                    + "ALTER TABLE loan_rest ADD PRIMARY KEY (day); CREATE UNIQUE INDEX ON loan (day)")
            .intoItself()
            .with("-c"),
        Case.of("a newer view", FILLED)
            .into(FILLED + "CREATE VIEW newer AS TABLE book")
            .with("-c")
            .fails("view public.newer"),
        Case.of(
                "an extension's missing schema",
                "CREATE SCHEMA ext; CREATE EXTENSION ltree SCHEMA ext")
            .dumped("-N ext")
            .failsUnlessAdapted("\"ext\" does not exist"),
        Case.of("an extension's missing type", "CREATE EXTENSION ltree; CREATE TABLE t (p ltree)")
            .dumped("-t t")
            .failsUnlessAdapted("ltree"),
        Case.of(
                "a missing collation",
                "CREATE COLLATION pg_catalog.odd FROM \"C\"; CREATE TABLE t (a text COLLATE odd)")
            .failsUnlessAdapted("odd"),
        Case.of(
                "a check that needs a search path, on more rows than are tried",
                NEEDS_PATH
                    + "CREATE TABLE t (a integer CHECK (doubled(a) > 0), pad text);"
                    + "INSERT INTO t SELECT 1, repeat('x', 10000) FROM generate_series(1, 1000)")
            .failsUnlessAdapted("twice(integer) does not exist"),
        Case.of(
                "an index that needs a search path",
                NEEDS_PATH
                    + "CREATE TABLE t (a integer); CREATE INDEX ON t (doubled(a));"
                    + "ALTER FUNCTION doubled SET search_path = public; INSERT INTO t VALUES (1);"
                    + "ALTER FUNCTION doubled RESET search_path")
            .failsUnlessAdapted("twice(integer) does not exist"),
        Case.of(
                "orphans",
                BOOKS + "SET session_replication_role = replica; INSERT INTO book VALUES (1, 9)")
            .failsUnlessAdapted("book_shelf_fkey"),
        Case.of("a key to excluded rows", FILLED)
            .with("--exclude-table-data=shelf")
            .failsUnlessAdapted("book_shelf_fkey"),
        Case.of("excluded rows that no row refers to", BOOKS + "INSERT INTO book VALUES (1, NULL)")
            .with("--exclude-table-data=shelf"),
        Case.of(
            "a key to a row beyond the sample",
            BOOKS
                + "ALTER TABLE shelf ADD pad text; COMMENT ON CONSTRAINT book_shelf_fkey ON book IS 'x';"
                + "INSERT INTO shelf (pad) SELECT repeat('x', 10000) FROM generate_series(1, 1000);"
                + "INSERT INTO book VALUES (1, 1000)"),
        Case.of("rows for a missing table", FILLED).with("-a").fails("does not exist"),
        Case.of("rows for a missing column", FILLED)
            .into(BOOKS + "ALTER TABLE book DROP shelf")
            .with("-a")
            .fails("column \"shelf\""),
        Case.of("rows for another user's tables", FILLED)
            .into(BOOKS)
            .with("-a --role=librarian")
            .fails("permission denied for table book"),
        Case.of("keys for another user's tables", FILLED)
            .into("CREATE TABLE shelf (id integer); CREATE TABLE book (id integer, shelf integer)")
            .with("--section=post-data --role=librarian")
            .fails("must be owner of table book"),
        Case.of("another user's sequence", FILLED)
            .into(BOOKS + "GRANT ALL ON shelf, book TO librarian")
            .with("-a --role=librarian")
            .fails("permission denied for sequence"),
        Case.of(
                "a cycle without a superuser",
                CYCLE
                    + "INSERT INTO shelf VALUES (1); INSERT INTO book VALUES (1, 1);"
                    + "UPDATE shelf SET first = 1")
            .into(AS_OWNER + CYCLE)
            .with("-a --disable-triggers -U librarian")
            .failsUnlessAdapted("is a system trigger"),
        Case.of("an owner out of reach", FILLED)
            .with("-U librarian")
            .failsUnlessAdapted("postgres"),
        Case.of("a schema that the user may not write to", FILLED)
            .into("ALTER SCHEMA public OWNER TO postgres")
            .with("-U librarian -O")
            .fails("permission denied for schema public"),
        Case.of(
                "what only a superuser may create",
                """
                CREATE FUNCTION watch() RETURNS event_trigger LANGUAGE plpgsql AS 'BEGIN END';
                CREATE EVENT TRIGGER watch ON sql_drop EXECUTE FUNCTION watch()
                """)
            .with("-U librarian -O")
            .failsUnlessAdapted("event trigger"),
        Case.of("another user's tables to drop", FILLED)
            .intoItself()
            .with("-U librarian -O -c")
            .fails("must be owner"));
  }

  @BeforeAll
  static void createRole() {
    Server.shared().database("postgres").execute("CREATE ROLE librarian LOGIN");
  }

  @ParameterizedTest
  @MethodSource("cases")
  void theVerdictsAgree(Case test, @TempDir Path folder) {
    Database source = Server.shared().newDatabase().execute(test.source());
    Path archive = source.dump(folder.resolve("a.dump"), words(test.dumpOptions()));
    compare(test, archive, test.options(), test.problem());
    if (test.adapts()) {
      compare(test, archive, test.options() + " --adapt", "");
    } else if (!test.problem().isEmpty()) {
      compare(test, archive, test.options() + " --adapt", test.problem());
    }
  }

  private static void compare(Case test, Path archive, String options, String problem) {
    Database target = Server.shared().newDatabase("OWNER librarian").execute(test.target());
    String before = target.snapshot();
    Result dry = restore(target, archive, options + " --dry-run");
    assertThat(target.snapshot()).isEqualTo(before);
    Result real = restore(target, archive, options).exited(problem.isEmpty() ? 0 : 1);
    assertThat(dry.exitCode()).as("%s%s%s", dry.out(), dry, real).isEqualTo(real.exitCode());
    assertThat(dry.out())
        .containsSubsequence(problem.isEmpty() ? "No problems found." : "Would fail:", problem);
  }

  private static Result restore(Database target, Path archive, String options) {
    return Pgleap.runWith(
        target.environment(), new byte[0], "-d", target.name(), words(options), archive);
  }

  private static List<String> words(String options) {
    return Stream.of(options.split(" ", -1)).filter(word -> !word.isEmpty()).toList();
  }
}
