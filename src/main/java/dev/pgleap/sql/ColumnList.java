package dev.pgleap.sql;

import java.util.ArrayList;
import java.util.List;

/** Reads the first parenthesised list of a COPY, CREATE TABLE or CREATE TYPE from pg_dump. */
public final class ColumnList {
  /**
   * One column, in raw text.
   *
   * @param name the name, without quotes
   * @param rest what follows the name: the type and constraints, if any
   */
  public record Item(String name, String rest) {}

  private ColumnList() {}

  /** The columns in each row that follows a COPY statement. */
  public static List<String> ofCopy(String statement, Encoding encoding) {
    List<String> names = new ArrayList<>();
    if (statement.stripTrailing().endsWith(" WITH OIDS FROM stdin;")) {
      names.add("oid");
    }
    for (Item item : items(statement, encoding, true)) {
      names.add(item.name());
    }
    return names;
  }

  /** The columns of the first list, without its table constraints; none if there is no list. */
  public static List<Item> items(String sql, Encoding encoding, boolean standardStrings) {
    List<Item> items = new ArrayList<>();
    Token first = null;
    int brackets = 0;
    for (Token token : Lexer.tokens(sql, encoding, standardStrings)) {
      boolean endsList = token.depth() == 0 && token.is(")");
      brackets += token.is("[") ? 1 : token.is("]") ? -1 : 0;
      if (endsList || (token.depth() == 1 && brackets == 0 && token.is(","))) {
        if (first != null && !first.is("constraint") && !first.is("not")) {
          items.add(new Item(first.value(), sql.substring(first.end(), token.start()).trim()));
        }
        first = null;
      } else if (first == null && token.depth() == 1) {
        first = token;
      }
      if (endsList) {
        break;
      }
    }
    return items;
  }
}
