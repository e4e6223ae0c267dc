package dev.pgleap.dropin;

import static dev.pgleap.dropin.Judge.SCRIPT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.testing.Database;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Postgres;
import dev.pgleap.testing.Server;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Names, comments, function bodies and rows keep their bytes in every encoding. */
class EncodingRoundTripTest {
  /** In a single-byte encoding this includes the bytes that stand for no character. */
  private static final String EVERY_HIGH_BYTE =
      "(SELECT string_agg(chr(n), '') FROM generate_series(128, 255) n)";

  private static final String SPREAD_SAMPLE =
      """
      SELECT format('CREATE TABLE %1$I (%1$I text DEFAULT %2$L)', left(sample, 12), sample),
             format('INSERT INTO %I VALUES (DEFAULT), (%L)', left(sample, 12), sample || '''; \\'),
             format('COMMENT ON TABLE %I IS %L', left(sample, 12), sample),
             format('CREATE FUNCTION f() RETURNS text LANGUAGE sql RETURN %L', sample),
             format('CREATE FUNCTION g() RETURNS void LANGUAGE sql AS %L', '-- ' || sample)
      FROM (SELECT SAMPLE AS sample) one \\gexec
      """;

  @TempDir Path folder;

  /** The second bytes of 表, ソ and 功 are backslashes in SJIS or BIG5. */
  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
          # source, archive,  target,    sample (every high byte, if none)
          WIN1252,   WIN1252,   WIN1252,
          SQL_ASCII, SQL_ASCII, SQL_ASCII,
          SQL_ASCII, SQL_ASCII, UTF8,      größe 日
          LATIN1,    LATIN1,    UTF8,
          EUC_JP,    EUC_JP,    EUC_JP,    表示ソ漢字
          UTF8,      SJIS,      UTF8,      ソ①表
          """)
  void common(String source, String archive, String target, @Nullable String sample) {
    assertRoundTrip(source, archive, target, sample);
  }

  @Tag("slow")
  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
          LATIN1,    LATIN1,    LATIN1,
          LATIN2,    LATIN2,    LATIN2,
          LATIN3,    LATIN3,    LATIN3,
          LATIN5,    LATIN5,    UTF8,
          LATIN6,    LATIN6,    LATIN6,
          LATIN8,    LATIN8,    UTF8,
          LATIN9,    LATIN9,    LATIN9,
          LATIN10,   LATIN10,   LATIN10,
          WIN866,    WIN866,    WIN866,
          WIN874,    WIN874,    WIN874,
          WIN1250,   WIN1250,   WIN1250,
          WIN1251,   WIN1251,   UTF8,      таблица
          WIN1255,   WIN1255,   WIN1255,
          WIN1258,   WIN1258,   WIN1258,
          KOI8R,     KOI8R,     WIN1251,   таблица
          UTF8,      UTF8,      LATIN1,    größe
          UTF8,      UTF8,      SQL_ASCII, größe 🐘
          SQL_ASCII, SQL_ASCII, WIN1252,
          EUC_CN,    EUC_CN,    EUC_CN,    数据表
          EUC_KR,    EUC_KR,    UTF8,      테이블
          EUC_TW,    EUC_TW,    EUC_TW,    資料表
          EUC_JP,    SJIS,      EUC_JP,    ソ表
          UTF8,      BIG5,      UTF8,      許功
          UTF8,      GBK,       UTF8,      数据乗
          UTF8,      GB18030,   UTF8,      数据🐘
          UTF8,      UHC,       UTF8,      똠방
          """)
  void rare(String source, String archive, String target, @Nullable String sample) {
    assertRoundTrip(source, archive, target, sample);
  }

  @Test
  void aNameOnTheCommandLineMatchesInTheArchivesEncoding() {
    Path archive = databaseWith("WIN1252", "größe€").dumpPiped(folder.resolve("dump"));
    Database target = Server.shared().newDatabase();

    Pgleap.run("-d", target.conninfo(), "--strict-names", "-t", "größe€", archive).succeeded();

    assertThat(target.query("TABLE \"größe€\"")).containsExactly("größe€", "größe€'; \\");
  }

  private void assertRoundTrip(
      String sourceEncoding,
      String archiveEncoding,
      String targetEncoding,
      @Nullable String sample) {
    Database source = databaseWith(sourceEncoding, sample);
    for (String style : List.of("--no-sync", "--inserts")) {
      Path archive = source.dumpPiped(folder.resolve("dump"), "-E", archiveEncoding, style);
      Judge.assertSameRun(SCRIPT, "-c", archive).succeeded();
      Judge.assertSameRun("-l", archive).succeeded();

      Database theirs = emptyDatabase(targetEncoding);
      Database ours = emptyDatabase(targetEncoding);
      int exitCode = Postgres.pgRestore("-d", theirs.conninfo(), archive).exitCode();
      Pgleap.run("-d", ours.conninfo(), archive).exited(exitCode);
      Judge.assertSameText(style, theirs.snapshot(), ours.snapshot());
      assertThat(ours.snapshot()).containsPattern("FROM stdin;\n[^\n]*[\\x80-\\xff]");
    }
  }

  private static Database databaseWith(String encoding, @Nullable String sample) {
    String expression =
        sample == null
            ? EVERY_HIGH_BYTE
            : "convert_from('\\x" + HexFormat.of().formatHex(sample.getBytes(UTF_8)) + "', 'UTF8')";
    Database database = emptyDatabase(encoding);
    database
        .psql()
        .env("PGCLIENTENCODING", encoding)
        .stdin(SPREAD_SAMPLE.replace("SAMPLE", expression).getBytes(UTF_8))
        .run()
        .succeeded();
    return database;
  }

  private static Database emptyDatabase(String encoding) {
    return Server.shared().newDatabase("ENCODING '" + encoding + "'");
  }
}
