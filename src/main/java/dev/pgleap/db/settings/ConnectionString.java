package dev.pgleap.db.settings;

import dev.pgleap.api.PgleapException;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Reads the argument of {@code -d}: a name, a URI, or {@code keyword=value} pairs. A value may
 * stand in single quotes, and a backslash takes the next character as it is.
 *
 * <p>A password with a stray space or quote spills into what follows it, so errors past a password
 * give a position and never the text.
 */
final class ConnectionString {
  /** Mistyped URIs too, or the server would repeat them as the name of a missing database. */
  private static final Pattern SCHEME =
      Pattern.compile("[\\s\"']*([\\w+:.-]+://|postgres(ql)?:/|jdbc:postgresql:)");

  private final String text;
  private final Map<Parameter, String> values = new EnumMap<>(Parameter.class);
  private int at;

  private ConnectionString(String text) {
    this.text = text;
  }

  static Map<Parameter, String> parse(String text) throws PgleapException {
    if (SCHEME.matcher(text).lookingAt()) {
      return ConnectionUri.parse(text.stripLeading());
    }
    if (text.contains("=")) {
      return new ConnectionString(text).pairs();
    }
    return text.isEmpty() ? Map.of() : Map.of(Parameter.DBNAME, text);
  }

  private Map<Parameter, String> pairs() throws PgleapException {
    for (skipSpace(); at < text.length(); skipSpace()) {
      int start = at;
      while (at < text.length() && text.charAt(at) != '=' && !atSpace()) {
        at++;
      }
      String keyword = text.substring(start, at);
      skipSpace();
      if (!take('=')) {
        throw error("missing \"=\" after " + describe(keyword, start));
      }
      Optional<Parameter> parameter = Parameter.named(keyword);
      if (parameter.isEmpty()) {
        throw error("unknown parameter: " + describe(keyword, start));
      }
      skipSpace();
      values.put(parameter.get(), value());
    }
    return values;
  }

  private String value() throws PgleapException {
    int start = at;
    boolean quoted = take('\'');
    StringBuilder value = new StringBuilder();
    while (at < text.length()) {
      if (quoted ? take('\'') : atSpace()) {
        return value.toString();
      }
      take('\\');
      if (at < text.length()) {
        value.append(text.charAt(at++));
      }
    }
    if (quoted) {
      throw error("the quote at character " + (start + 1) + " is never closed");
    }
    return value.toString();
  }

  private String describe(String word, int start) {
    boolean safe = word.matches("\\w+") && values.keySet().stream().noneMatch(Parameter::isSecret);
    return safe ? '"' + word + '"' : "the word at character " + (start + 1);
  }

  private boolean take(char expected) {
    boolean found = at < text.length() && text.charAt(at) == expected;
    at += found ? 1 : 0;
    return found;
  }

  private boolean atSpace() {
    return at < text.length() && " \t\n\r\f\013".indexOf(text.charAt(at)) >= 0;
  }

  private void skipSpace() {
    while (atSpace()) {
      at++;
    }
  }

  private static PgleapException error(String problem) {
    return new PgleapException(
        "invalid connection string: " + problem,
        "write libpq's keyword=value pairs, with single quotes around a value that has spaces");
  }
}
