package dev.pgleap.rows;

import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.api.PgleapException;
import dev.pgleap.io.EntryData;
import dev.pgleap.io.FilteredData;
import dev.pgleap.sql.Encoding;
import dev.pgleap.sql.Lexer;
import dev.pgleap.sql.Token;
import dev.pgleap.toc.Toc;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The rows of {@code pg_dump --inserts} as COPY text, end marker included. As in COPY, a generated
 * column, which such a statement gives as DEFAULT, has no field.
 */
public final class InsertRows extends FilteredData {
  private static final Pattern NUMBER = Pattern.compile("[-+]?[\\d.]+([eE][-+]?\\d+)?");
  private static final int RUN_BYTES = 32 << 10;

  private final Toc toc;
  private final Statements statements;
  private final StringBuilder text = new StringBuilder();
  private @Nullable Shape shape;
  private boolean ended;
  private @Nullable CorruptArchiveException damage;

  /** Which columns a row gives; all rows must agree. */
  private record Shape(List<String> listed, int values, BitSet defaults) {}

  public InsertRows(EntryData inserts, Toc toc) {
    super(inserts);
    this.toc = toc;
    statements = new Statements(inserts, toc);
  }

  /** The raw names of the fields; none if the statements name no columns, or there are no rows. */
  public List<String> columns() throws IOException {
    if (shape == null && !ended) {
      convertNext();
    }
    List<String> names = new ArrayList<>();
    for (int column = 0; shape != null && column < shape.listed().size(); column++) {
      if (!shape.defaults().get(column)) {
        names.add(shape.listed().get(column));
      }
    }
    return names;
  }

  /** How many fields a row has; 0 if there are no rows. */
  public int width() throws IOException {
    columns();
    return shape == null ? 0 : shape.values() - shape.defaults().cardinality();
  }

  @Override
  public @Nullable ByteBuffer next() throws IOException {
    while (!ended && damage == null && text.length() < RUN_BYTES) {
      int sound = text.length();
      try {
        convertNext();
      } catch (CorruptArchiveException e) {
        // The rows before it go out first, for salvage.
        text.setLength(sound);
        damage = e;
      }
    }
    if (damage != null && text.isEmpty()) {
      throw damage;
    }
    byte[] run = text.toString().getBytes(Encoding.RAW);
    text.setLength(0);
    return run.length == 0 ? null : ByteBuffer.wrap(run);
  }

  private void convertNext() throws IOException {
    String sql = statements.next();
    if (sql == null) {
      ended = true;
      text.append("\\.\n\n\n");
      return;
    }
    List<Token> tokens = Lexer.tokens(sql, toc.encoding(), toc.standardStrings());
    if (tokens.size() < 2 || !tokens.get(0).is("insert") || !last(tokens).is(";")) {
      throw damaged("a statement is not a whole INSERT");
    }
    List<String> listed = new ArrayList<>();
    int at = 0;
    for (; at < tokens.size() - 1 && !opensRows(tokens, at); at++) {
      if (tokens.get(at).depth() == 1 && tokens.get(at).isName()) {
        listed.add(tokens.get(at).value());
      }
    }
    if (tokens.get(at - 1).is("default")) {
      endRow(new Shape(listed, 0, new BitSet()));
      return;
    }
    do {
      at = convertRow(sql, tokens, at + 1, listed);
    } while (tokens.get(at).is(","));
    if (!sql.substring(tokens.get(at).start()).matches("(ON CONFLICT DO NOTHING)?;")) {
      throw needsServer("ends in a clause");
    }
  }

  private static boolean opensRows(List<Token> tokens, int at) {
    return at > 2
        && tokens.get(at).is("values")
        && tokens.get(at).depth() == 0
        && !tokens.get(at - 1).is(".");
  }

  /** Takes the position of the row's opening parenthesis, and gives the one behind the row. */
  private int convertRow(String sql, List<Token> tokens, int open, List<String> listed)
      throws IOException {
    if (open >= tokens.size() || !tokens.get(open).is("(")) {
      throw needsServer("has no VALUES list");
    }
    BitSet defaults = new BitSet();
    int values = 0;
    for (int start = open + 1, at = start; at < tokens.size() - 1; at++) {
      Token token = tokens.get(at);
      if (token.depth() > 1 || (token.depth() == 1 && !token.is(","))) {
        continue;
      }
      if (at == start + 1 && tokens.get(start).is("default")) {
        defaults.set(values);
      } else {
        text.append(values > defaults.cardinality() ? "\t" : "");
        appendField(sql, tokens.subList(start, at));
      }
      values++;
      start = at + 1;
      if (token.depth() == 0) {
        endRow(new Shape(listed, values, defaults));
        return start;
      }
    }
    throw damaged("a row of an INSERT is not closed");
  }

  private void endRow(Shape row) throws IOException {
    if (shape != null && !shape.equals(row)) {
      throw needsServer("gives other columns than the one before it");
    }
    shape = row;
    text.append('\n');
  }

  private void appendField(String sql, List<Token> value) throws IOException {
    if (value.isEmpty()) {
      throw damaged("a value of an INSERT is missing");
    }
    Token first = value.get(0);
    Token last = last(value);
    String written = sql.substring(first.start(), last.end());
    if (last.kind() == Token.Kind.STRING && value.size() == (first.is("b") ? 2 : 1)) {
      appendString(sql.substring(last.start(), last.end()));
    } else if (value.size() == 1 && first.is("null")) {
      text.append("\\N");
    } else if (value.size() == 1 && (first.is("true") || first.is("false"))) {
      text.append(first.value().charAt(0));
    } else if (first.is("(") && last.is(")")) {
      appendField(sql, value.subList(1, value.size() - 1)); // Old releases write (-1).
    } else if (NUMBER.matcher(written).matches()) {
      text.append(written);
    } else {
      throw needsServer("has a value that is not a constant");
    }
  }

  /** Backslash escapes mean the same in a literal as in COPY, so they are passed on. */
  private void appendString(String literal) {
    boolean escapes = !toc.standardStrings() || literal.charAt(0) != '\'';
    for (int at = literal.indexOf('\'') + 1; at < literal.length() - 1; at++) {
      char current = literal.charAt(at);
      char following = literal.charAt(at + 1);
      if (current == '\'' || (current == '\\' && escapes && following == '\'')) {
        text.append(literal.charAt(++at));
      } else if ((current == '\\' && escapes)
          || (toc.encoding().step(current) == 2 && following != '\'')) {
        text.append(current).append(literal.charAt(++at));
      } else {
        int escape = "\\\b\f\n\r\t\u000b".indexOf(current);
        if (escape >= 0) {
          text.append('\\');
        }
        text.append(escape < 0 ? current : "\\bfnrtv".charAt(escape));
      }
    }
  }

  private PgleapException needsServer(String problem) {
    return new PgleapException(
        String.valueOf(
            damaged("an INSERT " + problem + ", so only a server can tell its rows").getMessage()),
        "restore the table into a database, and read it there");
  }

  private static Token last(List<Token> tokens) {
    return tokens.get(tokens.size() - 1);
  }
}
