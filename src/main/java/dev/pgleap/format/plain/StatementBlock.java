package dev.pgleap.format.plain;

import dev.pgleap.format.plain.script.LargeObjectCall;
import dev.pgleap.format.plain.script.ScriptItem;
import dev.pgleap.format.plain.script.ScriptReader;
import dev.pgleap.sql.Encoding;
import dev.pgleap.toc.DataLocation.Range;
import dev.pgleap.toc.Toc;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Data that a script has as statements: a table's INSERTs, or the contents of large objects. */
final class StatementBlock extends RangeBlock {
  private final ScriptReader reader;
  private final boolean standardStrings;
  private final boolean inserts;
  private boolean inStream;

  StatementBlock(Source source, Range range, Toc toc, boolean inserts) throws IOException {
    super(source, range);
    this.inserts = inserts;
    inStream = inserts;
    standardStrings = toc.standardStrings();
    reader = new ScriptReader(cursor, source.file());
    reader.use(toc.encoding(), standardStrings);
  }

  @Override
  public @Nullable ByteBuffer next() throws IOException {
    return !inStream ? null : inserts ? nextInsert() : nextContents();
  }

  @Override
  public long nextOid() throws IOException {
    for (String sql; !inserts && (sql = nextStatement()) != null; ) {
      if (LargeObjectCall.of(sql) instanceof LargeObjectCall.Open open) {
        inStream = true;
        return open.oid();
      }
    }
    return 0;
  }

  private @Nullable ByteBuffer nextInsert() throws IOException {
    String sql = nextStatement();
    inStream = sql != null;
    if (sql == null && !range.whole()) {
      return null;
    }
    return ByteBuffer.wrap((sql == null ? "\n\n" : sql + '\n').getBytes(Encoding.RAW));
  }

  private @Nullable ByteBuffer nextContents() throws IOException {
    for (String sql; (sql = nextStatement()) != null; ) {
      if (!(LargeObjectCall.of(sql) instanceof LargeObjectCall.Write write)) {
        inStream = false;
        return null;
      }
      try {
        if (!write.literal().isEmpty() && !write.literal().endsWith("\\x")) {
          return write.bytes(standardStrings);
        }
      } catch (IllegalArgumentException e) {
        throw damaged("the contents of a large object are malformed");
      }
    }
    throw damaged("the contents of a large object stop short");
  }

  private @Nullable String nextStatement() throws IOException {
    for (ScriptItem item; remaining() > 0 && (item = reader.next()) != null; ) {
      if (item instanceof ScriptItem.Statement statement && statement.start() < range.end()) {
        return statement.sql();
      }
    }
    return null;
  }
}
