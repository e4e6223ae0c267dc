package dev.pgleap.format.plain.entries;

import dev.pgleap.sql.Encoding;
import dev.pgleap.sql.EncodingNames;
import dev.pgleap.sql.Token;
import dev.pgleap.sql.Tokens;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What the dump's own SET statements have set so far. An archive has that in its entries. */
final class ScriptSettings {
  /** What every restore sets anyway, where the server knows it. */
  private static final Map<String, String> USUAL =
      Map.of(
          "statement_timeout", "0",
          "lock_timeout", "0",
          "idle_in_transaction_session_timeout", "0",
          "transaction_timeout", "0",
          "check_function_bodies", "false",
          "xmloption", "content",
          "client_min_messages", "warning",
          "escape_string_warning", "off",
          "row_security", "off",
          "default_with_oids", "false");

  /** Null until the file says. */
  @Nullable Encoding declaredEncoding;

  @Nullable Boolean declaredStandardStrings;

  /** The statement by which releases since 2018 empty the search path. */
  @Nullable String searchPath;

  /** Where older releases, which leave names unqualified, have pointed the search path. */
  @Nullable String searchedSchema;

  @Nullable String tablespace;
  @Nullable String accessMethod;

  /** Who creates the objects, in a dump that switches users instead of setting owners. */
  @Nullable String user;

  /** Takes a setting that the dump programs write; false for any other statement. */
  boolean absorb(Tokens sql) {
    if (sql.is(0, "select", "pg_catalog", ".", "set_config", "(") && sql.is(9, "false", ")", ";")) {
      String statement = sql.sql() + '\n';
      if (searchPath == null
          && searchedSchema == null
          && sql.get(5).value().equals("search_path")) {
        searchPath = statement;
      }
      return statement.equals(searchPath);
    } else if (sql.is(0, "set", "session", "authorization")) {
      boolean dumped = sql.is(3, "default") || sql.get(3).kind() == Token.Kind.STRING;
      user = !dumped ? user : sql.is(3, "default") ? null : sql.get(3).value();
      return dumped;
    } else if (!sql.is(0, "set")) {
      return false;
    }
    String name = sql.get(1).value();
    String value = sql.get(name.equals("names") ? 2 : 3).value();
    switch (name) {
      case "client_encoding", "names" -> {
        declaredEncoding = new Encoding(EncodingNames.official(value).orElse(value));
      }
      case "standard_conforming_strings" -> declaredStandardStrings = value.matches("on|true");
      case "default_tablespace" -> tablespace = value;
      case "default_table_access_method" -> accessMethod = value;
      case "search_path" -> {
        boolean dumped =
            searchPath == null
                && (sql.is(4, ",", "pg_catalog", ";") || sql.is(3, "pg_catalog", ";"));
        searchedSchema = dumped ? value : searchedSchema;
        return dumped;
      }
      default -> {
        return Objects.equals(USUAL.get(name), value);
      }
    }
    return true;
  }
}
