package dev.pgleap.compare;

import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.TableNames;
import dev.pgleap.db.Connector;
import dev.pgleap.db.Session;
import dev.pgleap.db.SqlError;
import dev.pgleap.io.ByteRuns;
import dev.pgleap.io.EntryData;
import dev.pgleap.progress.ProgressMeter;
import dev.pgleap.progress.Stop;
import dev.pgleap.rows.CopyScanner;
import dev.pgleap.rows.WholeRows;
import dev.pgleap.sql.ColumnList;
import dev.pgleap.sql.Encoding;
import dev.pgleap.sql.Quoting;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A database as one side, read as pg_dump reads it: all jobs in one read-only snapshot. */
final class DatabaseSide implements Side {
  private static final String SETTINGS =
      """
      SELECT pg_catalog.set_config(name, value, true) FROM (VALUES
        ('search_path', ''), ('DateStyle', 'ISO'), ('IntervalStyle', 'postgres'),
        ('TimeZone', 'UTC'), ('bytea_output', 'hex'), ('extra_float_digits', '3'),
        ('standard_conforming_strings', 'on'), ('quote_all_identifiers', 'off'),
        ('synchronize_seqscans', 'off'), ('row_security', 'off'), ('statement_timeout', '0'),
        ('lock_timeout', '0'), ('idle_in_transaction_session_timeout', '0'),
        ('transaction_timeout', '0'), ('jit', 'off')
      ) wanted (setting_name, value) JOIN pg_catalog.pg_settings ON name = setting_name
      """;
  private static final String BEGIN = "BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY";
  private static final int NAMES_PER_STATEMENT = 200;
  private static final int CHUNK_BYTES = 128 << 10;

  private final Connector connector;
  private final Stop stop;
  private final List<Session> sessions = new CopyOnWriteArrayList<>();
  private Encoding encoding;
  private @Nullable LiveContents contents;
  private volatile boolean closed;

  DatabaseSide(Connector connector, Encoding archived, Stop stop) {
    this.connector = connector;
    this.encoding = archived;
    this.stop = stop;
    stop.spawn("canceller", this::cancelWhenStopped);
  }

  /** Takes the snapshot, and returns whether text has to be compared in UTF-8. */
  boolean open(Toc archive) throws IOException {
    Session session = connect();
    // Rows that are newer than the archive may have characters that its encoding lacks.
    boolean recoded =
        Encoding.UTF8.name().equals(session.value("SHOW server_encoding"))
            && encoding.charset().filter(it -> !it.equals(StandardCharsets.UTF_8)).isPresent();
    if (recoded) {
      encoding = Encoding.UTF8;
      session.execute("SET LOCAL client_encoding = 'UTF8'");
    }
    session.execute(SETTINGS);
    contents = new LiveContents(session, encoding, archive);
    return recoded;
  }

  @Override
  public Catalog catalog() {
    return contents().catalog();
  }

  @Override
  public boolean hasDefinitions() {
    return false;
  }

  @Override
  public boolean hasLongFloats() {
    return sessions.get(0).serverVersion() < 12_00_00;
  }

  @Override
  public int begin(List<TocEntry> data, int jobs, ProgressMeter progress) throws IOException {
    // A snapshot does not survive TRUNCATE or a rewrite: the table would look empty.
    List<TocEntry> tables = data.stream().filter(this::isLockable).toList();
    for (List<TocEntry> batch : batches(tables)) {
      String names = batch.stream().map(DatabaseSide::only).collect(Collectors.joining(", "));
      try {
        sessions.get(0).execute("LOCK TABLE " + names + " IN ACCESS SHARE MODE");
      } catch (SqlError e) {
        throw e.fatal(
            "could not lock the tables to compare",
            "connect as a role that may read them, or select fewer");
      }
    }
    int wanted = Math.max(1, Math.min(jobs, data.size()));
    String snapshot =
        wanted == 1 ? null : sessions.get(0).value("SELECT pg_catalog.pg_export_snapshot()");
    while (sessions.size() < wanted) {
      connect().execute("SET TRANSACTION SNAPSHOT '" + snapshot + "'; " + SETTINGS);
    }
    return wanted;
  }

  @Override
  public List<String> fields(TocEntry data) {
    return ColumnList.ofCopy(data.copyStatement(), encoding);
  }

  @Override
  public Text open(TocEntry data, List<String> expected, int job) throws IOException {
    Session session = sessions.get(job);
    if (job > 0 && isLockable(data)) {
      try {
        // Waiting behind someone who waits for the first job's lock would never end.
        session.execute("LOCK TABLE " + only(data) + " IN ACCESS SHARE MODE NOWAIT");
      } catch (SqlError e) {
        throw e.fatal("could not lock " + nameOf(data), "run it again, or without -j");
      }
    }
    List<String> fields = fields(data);
    String query =
        "COPY (SELECT %s FROM %s %s) TO stdout"
            .formatted(
                fields.stream().map(Quoting::identifier).collect(Collectors.joining(", ")),
                only(data),
                contents().condition(data));
    EntryData text = new CopyText(session.copyOut(query), data);
    return new Text(new WholeRows(text, new CopyScanner(fields.size())), fields);
  }

  @Override
  public void largeObjects(TocEntry data, int job, RowSet.Writer rows) throws IOException {
    Session session = sessions.get(job);
    try {
      session.execute(
          "DECLARE objects NO SCROLL CURSOR FOR SELECT oid, %s FROM pg_largeobject_metadata"
              .formatted(chunk("oid", 0)));
      List<List<@Nullable String>> some;
      do {
        some = session.query("FETCH 32 FROM objects");
        for (List<@Nullable String> object : some) {
          long oid = Long.parseLong(Objects.requireNonNull(object.get(0)));
          digest(session, oid, object.get(1)).writeRow(oid, rows);
        }
      } while (!some.isEmpty());
    } catch (SqlError e) {
      throw e.fatal(
          "could not read the large objects",
          "connect as a role that may read them, or select schemas with -n");
    }
  }

  @Override
  public List<String> sequenceValues(List<TocEntry> entries) throws IOException {
    List<String> values = new ArrayList<>();
    for (List<TocEntry> batch : batches(entries)) {
      String query =
          batch.stream()
              .map(entry -> "SELECT last_value || ', ' || is_called || ')' FROM " + only(entry))
              .collect(Collectors.joining("; "));
      try {
        sessions.get(0).query(query).forEach(row -> values.add(String.valueOf(row.get(0))));
      } catch (SqlError e) {
        throw e.fatal("could not read the sequences", "connect as a role that may read them");
      }
    }
    return values;
  }

  @Override
  public void finish() {}

  @Override
  public void close() {
    closed = true;
    sessions.forEach(Session::close);
  }

  private Session connect() throws IOException {
    Session session = connector.connect(null, encoding);
    sessions.add(session);
    session.execute(BEGIN);
    return session;
  }

  /** Again and again, because a request that arrives between two statements is lost. */
  private void cancelWhenStopped() {
    while (!closed) {
      if (stop.isRequested()) {
        sessions.forEach(Session::cancel);
      }
      LockSupport.parkNanos(Stop.POLL_MILLIS * 1_000_000L);
    }
  }

  private ContentsDigest digest(Session session, long oid, @Nullable String firstChunk)
      throws IOException {
    ContentsDigest digest = new ContentsDigest();
    String hex = firstChunk;
    for (long offset = CHUNK_BYTES; ; offset += CHUNK_BYTES) {
      stop.check();
      byte[] bytes = HexFormat.of().parseHex(Objects.requireNonNull(hex));
      digest.add(ByteBuffer.wrap(bytes));
      if (bytes.length < CHUNK_BYTES) {
        return digest;
      }
      hex = session.value("SELECT " + chunk(String.valueOf(oid), offset));
    }
  }

  private static String chunk(String oid, long offset) {
    return "encode(lo_get(%s::oid, %s, %s), 'hex')".formatted(oid, offset, CHUNK_BYTES);
  }

  private boolean isLockable(TocEntry data) {
    return data.kind() == EntryKind.TABLE_DATA
        && catalog().outermost(data).kind() != EntryKind.FOREIGN_TABLE;
  }

  private LiveContents contents() {
    return Objects.requireNonNull(contents);
  }

  private String nameOf(TocEntry data) {
    return TableNames.typeable(catalog().toc(), data);
  }

  private static String only(TocEntry entry) {
    return "ONLY " + Catalog.relationName(entry).sql();
  }

  private static List<List<TocEntry>> batches(List<TocEntry> entries) {
    List<List<TocEntry>> batches = new ArrayList<>();
    for (int from = 0; from < entries.size(); from += NAMES_PER_STATEMENT) {
      batches.add(entries.subList(from, Math.min(entries.size(), from + NAMES_PER_STATEMENT)));
    }
    return batches;
  }

  /** A COPY's output, ended as in an archive. */
  private final class CopyText implements EntryData {
    private final ByteRuns output;
    private final TocEntry data;
    private final ByteBuffer ending =
        ByteBuffer.wrap(CopyScanner.TERMINATOR.getBytes(Encoding.RAW));
    private boolean ended;

    CopyText(ByteRuns output, TocEntry data) {
      this.output = output;
      this.data = data;
    }

    @Override
    public @Nullable ByteBuffer next() throws IOException {
      if (ended) {
        return null;
      }
      try {
        ByteBuffer run = output.next();
        ended = run == null;
        return ended ? ending : run;
      } catch (SqlError e) {
        throw e.fatal(
            "could not read the rows of " + nameOf(data),
            "connect as a role that sees all of them, or leave them out with --exclude-table-data");
      }
    }

    @Override
    public CorruptArchiveException damaged(String problem) {
      return new CorruptArchiveException("the database's " + nameOf(data), 0, problem);
    }

    @Override
    public void close() throws IOException {
      output.close();
    }
  }
}
