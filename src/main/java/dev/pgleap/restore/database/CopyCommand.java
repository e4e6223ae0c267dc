package dev.pgleap.restore.database;

import dev.pgleap.db.Session;
import dev.pgleap.db.SqlError;
import dev.pgleap.db.TargetColumns;
import dev.pgleap.plan.step.EntrySql;
import dev.pgleap.progress.Work;
import dev.pgleap.restore.session.JobConnection;
import dev.pgleap.rows.binary.ColumnType;
import dev.pgleap.rows.binary.RowEncoder;
import dev.pgleap.sql.ColumnList;
import dev.pgleap.sql.Quoting;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;

/** The COPY of one table, in text or in binary, for each connection that loads a part of it. */
final class CopyCommand {
  static final String FROM_STDIN = "FROM stdin;\n";

  /** Older servers parse a {@code real} through a double, and so round it twice. */
  private static final int FIRST_FOR_BINARY = 12_00_00;

  /**
   * The lock keeps the columns' types as they are. Triggers would notice that a change of format
   * starts a new statement.
   */
  private static final String IS_PLAIN_TABLE =
      """
      LOCK TABLE ONLY %s IN ROW EXCLUSIVE MODE;
      SELECT relkind = 'r' AND NOT relhastriggers FROM pg_catalog.pg_class
      WHERE oid = pg_catalog.to_regclass(%s)
      """;

  private final TocEntry data;

  /** Those of the listed columns; none where rows go as text. */
  private final List<ColumnType> types = new ArrayList<>();

  private final LongAdder textStretches = new LongAdder();
  private final LongAdder rows = new LongAdder();
  private boolean freezes;
  private String whyText = "";

  /** Sends text, unless {@link #preferBinary} is called. */
  CopyCommand(TocEntry data) {
    this.data = data;
  }

  /** The caller has truncated the table in the transaction that will load it. */
  void freeze() {
    freezes = true;
  }

  /** Looks at the table, inside the transaction that will load it. */
  void preferBinary(JobConnection connection, Toc toc) throws IOException {
    String name = Quoting.qualified(data.schema(), data.tag());
    if (connection.session().serverVersion() < FIRST_FOR_BINARY) {
      whyText = ", as the server is older than version 12";
    } else if (toc.encoding().embedsAscii()) {
      whyText = ", as characters of " + toc.encoding().name() + " may hold a backslash";
    } else if (toc.encoding().name().equals("SQL_ASCII")
        && !"SQL_ASCII".equals(connection.session().value("SHOW server_encoding"))) {
      whyText = ", as the server would check SQL_ASCII bytes in binary only";
    } else if (EntrySql.loadsViaRoot(data)
        || !data.copyStatement().endsWith(") " + FROM_STDIN)
        || !connection.confirms(IS_PLAIN_TABLE.formatted(name, toc.literal(name)))) {
      whyText = ", as it has triggers or is not loaded as a plain table";
    } else {
      try {
        connection.atomically(() -> findTypes(connection.session(), toc.literal(name), toc));
      } catch (SqlError unreadable) {
        whyText = ", as its types could not be read";
      }
    }
  }

  Session.Copy start(Session session) throws IOException {
    return types.isEmpty()
        ? session.copy(sql(false))
        : new BinaryCopy(session, this, new RowEncoder(types, session.serverVersion()));
  }

  String sql(boolean binary) {
    String plain = data.copyStatement();
    if (!freezes && !binary) {
      return plain;
    }
    return "%s WITH (FORMAT %s, FREEZE %s)"
        .formatted(
            plain.substring(0, plain.length() - ";\n".length()),
            binary ? "binary" : "text",
            freezes);
  }

  void noteTextStretch() {
    textStretches.increment();
  }

  /** As the server counted them, on all connections. */
  long rows() {
    return rows.sum();
  }

  /** How the rows travelled, in raw words. */
  String outcome() {
    long stretches = textStretches.sum();
    String how =
        types.isEmpty()
            ? "as text" + whyText
            : "in binary" + (stretches == 0 ? "" : "; stretches sent as text: " + stretches);
    return "the rows of table \"" + data.label() + "\" went " + how;
  }

  /** Ends the COPY well only if all of {@code sending} worked; otherwise none of its rows stay. */
  void complete(Session.Copy copy, Work sending) throws IOException {
    try {
      sending.run();
      copy.finish();
      rows.add(copy.rows());
    } catch (IOException | RuntimeException e) {
      try {
        copy.abort();
      } catch (IOException lost) {
        e.addSuppressed(lost);
      }
      throw e;
    }
  }

  private void findTypes(Session session, String tableLiteral, Toc toc) throws IOException {
    Map<String, Optional<ColumnType>> columns = TargetColumns.read(session, tableLiteral);
    for (String column : ColumnList.ofCopy(data.copyStatement(), toc.encoding())) {
      Optional<ColumnType> type = columns.getOrDefault(column, Optional.empty());
      if (type.isEmpty()) {
        whyText = ", as column \"" + column + "\" has a type that is not converted";
        types.clear();
        return;
      }
      types.add(type.get());
    }
  }
}
