package dev.pgleap.sql;

import dev.pgleap.api.PgleapException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** The names by which PostgreSQL knows its encodings. */
public final class EncodingNames {
  /** Each official name, then its aliases. Dumps from before 8.1 use some, such as UNICODE. */
  private static final List<String> NAMES =
      List.of(
          """
          UTF8=UNICODE SQL_ASCII LATIN1=ISO88591 LATIN2=ISO88592 LATIN3=ISO88593 LATIN4=ISO88594
          LATIN5=ISO88599 LATIN6=ISO885910 LATIN7=ISO885913 LATIN8=ISO885914 LATIN9=ISO885915
          LATIN10=ISO885916 WIN866=ALT WIN874 WIN1250 WIN1251=WIN WIN1252 WIN1253 WIN1254 WIN1255
          WIN1256 WIN1257 WIN1258=ABC=TCVN=TCVN5712=VSCII ISO_8859_5 ISO_8859_6 ISO_8859_7
          ISO_8859_8 KOI8R=KOI8 KOI8U MULE_INTERNAL EUC_CN EUC_JP EUC_JIS_2004 EUC_KR EUC_TW
          SJIS=MSKANJI=SHIFTJIS=WIN932 SHIFT_JIS_2004 BIG5=WIN950 GBK=WIN936 GB18030 UHC=WIN949
          JOHAB
          """
              .split("\\s"));

  private EncodingNames() {}

  /** Today's name for what was given to {@code --source-encoding}. */
  public static String typed(String name) throws PgleapException {
    return official(name)
        .orElseThrow(
            () ->
                new PgleapException(
                    "--source-encoding: \"" + name + "\" is not an encoding that PostgreSQL knows",
                    "give a name such as LATIN1, WIN1252 or UTF8"));
  }

  /** PostgreSQL has no such encoding, but a plain dump may have been saved in it. */
  public static boolean isUtf16(String name) {
    return name.matches("(?i)UTF[-_]?16[-_]?([LB]E)?");
  }

  /** Today's name for an encoding. As in PostgreSQL, case and punctuation do not count. */
  public static Optional<String> official(String name) {
    String wanted =
        name.replaceAll("[^A-Za-z0-9]", "")
            .toUpperCase(Locale.ROOT)
            .replaceFirst("^WINDOWS(?=\\d)", "WIN");
    for (String names : NAMES) {
      if (List.of(names.replace("_", "").split("=")).contains(wanted)) {
        return Optional.of(names.split("=", 2)[0]);
      }
    }
    return Optional.empty();
  }
}
