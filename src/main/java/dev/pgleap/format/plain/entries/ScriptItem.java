package dev.pgleap.format.plain.entries;

/** One piece of a plain dump. All text is raw, with line feeds for line ends. */
public sealed interface ScriptItem {
  /** Where the piece starts in the file. */
  long offset();

  /** A line that starts with {@code --} and stands between statements, without its line end. */
  record CommentLine(long offset, String text) implements ScriptItem {}

  /** A statement from its first token to its semicolon. */
  record Sql(long offset, String text) implements ScriptItem {}

  /** psql's {@code \connect}, with the rest of its line. */
  record Connect(long offset, String arguments) implements ScriptItem {}

  /**
   * The start of a table's rows, which are not passed on.
   *
   * @param offset that of the first row after a COPY, or of the first INSERT
   * @param statement the COPY, or the first INSERT at least as far as its VALUES
   */
  record TableRows(long offset, String statement) implements ScriptItem {}

  /** The start of a run of {@code lo_open}, {@code lowrite} and {@code lo_close} calls. */
  record LargeObjectData(long offset) implements ScriptItem {}
}
