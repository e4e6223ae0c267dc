package dev.pgleap.format.plain.script;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One of the statements by which a script writes a large object's contents. */
public sealed interface LargeObjectCall {
  /** Releases before 9.0 create the object in the same statement. */
  record Open(long oid, boolean creates) implements LargeObjectCall {
    private static final Pattern SQL =
        Pattern.compile(
            "open\\((?<create>(?:pg_catalog\\.)?lo_create\\()?'?(?<oid>\\d{1,10})'?\\)?, 131072\\);");
  }

  /** Has the literal's text, without its quotes. */
  record Write(String literal) implements LargeObjectCall {
    private static final Pattern SQL = Pattern.compile("rite\\(0, E?'(.*)'\\);", Pattern.DOTALL);

    /** The bytes; an {@link IllegalArgumentException} if the literal is malformed. */
    public ByteBuffer bytes(boolean standardStrings) {
      String value = standardStrings ? literal : literal.replace("\\\\", "\\");
      if (value.startsWith("\\x")) {
        return ByteBuffer.wrap(HexFormat.of().parseHex(value, 2, value.length()));
      }
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      for (int at = 0; at < value.length(); at++) {
        char current = value.charAt(at);
        if (value.startsWith("\\\\", at) || value.startsWith("''", at)) {
          at++;
        } else if (current == '\\') {
          String digits = value.substring(at + 1, Math.min(value.length(), at + 4));
          current = (char) Integer.parseUnsignedInt(digits, 8);
          at += 3;
        }
        bytes.write(current);
      }
      return ByteBuffer.wrap(bytes.toByteArray());
    }
  }

  record Close() implements LargeObjectCall {}

  /** Null for any other statement. */
  static @Nullable LargeObjectCall of(String sql) {
    String start = sql.startsWith("SELECT pg_catalog.") ? "SELECT pg_catalog.lo" : "SELECT lo";
    int rest = start.length() + 1;
    if (sql.startsWith(start + "w")) {
      Matcher write = Write.SQL.matcher(sql).region(rest, sql.length());
      return write.matches() ? new Write(write.group(1)) : null;
    } else if (sql.startsWith(start + "_open")) {
      Matcher open = Open.SQL.matcher(sql).region(rest, sql.length());
      return open.matches()
          ? new Open(Long.parseLong(open.group("oid")), open.group("create") != null)
          : null;
    }
    return sql.equals(start + "_close(0);") ? new Close() : null;
  }
}
