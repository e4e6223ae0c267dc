package dev.pgleap.compare;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.Archive;
import dev.pgleap.api.Comparison;
import dev.pgleap.api.Comparison.Change;
import dev.pgleap.api.Comparison.Difference;
import dev.pgleap.api.Comparison.Value;
import dev.pgleap.api.ConnectionOptions;
import dev.pgleap.api.RestoreOptions;
import dev.pgleap.progress.Observers;
import dev.pgleap.progress.Stop;
import dev.pgleap.testing.Database;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Result;
import dev.pgleap.testing.Server;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DiffRowsTest {
  @TempDir Path folder;
  private int dumps;

  private Path dump(Database database, Object... options) {
    return database.dump(folder.resolve(++dumps + ".dump"), options);
  }

  private static Result diff(Path dump, Database database, Object... options) {
    return Pgleap.run("diff", dump, "-d", database.conninfo(), options);
  }

  private static List<Difference> rows(Path dump, Database database) throws IOException {
    List<Difference> rows = new ArrayList<>();
    RestoreOptions table = RestoreOptions.builder().table("t").build();
    try (Archive archive = Archive.open(dump);
        Comparison found = archive.diff(ConnectionOptions.of(database.conninfo()), table)) {
      found.rows(found.tables().get(0), rows::add);
      assertThat(found.equal()).isEqualTo(rows.isEmpty());
    }
    return rows;
  }

  @Test
  void noticesAnySingleChangedValue() throws IOException {
    Database live =
        Server.shared()
            .newDatabase()
            .execute(
                """
                CREATE TABLE t (id int PRIMARY KEY, n numeric, f float8, at timestamptz, b bytea,
                                list int[], note text, long text);
                INSERT INTO t SELECT n, n, 1.0 / n, '2024-03-31 00:30+00', 'a', ARRAY[n], 'x',
                                     repeat('long', 5000) FROM generate_series(1, 50) n;
                CREATE TABLE original AS TABLE t""");
    Path dump = dump(live);
    Random random = new Random(17);
    for (String change :
        List.of(
            "n = n * 1.0",
            "f = f * (1 + 3e-16)",
            "at = at + '1 microsecond'",
            "b = 'b'",
            "list = list || NULL::int",
            "note = 'x '",
            "note = NULL",
            "long = overlay(long PLACING '!' FROM 19999)")) {
      int id = 1 + random.nextInt(50);
      live.execute("TRUNCATE t; INSERT INTO t SELECT * FROM original ORDER BY md5(id::text)");
      live.execute("UPDATE t SET " + change + " WHERE id = " + id);
      List<Difference> rows = rows(dump, live);
      assertThat(rows).as(change).extracting(Difference::name).containsExactly("id=" + id);
      assertThat(rows.get(0).values())
          .extracting(Value::name)
          .containsExactly(change.split(" ", 2)[0]);
    }
  }

  @Test
  void tellsNullFromEmptyAndCountsDuplicates() throws IOException {
    Database live =
        Server.shared()
            .newDatabase()
            .execute(
                "CREATE TABLE t (a text, b text); INSERT INTO t VALUES (NULL, 'x'), ('ab', 'c')");
    Path dump = dump(live);
    for (String other : List.of("''", "'\\N'")) {
      live.execute("UPDATE t SET a = " + other + " WHERE b = 'x'");
      assertThat(diff(dump, live, "-t", "t").exited(1).out())
          .contains("removed  a NULL, b 'x'", "added    a " + other + ", b 'x'");
    }
    live.execute("TRUNCATE t; INSERT INTO t VALUES ('a', 'bc'), (NULL, 'x')");
    diff(dump, live).exited(1);
    // Two more of one row would cancel out in a digest by XOR.
    live.execute(
        "TRUNCATE t; INSERT INTO t VALUES ('ab', 'c'), (NULL, 'x'), (NULL, 'x'), (NULL, 'x')");
    assertThat(rows(dump, live))
        .extracting(Difference::change)
        .containsExactly(Change.ADDED, Change.ADDED);
    Path three = dump(live);
    live.execute(
        "TRUNCATE t; INSERT INTO t VALUES ('ab', 'c'), ('ab', 'c'), ('ab', 'c'), (NULL, 'x')");
    assertThat(Pgleap.run("diff", three, dump(live)).exited(1).out())
        .contains("differs  public.t: 4 rows");
  }

  @Test
  void listsRowsByKeyOverTheSharedColumns() {
    Database live =
        Server.shared()
            .newDatabase()
            .execute(
                """
                CREATE TABLE t (v text, id int PRIMARY KEY);
                INSERT INTO t SELECT 'old', generate_series(1, 20)""");
    Path dump = dump(live);
    live.execute(
        """
        DELETE FROM t WHERE id = 9; UPDATE t SET v = E'it''s\\nnew' WHERE id = 10;
        INSERT INTO t VALUES (NULL, 100); ALTER TABLE t DROP CONSTRAINT t_pkey, ADD extra int;
        INSERT INTO t VALUES ('old', 2)""");
    assertThat(diff(dump, live, "-t", "public.t").exited(1).out())
        .contains(
            "changed  TABLE public.t\n    column extra: none -> integer\n",
            "removed  CONSTRAINT public.t t_pkey\n",
            """
            , without the unshared extra
                added    id=2: v 'old', id '2'
                removed  id=9: v 'old', id '9'
                changed  id=10: v 'old' -> 'it''s\\nnew'
                added    id=100: v NULL, id '100'
            """);
    assertThat(diff(dump, live, "-t", "t", "--json").exited(1).out().replaceAll("\\s", ""))
        .startsWith("{\"equal\":false,")
        .contains(
            "{\"change\":\"changed\",\"type\":\"ROW\",\"name\":\"id=10\",\"values\":"
                + "[{\"name\":\"v\",\"first\":\"old\",\"second\":\"it's\\nnew\"}]}");
  }

  @Test
  void settingsAndEncodingsAreNoDifference() {
    Database live =
        Server.shared()
            .newDatabase()
            .execute(
                """
                CREATE DOMAIN moment AS timestamptz(3); CREATE TYPE visit AS (who text, at moment);
                CREATE TYPE span AS RANGE (subtype = timestamptz);
                CREATE TABLE "zoë" (at timestamptz DEFAULT '2024-06-01 00:00+00', d moment, list moment[],
                  r tstzrange, v visit, s span, m span_multirange, b bytea, i interval, note text);
                CREATE TABLE heir () INHERITS ("zoë");
                INSERT INTO heir SELECT t, t, ARRAY[t], tstzrange(t, NULL), ('é', t)::visit, span(t, NULL),
                    span_multirange(span(t, NULL)), '\\x005c27ff41', '1 day 2 hours', 'é'
                  FROM unnest('{2024-12-31 23:30:00.12+00, 1800-01-01 00:00+00, 0044-03-15 12:00+00 BC,
                                0001-01-01 00:00+00, infinity, NULL}'::timestamptz[]) t""");
    Path plain = dump(live);
    live.execute(
        """
        ALTER DATABASE %s SET timezone = 'America/St_Johns'; ALTER DATABASE %1$s SET bytea_output = escape;
        ALTER DATABASE %1$s SET intervalstyle = iso_8601"""
            .formatted(live.name()));
    Path odd = dump(live, "-E", "LATIN1");
    Pgleap.run("diff", plain, odd).succeeded();
    diff(odd, live).succeeded();
    diff(plain, live).succeeded();
    live.execute("UPDATE heir SET note = '日本' WHERE at = 'infinity'");
    assertThat(diff(odd, live, "-t", "heir").exited(1).out()).contains("note 'é'", "note '日本'");
  }

  @Test
  void theLayoutOfPartitionsIsNoDifference() {
    Database live =
        Server.shared()
            .newDatabase()
            .execute(
                """
                CREATE TABLE t (id int PRIMARY KEY, v text CHECK (v <> '')) PARTITION BY RANGE (id);
                CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (5);
                CREATE TABLE high (v text CONSTRAINT t_v_check CHECK (v <> ''), id int NOT NULL);
                ALTER TABLE t ATTACH PARTITION high DEFAULT; CREATE INDEX ON t (v);
                INSERT INTO t SELECT n, 'v' || n FROM generate_series(1, 9) n""");
    Path partitioned = dump(live);
    Pgleap.run("diff", partitioned, dump(live, "--load-via-partition-root", "--inserts"))
        .succeeded();
    diff(dump(live, "-a"), live, "-t", "t").succeeded();
    live.execute("UPDATE t SET v = 'new' WHERE id = 7");
    diff(partitioned, live, "-t", "low").succeeded();
    diff(partitioned, live, "--exclude-table-data=high").succeeded();
    assertThat(diff(partitioned, live, "-a", "-t", "t").exited(1).out())
        .contains("changed  id=7: v 'v7' -> 'new'");
    live.execute(
        """
        DROP TABLE t; CREATE TABLE t (id int PRIMARY KEY, v text CHECK (v <> '')); CREATE INDEX ON t (v);
        INSERT INTO t SELECT n, 'v' || n FROM generate_series(9, 1, -1) n""");
    assertThat(diff(partitioned, live).succeeded().err()).contains("public.high, public.low");
    Pgleap.run("diff", partitioned, dump(live)).succeeded();
  }

  @Test
  void allJobsReadOneSnapshotAndNoRowIsHidden() throws Exception {
    Database live =
        Server.shared()
            .newDatabase()
            .execute(
                """
                CREATE TABLE a AS SELECT 1 n; CREATE TABLE b AS SELECT 1 n; CREATE TABLE c AS SELECT 1 n;
                GRANT SELECT ON a, b, c TO pg_monitor; ALTER TABLE c ENABLE ROW LEVEL SECURITY""");
    Path dump = dump(live);
    try (Connection writer = live.connect();
        Statement statement = writer.createStatement()) {
      statement.execute("BEGIN; LOCK TABLE a, b, c; DELETE FROM a; DELETE FROM b; DELETE FROM c");
      CompletableFuture<Result> run = CompletableFuture.supplyAsync(() -> diff(dump, live, "-j3"));
      live.await(
          "EXISTS (SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'relation')");
      statement.execute("COMMIT");
      run.get().succeeded();
    }
    String limited = live.conninfo() + " options='-c role=pg_monitor'";
    assertThat(Pgleap.run("diff", dump, "-d", limited).exited(2).err())
        .contains("could not read the rows of public.c", "row-level security");
  }

  @Test
  void sortsMoreThanFitsItsMemory() throws IOException {
    Random random = new Random(5);
    List<byte[]> records = new ArrayList<>();
    List<byte[]> sorted = new ArrayList<>();
    try (Stop stop = new Stop(Observers.NONE);
        RecordSorter sorter = new RecordSorter(200, stop)) {
      for (int count = 0; count < 3000; count++) {
        byte[] record = new byte[count == 7 ? 100_000 : random.nextInt(20)];
        random.nextBytes(record);
        records.add(record);
        sorter.add(record);
      }
      sorter.drain(sorted::add);
    }
    records.sort(Arrays::compareUnsigned);
    assertThat(sorted).containsExactlyElementsOf(records);
  }
}
