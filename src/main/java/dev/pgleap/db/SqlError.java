package dev.pgleap.db;

import dev.pgleap.api.PgleapException;
import java.util.Map;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The server refused a statement, and the session is still usable. The message is libpq's text for
 * people: {@code ERROR: ...} and any further lines, each ending in a line feed.
 */
public final class SqlError extends PgleapException {
  /** The SQLSTATE of a missing role or large object, among others. */
  public static final String UNDEFINED_OBJECT = "42704";

  private static final long serialVersionUID = 1;

  /** As in {@code CONTEXT: COPY orders, line 51}, in each of the server's languages. */
  private static final Pattern COPY_LINE =
      Pattern.compile("(?m)^((?:CONTEXT:  )?(?:COPY .*?, \\D+ |.*?のCOPY、行 |.*? 복사, ))(\\d{1,18})");

  /** Raw, by their one-letter protocol codes. */
  private final Map<Character, String> fields;

  private final String statement;

  public SqlError(String libpqText, String sqlState) {
    this(libpqText, Map.of('C', sqlState), "");
  }

  SqlError(String libpqText, Map<Character, String> fields, String statement) {
    super(libpqText, null);
    this.fields = Map.copyOf(fields);
    this.statement = statement;
  }

  public String sqlState() {
    return field('C');
  }

  /** The SQL that we sent. This and the fields below are raw, and empty where there is none. */
  public String statement() {
    return statement;
  }

  /** The first line without its severity, in the server's language: to show, not to match. */
  public String primaryMessage() {
    return field('M');
  }

  public String schema() {
    return field('s');
  }

  public String table() {
    return field('t');
  }

  public String column() {
    return field('c');
  }

  public String constraint() {
    return field('n');
  }

  /** The C function in the server that raised the error. */
  public String routine() {
    return field('R');
  }

  /** The functions and the COPY line at which it happened, innermost first. */
  public String context() {
    return field('W');
  }

  /** The SQL inside a function that the server could not parse or resolve. */
  public String internalQuery() {
    return field('q');
  }

  /** The line of its data, from 1, at which a COPY was refused. */
  public OptionalLong copyLine() {
    Matcher line = COPY_LINE.matcher(String.valueOf(getMessage()));
    return line.find() ? OptionalLong.of(Long.parseLong(line.group(2))) : OptionalLong.empty();
  }

  /** The same refusal of a COPY, with its line counted from that many lines earlier. */
  public SqlError afterCopyLines(long earlier) {
    String text =
        COPY_LINE
            .matcher(String.valueOf(getMessage()))
            .replaceFirst(line -> "$1" + (earlier + Long.parseLong(line.group(2))));
    return new SqlError(text, fields, statement);
  }

  /** The server's words behind a problem, as a failure that no caller carries on from. */
  public PgleapException fatal(String problem, @Nullable String hint) {
    return new PgleapException(problem + ": " + String.valueOf(getMessage()).strip(), hint, this);
  }

  private String field(char code) {
    return fields.getOrDefault(code, "");
  }
}
