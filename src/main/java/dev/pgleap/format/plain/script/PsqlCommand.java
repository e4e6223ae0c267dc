package dev.pgleap.format.plain.script;

import dev.pgleap.api.PgleapException;
import dev.pgleap.sql.Encoding;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One of the few psql commands that the dump programs write. No command is ever run. */
public sealed interface PsqlCommand {
  /** Either is null where it stays as it is. */
  record Connect(@Nullable String database, @Nullable String user) implements PsqlCommand {}

  /** {@code restrict} or its counterpart, which only concern psql. */
  record Restrict(boolean opens) implements PsqlCommand {}

  /** Lets psql read a database's name, and is followed by a new connection. */
  record NameEncoding() implements PsqlCommand {}

  static PsqlCommand of(String file, ScriptItem.Command command) throws PgleapException {
    String text = command.text();
    if (text.matches("\\\\(un)?restrict\\s+\\w+")) {
      return new Restrict(text.startsWith("\\r"));
    } else if (text.matches("\\\\encoding\\s+SQL_ASCII")) {
      return new NameEncoding();
    }
    Matcher settings =
        Pattern.compile("\\\\connect -reuse-previous=on \"dbname='((?:[^'\\\\]|\\\\.)*+)'\"")
            .matcher(text);
    if (settings.matches()) {
      return new Connect(settings.group(1).replace("\"\"", "\"").replaceAll("\\\\(.)", "$1"), null);
    }
    String name = "([\\w.\\x80-\\xff-]+|\"(?:[^\"=]|\"\")++\")";
    Matcher names =
        Pattern.compile("\\\\c(?:onnect)?\\s+" + name + "(?:\\s+" + name + ")?;?").matcher(text);
    if (names.matches()) {
      return new Connect(unquoted(names.group(1)), unquoted(names.group(2)));
    }
    throw refusal(file, command);
  }

  static PgleapException refusal(String file, ScriptItem.Command command) {
    // The arguments may hold a password.
    String name = Encoding.UTF8.display(command.text().split("\\s", 2)[0]);
    String place = file + ", byte " + command.start() + ": ";
    if (name.matches("\\\\[N.]")) {
      return new PgleapException(
          place + name + " belongs to a table's rows, but no COPY statement comes before them",
          "put the COPY line back, or take the rows out as well");
    }
    return new PgleapException(
        place + "the psql command " + name + " is refused, as no dump program writes it like this",
        "take the line out, or if you trust the file, run it with psql -X -v ON_ERROR_STOP=1 -f FILE");
  }

  private static @Nullable String unquoted(@Nullable String name) {
    if (name == null || name.equals("-")) {
      return null;
    }
    return name.startsWith("\"")
        ? name.substring(1, name.length() - 1).replace("\"\"", "\"")
        : name;
  }
}
