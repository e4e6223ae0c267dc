package dev.pgleap.sql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Map.entry;

import java.nio.charset.Charset;
import java.util.Map;
import java.util.Optional;

/**
 * An archive's client encoding, and the border between raw text and text for people.
 *
 * <p>Names and SQL from an archive need not be valid in any encoding and must come out byte for
 * byte, so they are held as <em>raw</em> strings: one char, 0 to 255, per byte. {@link #display}
 * and {@link #raw} cross the border.
 */
public final class Encoding {
  /** The charset that turns raw strings into their bytes and back. */
  public static final Charset RAW = ISO_8859_1;

  private static final Map<String, String> JAVA_NAMES =
      Map.ofEntries(
          // SQL_ASCII declares nothing, and UTF-8 is what such databases mostly hold.
          entry("SQL_ASCII", "UTF-8"),
          entry("EUC_CN", "GB2312"),
          entry("LATIN6", "ISO-8859-10"),
          entry("LATIN7", "ISO-8859-13"),
          entry("LATIN8", "ISO-8859-14"),
          entry("WIN866", "IBM866"),
          entry("WIN874", "x-windows-874"),
          entry("KOI8R", "KOI8-R"),
          entry("KOI8U", "KOI8-U"),
          entry("SJIS", "windows-31j"),
          entry("UHC", "x-windows-949"),
          entry("SHIFT_JIS_2004", "x-SJIS_0213"));

  public static final Encoding UTF8 = new Encoding("UTF8");
  public static final Encoding SQL_ASCII = new Encoding("SQL_ASCII");

  private final String name;
  private final Optional<Charset> charset;

  /** Takes any of PostgreSQL's names for the encoding; {@link #name} gives the official one. */
  public Encoding(String nameOrAlias) {
    name = EncodingNames.official(nameOrAlias).orElse(nameOrAlias);
    String respelled = name.replaceFirst("^WIN", "windows-").replace("ISO_8859_", "ISO-8859-");
    String javaName = JAVA_NAMES.getOrDefault(name, respelled);
    boolean known = javaName.matches("[A-Za-z][\\w-]*") && Charset.isSupported(javaName);
    this.charset = known ? Optional.of(Charset.forName(javaName)) : Optional.empty();
  }

  public String name() {
    return name;
  }

  /** Empty for the few encodings that Java lacks. */
  public Optional<Charset> charset() {
    return charset;
  }

  /** Decodes raw text for a person; invalid bytes become U+FFFD. */
  public String display(String raw) {
    return new String(raw.getBytes(RAW), charset.orElse(UTF_8));
  }

  /** Encodes what a person typed; empty if this encoding cannot hold it. */
  public Optional<String> raw(String text) {
    Charset target = charset.orElse(UTF_8);
    return target.newEncoder().canEncode(text)
        ? Optional.of(new String(text.getBytes(target), RAW))
        : Optional.empty();
  }

  /** Whether a character's later bytes can look like ASCII, a backslash for one. */
  public boolean embedsAscii() {
    return switch (name) {
      case "SJIS", "SHIFT_JIS_2004", "BIG5", "GBK", "UHC", "GB18030", "JOHAB" -> true;
      default -> false;
    };
  }

  /**
   * How far a scanner for ASCII syntax must step from a byte: 2 where it leads a pair whose second
   * byte may look like ASCII, else 1.
   */
  public int step(int leadByte) {
    if (leadByte < 0x80 || !embedsAscii()) {
      return 1;
    }
    boolean halfWidthKana = name.contains("JIS") && leadByte >= 0xa1 && leadByte <= 0xdf;
    return halfWidthKana ? 1 : 2;
  }
}
