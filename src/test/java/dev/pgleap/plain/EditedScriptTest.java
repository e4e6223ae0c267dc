package dev.pgleap.plain;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pgleap.Archive;
import dev.pgleap.api.RowReader;
import dev.pgleap.testing.Database;
import dev.pgleap.testing.ObjectServer;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Postgres;
import dev.pgleap.testing.Result;
import dev.pgleap.testing.Server;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Plain dumps as people save, edit and damage them. */
class EditedScriptTest {
  private static final String ROWS = "id,note\n1,caf\u00e9\n2,\"two\nlines\"\n3,\n";

  @TempDir static Path folder;
  private static Database source;
  private static String dump;

  @BeforeAll
  static void dump() throws IOException {
    source =
        Server.shared()
            .newDatabase()
            .execute(
                """
                CREATE TABLE item (id int PRIMARY KEY, note text);
                INSERT INTO item VALUES (1, 'caf\u00e9'), (2, E'two\\nlines'), (3, NULL);
                CREATE TABLE part (id int REFERENCES item); INSERT INTO part VALUES (1);
                CREATE TABLE unused (id int);
                SELECT lo_from_bytea(4000000001, '\\x00ff27');
                CREATE FUNCTION trap() RETURNS text LANGUAGE sql AS $f$ SELECT $$
                --
                -- Data for Name: item; Type: TABLE DATA; Schema: public; Owner: postgres
                --
                COPY public.item (id, note) FROM stdin;
                \\.
                \\! false
                $$ $f$;
                """);
    source
        .psql(
            "-c",
            "CREATE FUNCTION sign_of(x int) RETURNS int BEGIN ATOMIC SELECT 1; SELECT CASE WHEN x > 0 THEN 1 END; END")
        .run()
        .succeeded();
    dump = Files.readString(source.dump(folder.resolve("source.sql"), "-Fp"));
  }

  static Stream<Named<byte[]>> savedForms() {
    String crlf = dump.replace("\n", "\r\n");
    return Stream.of(
        Named.of("a byte-order mark", ("\ufeff" + dump).getBytes(UTF_8)),
        Named.of("CRLF", crlf.getBytes(UTF_8)),
        Named.of(
            "no column lists",
            dump.replace("public.part (id) FROM", "public.part FROM").getBytes(UTF_8)),
        Named.of(
            "INSERTs without standard strings",
            source
                .pgDump("-Fp", "--inserts")
                .env("PGOPTIONS", "-c standard_conforming_strings=off")
                .run()
                .succeeded()
                .bytes()));
  }

  @ParameterizedTest
  @MethodSource("savedForms")
  void aSavedFormRestoresAlikeFromAPipe(byte[] bytes) {
    Database target = Server.shared().newDatabase();
    assertThat(Pgleap.runWith(Map.of(), bytes, "-d", target.conninfo()).succeeded().err())
        .isEmpty();
    assertThat(target.snapshot()).isEqualTo(source.snapshot());
  }

  @Test
  void utf16BeyondAsciiNeedsConfirming() throws IOException {
    Path file =
        Files.write(
            folder.resolve("utf16.sql"),
            ("\ufeff" + dump.replace("\n", "\r\n")).getBytes(UTF_16LE));
    assertThat(Pgleap.run("-l", file).exited(1).err()).contains("garbled", "--source-encoding");
    assertThat(
            Pgleap.run("extract", "--source-encoding=UTF16", "-t", "item", file).succeeded().out())
        .isEqualTo(ROWS);
    Database target = Server.shared().newDatabase();
    Pgleap.run("--source-encoding=UTF-16LE", "-d", target.conninfo(), file).succeeded();
    assertThat(target.snapshot()).isEqualTo(source.snapshot());

    Files.write(file, ("\ufeff" + dump.replace('\u00e9', 'e')).getBytes(UTF_16BE));
    assertThat(Pgleap.run("extract", "-t", "item", file).succeeded().out()).contains("1,cafe\n");
  }

  @Test
  void addedStatementsRunInTheirPlace() throws IOException {
    Path file =
        edited(
            dump.replace(
                    "--\n-- Data for Name: part;",
                    "update public.item set note = 'first';\nCREATE INDEX mine ON public.item (note);\n--\n-- Data for Name: part;")
                + "CREATE TABLE public.seen AS SELECT count(*) FROM pg_catalog.pg_constraint WHERE contype = 'f';\nVACUUM public.item;\n");
    Database target = Server.shared().newDatabase();
    Pgleap.run("-j4", "-d", target.conninfo(), file).succeeded();
    assertThat(target.query("SELECT DISTINCT note FROM item")).containsExactly("first");
    assertThat(target.value("TABLE seen")).isEqualTo("1");

    Path copy = folder.resolve("added.dump");
    Pgleap.run("repack", "-o", copy, file).succeeded();
    Database repacked = Server.shared().newDatabase();
    Postgres.pgRestore("-j4", "-d", repacked.conninfo(), copy).succeeded();
    assertThat(repacked.snapshot()).isEqualTo(target.snapshot());

    Result selected = Pgleap.run("-t", "item", "-f", "-", file).succeeded();
    assertThat(selected.out()).contains("caf\u00e9").doesNotContain("first", "mine");
    assertThat(selected.err())
        .contains("update public.item set note", "CREATE INDEX mine", "VACUUM");
  }

  @Test
  void anAddedSettingHoldsForAllThatFollows() throws IOException {
    String data = source.pgDump("-Fp", "-a", "-t", "part").run().succeeded().out();
    Database target = Server.shared().newDatabase();
    Pgleap.run("-s", "-d", target.conninfo(), edited(dump)).succeeded();
    Path file = edited("SET session_replication_role = replica;\n" + data);
    assertThat(Pgleap.run("-j2", "-d", target.conninfo(), file).succeeded().err())
        .contains("one job");
    assertThat(target.query("TABLE part")).containsExactly("1");
  }

  @Test
  void dataAloneKeepsItsOrderAndItsTriggerSwitches() throws IOException {
    Database target = Server.shared().newDatabase();
    Pgleap.run("-s", "-d", target.conninfo(), edited(dump)).succeeded();
    Path switched = source.dump(folder.resolve("switched.sql"), "-Fp", "-a", "--disable-triggers");
    Pgleap.run("-t", "part", "-d", target.conninfo(), switched).succeeded();
    assertThat(
            target.value("WITH gone AS (DELETE FROM part RETURNING 1) SELECT count(*) FROM gone"))
        .isEqualTo("1");
    Pgleap.run("-j4", "-d", target.conninfo(), source.dump(folder.resolve("data.sql"), "-Fp", "-a"))
        .succeeded();
    assertThat(target.snapshot()).isEqualTo(source.snapshot());
  }

  @Test
  void aScriptWrittenByHandKeepsItsOrder() throws IOException {
    Path file =
        edited(
            """
            drop table if exists b;
            begin;
            create table a (id int primary key); /* ; */
            INSERT INTO a VALUES (1);
            create table b (id int references a, note text);
            INSERT INTO b VALUES (1, 'x');
            INSERT INTO a VALUES (2);
            INSERT INTO b VALUES (2, 'y');
            insert into b values (2, E'\\';');
            commit;
            """);
    Database target = Server.shared().newDatabase();
    assertThat(Pgleap.run("-j4", "-d", target.conninfo(), file).succeeded().err())
        .contains("DROP statements", "BEGIN and COMMIT");
    assertThat(target.query("SELECT note FROM b ORDER BY 1"))
        .containsExactlyInAnyOrder("x", "y", "';");
  }

  @Test
  void theDumpsOwnDropsAndDatabaseNeedTheirOptions() throws IOException {
    String own = source.pgDump("-Fp", "--create", "--clean").run().succeeded().out();
    Path file = edited(own.replace(source.name(), source.name() + "_copy"));
    Database target = Server.shared().newDatabase();
    assertThat(Pgleap.run("-d", target.conninfo(), file).succeeded().err())
        .contains("--clean runs them", "-C runs them");
    assertThat(target.snapshot()).isEqualTo(source.snapshot());

    Pgleap.run("-C", "-d", target.conninfo(), file).succeeded();
    assertThat(Server.shared().database(source.name() + "_copy").snapshot())
        .isEqualTo(source.snapshot());
    assertThat(Pgleap.run("-C", "-d", target.conninfo(), edited(dump)).exited(1).err())
        .contains("names no database");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "\\! touch x",
        "\\i other.sql",
        "SELECT 1 \\gexec",
        "\\connect `id`",
        "\\restrict a \\! id",
        "\\connect \"host=elsewhere\""
      })
  void otherPsqlCommandsAreRefusedBeforeAnyChange(String line) throws IOException {
    Database target = Server.shared().newDatabase();
    String name = line.substring(line.indexOf('\\')).split(" ", 2)[0];
    assertThat(Pgleap.run("-d", target.conninfo(), edited(dump + line + "\n")).exited(1).err())
        .contains("psql command " + name + " is refused");
    assertThat(target.value("SELECT to_regclass('item')")).isEqualTo("null");
  }

  @Test
  void everyCutIsReported() throws IOException {
    int from = dump.indexOf("PostgreSQL database dump") + "PostgreSQL database dump".length();
    for (int end = from; end < dump.indexOf("dump complete"); end += 13) {
      Result result = Pgleap.runWith(Map.of(), dump.substring(0, end).getBytes(UTF_8), "-l");
      assertThat(result.exited(1).err())
          .as("cut at %s", end)
          .containsAnyOf("cut short", "is refused", "rows");
    }
  }

  @Test
  void aCutDumpChangesNothingUnlessItIsSalvaged() throws IOException {
    Path between = edited(dump.substring(0, dump.indexOf("--\n-- Data for Name: part;")));
    Database target = Server.shared().newDatabase().execute("CREATE TABLE item AS SELECT 7 AS id");
    assertThat(Pgleap.run("-c", "--if-exists", "-d", target.conninfo(), between).exited(1).err())
        .contains("cut short");
    assertThat(target.query("TABLE item")).containsExactly("7");
    assertThat(Pgleap.run("verify", between).exited(1).err()).contains("cut short");
    assertThat(Pgleap.run("inspect", between).exited(1).err()).contains("cut short");

    target.execute("DROP TABLE item");
    Path inRows = edited(dump.substring(0, dump.indexOf("lines")));
    Pgleap.run("--salvage", "-d", target.conninfo(), inRows).exited(1);
    assertThat(target.query("SELECT note FROM item")).containsExactly("caf\u00e9");
  }

  @ParameterizedTest
  @ValueSource(strings = {"-Fp", "--inserts"})
  void aPipeIsRestoredAsItComesAndACutIsStillReported(String form) {
    String whole = source.pgDump("-Fp", form).run().succeeded().out();
    Database target = Server.shared().newDatabase();
    Instalments.restore(1, whole.getBytes(UTF_8), "-j2", "-d", target.conninfo()).succeeded();
    assertThat(target.snapshot()).isEqualTo(source.snapshot());

    Database partial = Server.shared().newDatabase();
    byte[] cut = whole.substring(0, whole.indexOf("ADD CONSTRAINT")).getBytes(UTF_8);
    assertThat(Instalments.restore(1, cut, "-d", partial.conninfo()).exited(1).err())
        .contains("cut short", "only a part");
    assertThat(partial.query("TABLE item")).hasSize(3);
  }

  @Test
  void spacesAtTheEndsOfLinesAreNamed() throws IOException {
    assertThat(Pgleap.run("-f", "-", edited(dump.replace("\n", " \n"))).exited(1).err())
        .contains("spaces or other text follow the end marker");
  }

  @Test
  void aStreamServesOneRestore() throws IOException {
    try (Archive archive = Archive.open(new ByteArrayInputStream(dump.getBytes(UTF_8)))) {
      archive.restore(Server.shared().newDatabase().conninfo());
      assertThatThrownBy(() -> archive.rows("item").next()).hasMessageContaining("has gone past");
    }
  }

  @Test
  void aJournalTellsTwoDumpsOfOneDatabaseApart() throws IOException {
    String target = Server.shared().newDatabase().conninfo();
    String failing = dump + "SELECT 1 / 0;\n";
    Pgleap.runWith(Map.of(), failing.getBytes(UTF_8), "--resume", "-e", "-d", target).exited(1);
    byte[] later = failing.replace("3\t\\N\n", "3\tnewer\n").getBytes(UTF_8);
    assertThat(Pgleap.runWith(Map.of(), later, "--resume", "-e", "-d", target).exited(1).err())
        .contains("archive")
        .doesNotContain("division");
  }

  @Test
  void aMissingTypeIsTheFirstError() throws IOException {
    Path file = edited(dump.replace("    note text", "    note public.missing"));
    String errors =
        Pgleap.run("-d", Server.shared().newDatabase().conninfo(), file).exited(1).err();
    assertThat(errors).contains("type \"public.missing\" does not exist").doesNotContain("\\N");
  }

  @Test
  void anIndexSavesReadingTheRowsAndIsIgnoredOnceStale() throws IOException {
    String large = dump.replace("3\t\\N\n", "3\t\\N\n".repeat(2_000_000));
    Path file = Files.writeString(folder.resolve("large.sql"), large);
    Pgleap.run("index", file).succeeded();
    try (Archive archive = Archive.open(file);
        RowReader rows = archive.rows("part")) {
      assertThat(rows.next()).isTrue();
      assertThat(archive.ioStats().bytesRequested()).isLessThan(1 << 20);
    }
    Files.writeString(file, large.replaceFirst("3\t\\\\N\n", ""));
    Result stale = Pgleap.run("extract", "-t", "part", file).succeeded();
    assertThat(stale.out()).isEqualTo("id\n1\n");
    assertThat(stale.err()).contains("ignoring the index");
  }

  @Test
  void rowsInSeveralPlacesAreAllExtracted() throws IOException {
    Path file = edited(dump + "COPY public.part (id) FROM stdin;\n2\n\\.\n");
    assertThat(Pgleap.run("extract", "-t", "part", file).succeeded().out()).isEqualTo("id\n1\n2\n");
  }

  @Test
  void aTableIsReplacedAndRowsAreMergedBack() throws IOException {
    Database target = Server.shared().newDatabase();
    Path file = edited(dump + "COPY public.item (id, note) FROM stdin;\n4\tlater\n\\.\n");
    Pgleap.run("-d", target.conninfo(), file).succeeded();
    String whole = target.snapshot();
    target.execute("DELETE FROM item WHERE id > 1");
    Pgleap.run("-t", "item", "--merge=missing", "-d", target.conninfo(), file).succeeded();
    assertThat(target.query("TABLE item")).hasSize(4);
    target.execute("DELETE FROM item WHERE id > 1");
    Pgleap.run("-t", "item", "--with-dependents", "--clean", "-d", target.conninfo(), file)
        .succeeded();
    assertThat(target.snapshot()).isEqualTo(whole);
  }

  @Test
  void aUrlIsRead() throws IOException {
    for (String level : List.of("-Z0", "-Z1")) {
      try (ObjectServer server =
          new ObjectServer(source.dump(folder.resolve("served"), "-Fp", level))) {
        assertThat(Pgleap.run("extract", "-t", "item", server.url()).succeeded().out())
            .isEqualTo(ROWS);
      }
    }
  }

  private static Path edited(String text) throws IOException {
    return Files.writeString(Files.createTempFile(folder, "edited", ".sql"), text);
  }
}
