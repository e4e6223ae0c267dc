package dev.pgleap.restore.database;

import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.api.Section;
import dev.pgleap.plan.step.EntrySql;
import dev.pgleap.plan.step.Step;
import dev.pgleap.restore.StatementSink;
import dev.pgleap.toc.TocEntry;
import java.util.ArrayList;
import java.util.List;

/**
 * The SQL of several small steps as one query, which the server runs as one transaction. If any of
 * it fails, nothing has happened, and the steps can be replayed one by one.
 */
final class Batch implements StatementSink, MessageListener {
  /** The server's lock table is small by default, and each step holds a few locks. */
  static final int MAX_WEIGHT = 100;

  private static final int SQL_BYTES_PER_WEIGHT = 16 * 1024;
  private static final long SMALL_TABLE_BYTES = 256 * 1024;

  private final StringBuilder sql = new StringBuilder();
  private final List<Message> messages = new ArrayList<>();
  private final int serverVersion;

  Batch(int serverVersion) {
    this.serverVersion = serverVersion;
  }

  /** Whether a step is quick, can run in a transaction, and does no harm if it is run again. */
  static boolean admits(Step step, RestoreContext context) {
    if (!(step instanceof Step.Define define)) {
      return false;
    }
    TocEntry entry = define.entry();
    return switch (entry.kind()) {
      case DATABASE,
          DATABASE_PROPERTIES,
          EXTENSION,
          SUBSCRIPTION,
          MATERIALIZED_VIEW_DATA,
          STATEMENT,
          TABLESPACE,
          OTHER ->
          false;
      case INDEX, CONSTRAINT, CHECK_CONSTRAINT, FK_CONSTRAINT ->
          entry.section() != Section.POST_DATA
              || context.tables().bytesUnder(entry, context.catalog()) <= SMALL_TABLE_BYTES;
      case SEQUENCE_SET -> context.tables().createdAll();
      default -> true;
    };
  }

  /** The step's share of {@link #MAX_WEIGHT}. */
  static int weight(Step.OfEntry step) {
    return EntrySql.isLargeObjectGroup(step.entry())
        ? MAX_WEIGHT
        : 1 + step.entry().definition().length() / SQL_BYTES_PER_WEIGHT;
  }

  String sql() {
    return sql.toString();
  }

  /** What the steps would have said, to be passed on once they have worked. */
  List<Message> messages() {
    return messages;
  }

  @Override
  public void report(Message message) {
    messages.add(message);
  }

  @Override
  public void statement(String text) {
    sql.append(text);
  }

  @Override
  public int serverVersion() {
    return serverVersion;
  }
}
