package dev.pgleap.restore;

import dev.pgleap.plan.step.Step;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;

/** Takes the statements that define objects. All text is raw. */
public interface StatementSink {
  /** Introduces an entry; only a script shows it. */
  default void banner(TocEntry entry, String prefix) throws IOException {}

  default void banner(Step.Added step) throws IOException {}

  /** The SQL that creates an entry's object, as opposed to that which gives it an owner, say. */
  default void definition(String sql) throws IOException {
    statement(sql);
  }

  /** One piece of SQL that succeeds or fails as a unit, with the line feeds of its script form. */
  void statement(String sql) throws IOException;

  /** A statement whose failure pg_restore reports in words of its own, without the SQL. */
  default void statement(String sql, String failure) throws IOException {
    statement(sql);
  }

  /** A change of session user. Its failure is fatal: objects would get the wrong owner. */
  default void switchUser(String sql, String user) throws IOException {
    statement(sql);
  }

  /** The PostgreSQL whose settings and functions may be used, as server_version_num. */
  int serverVersion() throws IOException;
}
