package dev.pgleap.db.settings;

import dev.pgleap.api.PgleapException;
import java.util.EnumMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads the argument of {@code -d}: a name, a URI, or {@code keyword=value} pairs. A value may
 * stand in single quotes, and a backslash takes the next character as it is.
 *
 * <p>A password with a stray space or quote runs on into the next word, so errors past a password
 * give a position and never the text.
 */
final class ConnectionString {
  /** Mistyped URIs too, or the server would repeat them as the name of a missing database. */
  private static final Pattern SCHEME =
      Pattern.compile("[\\s\"']*([\\w+:.-]+://|postgres(ql)?:/|jdbc:postgresql:)");

  /** Matches up to a mistake too; the missing group then tells which one it is. */
  private static final Pattern PAIR =
      Pattern.compile(
          "(?s)(?=\\S)(?<keyword>[^=\\s]*+)\\s*+(?<sign>=)?\\s*+"
              + "(?:(?<open>')(?<quoted>(?:\\\\.|[^'])*+)(?<close>')?|(?<bare>(?:\\\\.|\\S)*+))");

  private ConnectionString() {}

  static Map<Parameter, String> parse(String text) throws PgleapException {
    if (SCHEME.matcher(text).lookingAt()) {
      return ConnectionUri.parse(text.stripLeading());
    }
    if (text.contains("=")) {
      return pairs(text);
    }
    return text.isEmpty() ? Map.of() : Map.of(Parameter.DBNAME, text);
  }

  private static Map<Parameter, String> pairs(String text) throws PgleapException {
    Map<Parameter, String> values = new EnumMap<>(Parameter.class);
    for (Matcher pair = PAIR.matcher(text); pair.find(); ) {
      String keyword = pair.group("keyword");
      boolean safe =
          keyword.matches("\\w+") && values.keySet().stream().noneMatch(Parameter::isSecret);
      String shown = safe ? '"' + keyword + '"' : "the word at character " + (pair.start() + 1);
      if (pair.group("sign") == null) {
        throw error("missing \"=\" after " + shown);
      }
      Parameter parameter =
          Parameter.named(keyword).orElseThrow(() -> error("unknown parameter: " + shown));
      boolean quoted = pair.group("open") != null;
      if (quoted && pair.group("close") == null) {
        throw error("the quote at character " + pair.end("open") + " is never closed");
      }
      values.put(
          parameter, pair.group(quoted ? "quoted" : "bare").replaceAll("(?s)\\\\(.?)", "$1"));
    }
    return values;
  }

  private static PgleapException error(String problem) {
    return new PgleapException(
        "invalid connection string: " + problem,
        "write libpq's keyword=value pairs, with single quotes around a value that has spaces");
  }
}
