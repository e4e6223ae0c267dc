package dev.pgleap.cli;

import dev.pgleap.api.PgleapException;
import dev.pgleap.api.RestoreOptions;
import java.io.IOException;
import java.util.Iterator;
import java.util.Locale;
import java.util.Set;

/** Reads a {@code --filter} file, whose lines are {@code include|exclude TYPE NAME}. */
final class FilterFile {
  /** pg_dump's types too, which are known but not allowed here. */
  private static final Set<String> TYPES =
      Set.of(
          "table",
          "index",
          "function",
          "trigger",
          "schema",
          "table_data",
          "table_data_and_children",
          "table_and_children",
          "database",
          "extension",
          "foreign_data");

  private final String source;
  private final Iterator<String> lines;
  private int lineNumber;

  private FilterFile(String source, String text) {
    this.source = source;
    lines = text.lines().iterator();
  }

  static void apply(String path, Console console, RestoreOptions.Builder options)
      throws IOException {
    FilterFile file =
        path.equals("-")
            ? new FilterFile("standard input", TextFile.read(console.stdin()))
            : new FilterFile("file \"" + path + '"', TextFile.read(path, "filter"));
    while (file.lines.hasNext()) {
      String line = file.nextLine().stripLeading();
      if (!line.isEmpty() && !line.startsWith("#")) {
        file.applyLine(line, options);
      }
    }
  }

  private void applyLine(String line, RestoreOptions.Builder options) throws PgleapException {
    String[] words = line.split("[\\s\\h]+", 3); // Pasted text may have no-break spaces.
    String command = words[0].toLowerCase(Locale.ROOT);
    if (!command.equals("include") && !command.equals("exclude")) {
      throw invalid("invalid filter command (expected \"include\" or \"exclude\")");
    }
    if (words.length < 2 || words[1].isEmpty()) {
      throw invalid("missing filter object type");
    }
    String type = words[1].toLowerCase(Locale.ROOT);
    if (!TYPES.contains(type)) {
      throw invalid("unsupported filter object type: \"" + words[1] + '"');
    }
    String name = name(words.length < 3 ? "" : words[2]);
    switch (command + ' ' + type) {
      case "include table" -> options.table(name);
      case "include index" -> options.index(name);
      case "include function" -> options.function(name);
      case "include trigger" -> options.trigger(name);
      case "include schema" -> options.schema(name);
      case "exclude schema" -> options.excludeSchema(name);
      default ->
          throw invalid(command + " filter for \"" + type.replace('_', ' ') + "\" is not allowed");
    }
  }

  /** Spaces the name as archives do. Quotes are kept, and may span lines. */
  private String name(String firstLine) throws PgleapException {
    StringBuilder name = new StringBuilder();
    String text = firstLine;
    boolean quoted = false;
    boolean spaceDue = false;
    for (int at = 0; quoted || (at < text.length() && text.charAt(at) != '#'); at++) {
      if (at == text.length()) {
        if (!lines.hasNext()) {
          throw invalid("unexpected end of file");
        }
        text += '\n' + nextLine();
      }
      char c = text.charAt(at);
      if (quoted) {
        name.append(c);
      } else if (Character.isWhitespace(c)) {
        spaceDue = !name.isEmpty() && ".() ".indexOf(name.charAt(name.length() - 1)) < 0;
      } else {
        name.append(spaceDue && ".(),".indexOf(c) < 0 ? " " : "").append(c == ',' ? ", " : c);
        spaceDue = false;
      }
      quoted ^= c == '"';
    }
    if (name.isEmpty()) {
      throw invalid("missing object name pattern");
    }
    if (name.indexOf("\ufffd") >= 0) {
      throw invalid("the name is not valid UTF-8; save the file as UTF-8");
    }
    return name.toString();
  }

  private String nextLine() {
    lineNumber++;
    return lines.next();
  }

  private PgleapException invalid(String problem) {
    return new PgleapException(
        "invalid format in filter read from " + source + " on line " + lineNumber + ": " + problem,
        null);
  }
}
