package dev.pgleap.sql;

import java.util.ArrayList;
import java.util.List;

/** Reads the column list of a COPY statement from pg_dump. */
public final class ColumnList {
  private ColumnList() {}

  /** The raw names, without quotes, of the fields in each row that follows the statement. */
  public static List<String> ofCopy(String statement, Encoding encoding) {
    List<String> names = new ArrayList<>();
    if (statement.stripTrailing().endsWith(" WITH OIDS FROM stdin;")) {
      names.add("oid");
    }
    for (Token token : Lexer.tokens(statement, encoding, true)) {
      if (token.is(")")) {
        break;
      }
      if (token.depth() == 1 && token.isName()) {
        names.add(token.value());
      }
    }
    return names;
  }
}
