package dev.pgleap.restore;

import dev.pgleap.api.PgleapException;
import dev.pgleap.catalog.SqlText;
import dev.pgleap.io.ByteRuns;
import dev.pgleap.rows.Statements;
import dev.pgleap.sql.Encoding;
import dev.pgleap.sql.Quoting;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Rows that are stored as INSERT statements, aimed at the schema that their table has now. */
final class RedirectedInserts implements ByteRuns {
  private final ByteRuns rows;
  private final Statements statements;
  private final Toc toc;
  private final TocEntry archived;
  private final String schema;

  RedirectedInserts(ByteRuns rows, Toc toc, TocEntry archived, String schema) {
    this.rows = rows;
    statements = new Statements(rows, toc);
    this.toc = toc;
    this.archived = archived;
    this.schema = schema;
  }

  @Override
  public @Nullable ByteBuffer next() throws IOException {
    String statement = statements.next();
    return statement == null
        ? null
        : ByteBuffer.wrap((redirect(statement) + '\n').getBytes(Encoding.RAW));
  }

  @Override
  public void close() throws IOException {
    rows.close();
  }

  private String redirect(String statement) throws PgleapException {
    // Two names of 63 bytes fit, whatever their quoting.
    SqlText head = new SqlText(toc, statement.substring(0, Math.min(statement.length(), 300)));
    if (!head.is(0, "insert", "into")
        || !head.relation(2, archived).schema().equals(archived.schema())) {
      throw new PgleapException(
          "cannot rename the schema in "
              + toc.describeData(archived)
              + ": a statement is not an INSERT into it",
          "leave these rows out with --exclude-table-data");
    }
    return !head.is(3, ".")
        ? statement
        : statement.substring(0, head.get(2).start())
            + Quoting.identifier(schema)
            + statement.substring(head.get(2).end());
  }
}
