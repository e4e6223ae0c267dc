package dev.pgleap.format.plain.script;

/** What stands at the top level of a script. All text is raw, with line feeds for CRLF. */
public sealed interface ScriptItem {
  /** The offset of its first byte. */
  long start();

  /** A comment line, without its dashes. */
  record Comment(long start, String text) implements ScriptItem {}

  /** A line for psql itself, with its backslash. */
  record Command(long start, String text) implements ScriptItem {}

  /**
   * One statement, with its semicolon.
   *
   * @param simple whether it has no comments, and only such quotes as pg_dump writes in data
   */
  record Statement(long start, long end, String sql, boolean simple) implements ScriptItem {}
}
