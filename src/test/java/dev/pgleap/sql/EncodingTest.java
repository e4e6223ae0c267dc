package dev.pgleap.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.testing.Database;
import dev.pgleap.testing.Server;
import java.util.HexFormat;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EncodingTest {
  private static final Database DB = Server.shared().newDatabase();

  @ParameterizedTest
  @CsvSource({
    "UTF8, é",
    "LATIN1, ð",
    "LATIN2, ł",
    "LATIN3, ĉ",
    "LATIN4, ā",
    "LATIN5, ğ",
    "LATIN7, ė",
    "LATIN9, €",
    "LATIN10, ș",
    "ISO_8859_5, я",
    "ISO_8859_6, ب",
    "ISO_8859_7, λ",
    "ISO_8859_8, ש",
    "KOI8R, я",
    "KOI8U, ї",
    "WIN866, я",
    "WIN874, ก",
    "WIN1250, ł",
    "WIN1251, я",
    "WIN1252, €",
    "WIN1253, λ",
    "WIN1254, ğ",
    "WIN1255, ש",
    "WIN1256, ب",
    "WIN1257, ė",
    "WIN1258, ư",
    "EUC_CN, 表",
    "EUC_JP, 表",
    "EUC_KR, 한",
    "EUC_TW, 表",
    "SJIS, 表",
    "SHIFT_JIS_2004, 表",
    "BIG5, 表",
    "GBK, 表",
    "GB18030, 表",
    "UHC, 한",
    "JOHAB, 한"
  })
  void convertsAsTheServerDoes(String name, String text) {
    String hex = DB.value("SELECT encode(convert_to('" + text + "', '" + name + "'), 'hex')");
    String raw = new String(HexFormat.of().parseHex(hex), Encoding.RAW);
    Encoding encoding = new Encoding(name);

    assertThat(encoding.display(raw)).isEqualTo(text);
    assertThat(encoding.raw(text)).contains(raw);
  }
}
