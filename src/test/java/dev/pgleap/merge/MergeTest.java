package dev.pgleap.merge;

import static dev.pgleap.merge.Shop.after;
import static dev.pgleap.merge.Shop.assertRefused;
import static dev.pgleap.merge.Shop.merge;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pgleap.Archive;
import dev.pgleap.api.Cancellation;
import dev.pgleap.api.MergeMode;
import dev.pgleap.api.RestoreOptions;
import dev.pgleap.api.RestoreReport;
import dev.pgleap.testing.Database;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Pooler;
import dev.pgleap.testing.Result;
import dev.pgleap.testing.Scratch;
import dev.pgleap.testing.Server;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.ds.PGSimpleDataSource;

class MergeTest {
  private static final List<String> UNDO =
      List.of("-t", "customers", "--merge=overwrite", "--undo-cascade");
  private static final List<String> MISSING_ORDERS = List.of("-t", "orders", "--merge=missing");

  @Test
  void missingRowsComeBackAndNewerOnesStay() {
    Database live =
        after(
            """
            DELETE FROM orders WHERE id > 100;
            UPDATE orders SET note = 'edited' WHERE id = 50;
            INSERT INTO orders (customer_id, placed) VALUES (1, now())
            """);
    Result result = merge(live, MISSING_ORDERS).succeeded();
    assertThat(result.err())
        .contains("public.orders: 20 inserted, 0 updated", "did not fire: trigger always on")
        .contains("may have reached public.items");
    assertThat(live.value("SELECT count(*), max(id), nextval('orders_id_seq') FROM orders"))
        .isEqualTo("121|121|122");
    assertThat(live.value("SELECT note FROM orders WHERE id = 50")).isEqualTo("edited");
    assertThat(live.value("SELECT count(*), (SELECT count(*) FROM log) FROM items"))
        .isEqualTo("300|0");
    assertThat(merge(live, MISSING_ORDERS).succeeded().err()).contains("0 inserted");
  }

  @Test
  void aTruncateIsUndoneWithItsSequencesAndTriggersAsBefore() {
    Database live = after("TRUNCATE customers RESTART IDENTITY CASCADE");
    merge(live, "-t", "customers", "--merge=missing", "--undo-cascade").succeeded();
    assertThat(live.snapshot()).isEqualTo(Shop.AS_DUMPED);
  }

  @Test
  void overwriteSeesChangesThatEqualityDoesNot() {
    Database live =
        after(
            """
            UPDATE customers SET credit = 1.5 WHERE id = 1;
            UPDATE customers SET email = lower(email) WHERE id = 2;
            UPDATE customers SET profile = '{"n": 3}' WHERE id = 3;
            UPDATE customers SET spot = point(4, 0.1000000001) WHERE id = 4;
            UPDATE orders SET note = nullif(note, '') WHERE id = 1;
            DELETE FROM tags; INSERT INTO tags VALUES ('gift', 1)
            """);
    assertThat(merge(live, "-tcustomers", "-torders", "-ttags", "--merge=overwrite").err())
        .contains("customers: 0 inserted, 4 updated", "orders: 0 inserted, 1 updated")
        .contains("tags: 1 inserted, 1 updated", "rule on_update on public.tags");
    assertThat(Shop.rows(live)).isEqualTo(Shop.DUMPED_ROWS);
  }

  @Test
  void aResetFreesAUniqueValueForAnInsertedRow() {
    Database live =
        after(
            """
            DELETE FROM customers WHERE id = 30;
            UPDATE customers SET email = 'User30@example.org' WHERE id = 1
            """);
    assertRefused(live, List.of("-tcustomers", "--merge=missing"), "customers_email_key", "taken");
    merge(live, UNDO).succeeded();
    assertThat(Shop.rows(live)).isEqualTo(Shop.DUMPED_ROWS);
  }

  @Test
  void aCascadeBringsOnlyWhatRefersToTheRestoredRows() {
    Database live =
        after("DELETE FROM customers WHERE id IN (5, 20); DELETE FROM orders WHERE id = 30");
    Result result =
        merge(
            live,
            "-tcustomers",
            "--merge=missing",
            "--undo-cascade",
            "--where=shout = 'ZOË 5'" + " OR shout = 'ZOë 5'");
    assertThat(result.succeeded().err())
        .contains("customers: 1 inserted", "orders: 4 inserted", "items: 12 inserted")
        .contains(
            "visits: 4 inserted", "lost their reference to a restored row of public.customers: 2");
    assertThat(live.value("SELECT count(*) FROM orders WHERE id = 30 OR customer_id = 20"))
        .isEqualTo("0");
  }

  @Test
  void overwriteGivesClearedReferencesBack() {
    Database live = after("DELETE FROM customers WHERE id = 5");
    assertThat(merge(live, UNDO, "--where=id = 5").succeeded().err())
        .contains("customers: 1 inserted, 0 updated, 2 linked again");
    assertThat(Shop.rows(live)).isEqualTo(Shop.DUMPED_ROWS);
  }

  @Test
  void aDryRunGivesTheCountsAndKeysAndChangesNothing() {
    Database live =
        after(
            """
            DELETE FROM customers WHERE id > 23; UPDATE customers SET name = '' WHERE id = 2;
            ALTER SEQUENCE orders_id_seq RESTART; ALTER TABLE orders ADD number serial
            """);
    String before = live.snapshot();
    assertThat(merge(live, UNDO, "--dry-run").succeeded().out())
        .contains("public.customers: 7 to insert, 1 to update", "public.items: 84 to insert")
        .contains("insert (id) = (24), (25), (26), (27), (28), ...", "update (id) = (2)\n");
    assertThat(live.snapshot()).isEqualTo(before);
    assertThat(merge(live, UNDO).succeeded().err())
        .contains("public.customers: 7 inserted, 1 updated", "public.items: 84 inserted");
  }

  @Test
  void keysAndChecksHoldAlsoWhereARuleIsSilenced() {
    Database live = after("DELETE FROM orders WHERE id > 100");
    List<String> items = List.of("-titems", "--merge=missing");
    assertRefused(live, items, "items_order_id_fkey", "with another -t");
    assertThat(merge(live, items, "--dry-run").exited(1).out())
        .contains("60 to insert", "Would fail:", "items_order_id_fkey");
    live.execute("ALTER TABLE items ADD CHECK (order_id < 120); SELECT setval('orders_id_seq', 1)");
    String before = live.snapshot();
    assertThat(merge(live, items, "-torders").exited(1).err()).contains("items_order_id_check");
    assertThat(live.snapshot()).isEqualTo(before);
  }

  @Test
  void newerColumnsKeepTheirValuesOrGetDefaults() {
    Database live =
        after(
            """
            ALTER TABLE orders ADD gift text NOT NULL DEFAULT 'no';
            UPDATE orders SET gift = 'yes', total = 999 WHERE id = 20; DELETE FROM orders WHERE id = 21
            """);
    merge(live, "-torders", "--merge=overwrite").succeeded();
    assertThat(live.query("SELECT total, gift FROM orders WHERE id IN (20, 21) ORDER BY id"))
        .containsExactly("20.00|yes", "21.00|no");
    live.execute("ALTER TABLE orders DROP note; DELETE FROM orders WHERE id = 21");
    assertRefused(live, MISSING_ORDERS, "lost column note and gained gift");
    live.execute("ALTER TABLE orders DROP gift");
    assertThat(merge(live, MISSING_ORDERS).succeeded().err())
        .contains("no longer has column note", "1 inserted");
  }

  @Test
  void theConditionIsOnTheArchivedRowAndMayUseTheLiveDatabase() {
    Database live = after("UPDATE visits SET score = 0; DELETE FROM visits WHERE id > 100");
    String where =
        "--where=visits.score > 14 AND is_positive(year) -- ;\n"
            + " AND customer_id IN (SELECT id FROM customers WHERE email = 'user20@example.org')";
    assertThat(merge(live, "-tvisits", "--merge=overwrite", where).succeeded().err())
        .contains("public.visits: 0 inserted, 1 updated");
    assertThat(merge(live, "-tvisits_2024", "--merge=missing").succeeded().err())
        .contains("public.visits_2024: 10 inserted");
    for (String bad :
        List.of(
            "", "true; DELETE FROM tags", "true) OR (true", "id = '1", "true /*", "E'a'\n'b'")) {
      assertThat(merge(live, MISSING_ORDERS, "--where", bad).exited(1).err())
          .contains("must be one SQL expression");
    }
    assertRefused(
        live, List.of("-tvisits", "--merge=missing", "--where=nope"), "\"nope\" does not");
  }

  @Test
  void whatCannotBeMergedIsRefused() {
    Database live =
        after(
            """
            ALTER TABLE items DROP CONSTRAINT items_pkey CASCADE;
            DELETE FROM orders WHERE id = 100; DELETE FROM tags; DROP TABLE visits;
            CREATE RULE stubborn AS ON INSERT TO tags DO INSTEAD NOTHING;
            ALTER TABLE tags ENABLE ALWAYS RULE stubborn
            """);
    Map.of(
            "-tnotes", "no primary key",
            "-tvisits", "the target has no such table",
            "-torder", "not found",
            "-torders_id_seq", "it is a sequence",
            "-ttags", "cannot keep rule stubborn",
            "--undo-cascade", "cannot merge public.items",
            "--rename-schema=public=old", "cannot be used together",
            "--clean", "cannot be used together",
            "--exclude-table-data=orders", "no rows of public.orders")
        .forEach(
            (option, words) ->
                assertRefused(live, List.of("-torders", "--merge=missing", option), words));
    assertThat(Pgleap.run("-f-", MISSING_ORDERS, Shop.ARCHIVE).exited(1).err()).contains("-d/");
    assertThat(merge(live, "--merge=missing").exited(1).err()).contains("requires option -t");
  }

  @Test
  void anOwnerNeedsNoSuperuserExceptForRulesAndForcedRowSecurity() {
    Database live =
        after(
            """
            CREATE ROLE merge_owner LOGIN; GRANT ALL ON ALL TABLES IN SCHEMA public TO merge_owner;
            DELETE FROM orders WHERE id > 100
            """);
    List<String> orders = List.of("--role=merge_owner", "-torders", "--merge=missing");
    assertRefused(live, orders, "could not keep trigger");
    live.execute(
        """
        ALTER TABLE orders OWNER TO merge_owner; ALTER TABLE items OWNER TO merge_owner;
        ALTER TABLE orders ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY
        """);
    assertRefused(live, orders, "row security may hide rows");
    live.execute("ALTER TABLE orders NO FORCE ROW LEVEL SECURITY");
    assertThat(merge(live, orders).succeeded().err()).contains("20 inserted");
    assertRefused(
        live, List.of("--role=merge_owner", "-titems", "--merge=missing"), "could not keep rule");
  }

  @Test
  void resettingAReferencedValueCascadesQuietlyAndClearsNothing() {
    Database live =
        after(
            """
            UPDATE customers SET email = 'wrong' WHERE id = 1;
            CREATE TABLE mails (email citext REFERENCES customers (email) ON UPDATE SET NULL);
            INSERT INTO mails VALUES ('wrong');
            CREATE TRIGGER noisy AFTER UPDATE ON mails EXECUTE FUNCTION write_log()
            """);
    assertRefused(live, UNDO, "clear the references");
    live.execute(
        """
        ALTER TABLE mails DROP CONSTRAINT mails_email_fkey,
          ADD FOREIGN KEY (email) REFERENCES customers (email) ON UPDATE CASCADE
        """);
    merge(live, UNDO).succeeded();
    assertThat(live.value("SELECT email, (SELECT count(*) FROM log) FROM mails"))
        .isEqualTo("User1@example.org|0");
  }

  @Test
  void aKeyThatTheArchivedRowsBreakIsRefused() {
    Database live =
        after(
            "TRUNCATE items; ALTER TABLE items DROP CONSTRAINT items_pkey CASCADE;"
                + " CREATE UNIQUE INDEX newer ON items (order_id)");
    assertRefused(live, List.of("-titems", "--merge=overwrite"), "same value of key newer");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "--inserts",
        "--column-inserts -Ft",
        "-a --rows-per-insert=7 -Znone",
        "-Fp",
        "-Fp --inserts",
        "--load-via-partition-root -Zzstd"
      })
  void otherKindsOfArchiveMergeFromAPipe(String options) throws IOException {
    byte[] archive = Files.readAllBytes(Shop.dump((Object[]) options.split(" ")));
    // A data-only archive of INSERT statements does not tell one partition's order of columns.
    String accident = options.startsWith("-a") ? "orders" : "customers";
    Database live = after("DELETE FROM " + accident + " WHERE id % 3 = 0 AND id > 10");
    Pgleap.runWith(
            Map.of(),
            archive,
            "-d",
            live.conninfo(),
            "-t",
            accident,
            "--merge=missing",
            "--undo-cascade",
            "--where=id > 3")
        .succeeded();
    live.execute("UPDATE customers SET referrer = nullif(id / 2, 0)");
    assertThat(Shop.rows(live)).isEqualTo(Shop.DUMPED_ROWS);
  }

  @Test
  void damageBehindTheWantedRowsChangesNothing() throws IOException {
    byte[] bytes = Files.readAllBytes(Shop.dump("-Znone", "-torders"));
    int at = new String(bytes, StandardCharsets.ISO_8859_1).lastIndexOf("\t120.00\t");
    bytes[at] = ' ';
    Path damaged = Files.write(Scratch.folder().resolve("damaged.dump"), bytes);
    Database live = after("DELETE FROM orders WHERE id = 50");
    assertThat(Pgleap.run("-d", live.conninfo(), MISSING_ORDERS, damaged).exited(1).err())
        .contains("nothing was changed");
    assertThat(live.value("SELECT count(*) FROM orders")).isEqualTo("119");
  }

  /** The merge is held up in its write, by a lock on a row that it must reset. */
  @Test
  void readersGoOnAndCancellingChangesNothing() throws Exception {
    Database live = after("DELETE FROM orders WHERE id > 100; UPDATE customers SET name = ''");
    String before = live.snapshot();
    PGSimpleDataSource source = new PGSimpleDataSource();
    source.setUrl(live.jdbcUrl());
    Cancellation cancellation = new Cancellation();
    List<RestoreReport> reports = new ArrayList<>();
    RestoreOptions options =
        RestoreOptions.builder()
            .table("orders")
            .table("items")
            .table("customers")
            .merge(MergeMode.OVERWRITE)
            .report(reports::add)
            .build();
    try (Archive archive = Archive.open(Shop.ARCHIVE)) {
      try (Connection writer = live.connect();
          Statement statement = writer.createStatement()) {
        writer.setAutoCommit(false);
        statement.execute("SELECT FROM customers WHERE id = 30 FOR UPDATE");
        CompletableFuture<String> read =
            CompletableFuture.supplyAsync(
                    () -> {
                      live.await(
                          "count(*) > 0 FROM pg_stat_activity"
                              + " WHERE datname = current_database() AND wait_event_type = 'Lock'");
                      return live.value(
                          "SELECT count(*) FROM items JOIN orders ON id = order_id, customers");
                    })
                .whenComplete((count, failure) -> cancellation.cancel());
        assertThatThrownBy(
                () ->
                    archive.restore(source, options.toBuilder().cancellation(cancellation).build()))
            .isInstanceOf(IOException.class);
        assertThat(read.get()).isEqualTo("9000");
      }
      assertThat(live.snapshot()).isEqualTo(before);
      archive.restore(source, options);
    }
    assertThat(reports).extracting(RestoreReport::dataComplete).containsExactly(false, true);
    assertThat(reports.get(1).tables())
        .extracting(RestoreReport.Table::rows)
        .containsExactly(20L, 60L, 30L);
  }

  @Test
  void randomAccidentsAreUndone() {
    Random random = new Random(17);
    Database live = after("SELECT");
    for (int round = 0; round < 6; round++) {
      for (int step = 0; step < 4; step++) {
        String some = " WHERE id %% %s = %s".formatted(2 + random.nextInt(9), random.nextInt(2));
        List<String> accidents =
            List.of(
                "DELETE FROM customers",
                "DELETE FROM orders",
                "UPDATE customers SET name = NULL, credit = credit * 1.0, email = 'x' || email",
                "UPDATE customers SET favourite = NULL, profile = '[]'",
                "UPDATE orders SET note = coalesce(note, ''), placed = placed + '1 us'",
                "UPDATE orders SET customer_id = (SELECT min(id) FROM customers)");
        live.execute(accidents.get(random.nextInt(accidents.size())) + some + "; DELETE FROM log");
      }
      Pgleap.run("diff", Shop.ARCHIVE, "-d", live.conninfo()).exited(1);
      merge(live, UNDO, "-torders").succeeded();
      Pgleap.run("diff", Shop.ARCHIVE, "-d", live.conninfo()).succeeded();
    }
    assertThat(live.snapshot()).isEqualTo(Shop.AS_DUMPED);
  }

  @Test
  @Tag("slow")
  void manyAndLongRowsCrossEveryBuffer() {
    Database live =
        Server.shared()
            .newDatabase()
            .execute(
                """
                CREATE TABLE t (body text, id int PRIMARY KEY);
                INSERT INTO t SELECT repeat('x', CASE WHEN n % 20000 = 1 THEN 9000000 ELSE n % 90 END), n
                FROM generate_series(1, 100000) n
                """);
    Path archive = live.dump(Scratch.folder().resolve("t.dump"));
    String digest = "SELECT md5(string_agg(md5(t::text), '' ORDER BY id)) FROM t";
    String before = live.value(digest);
    live.execute("DELETE FROM t WHERE id % 2 = 1");
    Pgleap.run("-d", live.conninfo(), "-tt", "--merge=missing", archive).succeeded();
    assertThat(live.value(digest)).isEqualTo(before);
  }

  @Test
  @Tag("slow")
  void aPoolerIsLeftAsItWas() {
    Database live = after("DELETE FROM customers WHERE id > 20");
    try (Pooler pooler = new Pooler(live.server(), 1)) {
      for (int run = 0; run < 2; run++) {
        Pgleap.run("-d", pooler.conninfo(live), UNDO, Shop.ARCHIVE).succeeded();
      }
    }
    assertThat(Shop.rows(live)).isEqualTo(Shop.DUMPED_ROWS);
  }

  @ParameterizedTest
  @Tag("slow")
  @ValueSource(strings = {"13", "16"})
  void olderServersMergeToo(String version) {
    try (Server server = Server.builder().version(version).start()) {
      Database live = server.newDatabase().load("merge");
      Path archive = live.dump(Scratch.folder().resolve("old.dump"));
      String before = live.snapshot();
      live.execute("DELETE FROM customers WHERE id % 4 = 0");
      Pgleap.run("-d", live.conninfo(), UNDO, archive).succeeded();
      assertThat(live.snapshot()).isEqualTo(before);
    }
  }

  @Test
  @Tag("slow")
  void partitionsWithKeysOfTheirOwnMergeOnTheOldestServer() {
    try (Server server = Server.builder().version("10").set("timezone", "GMT").start()) {
      Database live = server.database("postgres");
      String tables =
          """
          CREATE TABLE t (id serial, part int) PARTITION BY LIST (part);
          CREATE TABLE t0 PARTITION OF t (PRIMARY KEY (id)) FOR VALUES IN (0);
          CREATE TABLE t1 PARTITION OF t (PRIMARY KEY (id)) FOR VALUES IN (1);
          INSERT INTO t (part) SELECT n % 2 FROM generate_series(1, 10) n
          """;
      live.psql("-c", tables).run().succeeded();
      Path archive = live.dump(Scratch.folder().resolve("old.dump"), "--exclude-table-data=*_seq");
      live.psql("-c", "TRUNCATE t RESTART IDENTITY").run().succeeded();
      Pgleap.run("-d", live.conninfo(), "-tt", "--merge=overwrite", archive).succeeded();
      assertThat(live.psql("-c", "SELECT count(*), nextval('t_id_seq') FROM t").run().out())
          .isEqualTo("10|11\n");
    }
  }
}
