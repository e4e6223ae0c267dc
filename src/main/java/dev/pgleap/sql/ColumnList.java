package dev.pgleap.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the first parenthesised list of a COPY, CREATE TABLE or CREATE TYPE from pg_dump. */
public final class ColumnList {
  private static final Pattern QUOTED_NAME = Pattern.compile("(?:\"[^\"]*+\")++");

  /**
   * One item of the list, in raw text.
   *
   * @param name its first word, without quotes
   * @param rest what follows the name: the type and constraints, if any
   * @param quoted whether the name had quotes, which tells a column from a keyword
   */
  public record Item(String name, String rest, boolean quoted) {}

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

  /** The items of the first list; none if the statement has no list. */
  public static List<Item> items(String sql, Encoding encoding, boolean standardStrings) {
    List<Item> items = new ArrayList<>();
    int depth = 0;
    int start = 0;
    char quote = 0;
    for (int at = 0; at < sql.length(); at += encoding.step(sql.charAt(at))) {
      char current = sql.charAt(at);
      if (quote != 0) {
        if (current == '\\' && quote == '\'' && !standardStrings && at + 1 < sql.length()) {
          at++;
        }
        quote = current == quote ? 0 : quote;
      } else if (current == '\'' || current == '"') {
        quote = current;
      } else if (current == '(' || current == '[') {
        start = depth++ == 0 ? at + 1 : start;
      } else if (depth == 1 && (current == ',' || current == ')')) {
        addItem(items, sql.substring(start, at).trim());
        start = at + 1;
        if (current == ')') {
          break;
        }
      } else if (current == ')' || current == ']') {
        depth--;
      }
    }
    return items;
  }

  private static void addItem(List<Item> items, String text) {
    Matcher quoted = QUOTED_NAME.matcher(text);
    if (quoted.lookingAt()) {
      String name = text.substring(1, quoted.end() - 1).replace("\"\"", "\"");
      items.add(new Item(name, text.substring(quoted.end()).trim(), true));
    } else if (!text.isEmpty()) {
      String[] words = text.split(" ", 2);
      items.add(new Item(words[0], words.length > 1 ? words[1] : "", false));
    }
  }
}
