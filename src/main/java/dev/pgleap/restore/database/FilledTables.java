package dev.pgleap.restore.database;

import dev.pgleap.api.Finding;
import dev.pgleap.api.Message;
import dev.pgleap.catalog.Catalog;
import dev.pgleap.plan.step.Step;
import dev.pgleap.plan.target.Cause;
import dev.pgleap.plan.target.Snippets;
import dev.pgleap.restore.session.JobConnection;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;

/** Protects a table that the restore meant to create, and found there with rows. */
final class FilledTables {
  /** A parent by inheritance has only its own rows; a partitioned table has all below it. */
  private static final String HAS_ROWS =
      """
      EXISTS (SELECT 1 FROM ONLY %1$s) OR EXISTS (SELECT 1 FROM %1$s WHERE
        (SELECT relkind = 'p' FROM pg_catalog.pg_class WHERE oid = %2$s::pg_catalog.regclass))
      """;

  private FilledTables() {}

  /** Whether the step would add to such a table, which is an error, or set its sequence back. */
  static boolean keepOut(RestoreContext context, JobConnection connection, Step step)
      throws IOException {
    boolean rows = step.is(EntryKind.TABLE_DATA);
    if (!(step instanceof Step.OfEntry archived)
        || !(rows || step.is(EntryKind.SEQUENCE_SET))
        || context.tables().createdAll()) {
      return false;
    }
    Toc toc = context.plan().toc();
    TocEntry entry = archived.entry();
    TocEntry table = context.catalog().outermost(entry);
    if (!context.tables().wasFilled(table, each -> hasRows(toc, connection, each))) {
      return false;
    }
    String name = Catalog.relationName(table).display(toc);
    if (rows) {
      String text = "table " + name + " could not be created and has rows, so none were added";
      Message error = Message.error(text, Cause.TABLE_HAS_ROWS.cure());
      Cause.TABLE_HAS_ROWS.tell(context.messages(), Finding.Kind.ERROR, toc, entry, error);
      context.errors().add(1);
    } else {
      String text = "sequence %s keeps its value, as table %s keeps its rows";
      Cause.TABLE_HAS_ROWS.skipped(
          context.messages(), toc, entry, text.formatted(toc.displayName(entry), name));
    }
    return true;
  }

  /** A table that the user may not read is judged by its size. */
  private static boolean hasRows(Toc toc, JobConnection connection, TocEntry table)
      throws IOException {
    String name = Catalog.relationName(table).sql();
    String literal = Snippets.literal(toc, name);
    String hasRows = HAS_ROWS.formatted(name, literal);
    return connection.confirms("SELECT " + hasRows)
        || (connection.confirms("SELECT pg_catalog.pg_relation_size(" + literal + ") > 0")
            && !connection.confirms("SELECT NOT (" + hasRows + ')'));
  }
}
