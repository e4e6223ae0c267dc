package dev.pgleap.restore.script;

import static dev.pgleap.restore.script.Comments.oneLine;

import dev.pgleap.api.PgleapException;
import dev.pgleap.io.ByteRuns;
import dev.pgleap.plan.step.Plan;
import dev.pgleap.plan.step.Step;
import dev.pgleap.progress.Stop;
import dev.pgleap.restore.ArchiveData;
import dev.pgleap.restore.LargeObjectSql;
import dev.pgleap.restore.SqlSink;
import dev.pgleap.sql.Quoting;
import dev.pgleap.toc.DataLocation;
import dev.pgleap.toc.TocEntry;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** Turns statements, banners and data into script text. */
final class ScriptSink implements SqlSink, Closeable {
  private static final int LARGE_OBJECT_WRITE_BYTES = 16384;

  /** psql commits a COPY that simply ends, so a broken one gets a line that the server refuses. */
  private static final String FAIL_COPY = "\n\\.pgleap could not read the rest of this table\n";

  private final Plan plan;
  private final ArchiveData data;
  private final UpcomingTables tables;
  private final Stop stop;
  private final ScriptOutput out;
  private final boolean verbose;
  private final String restrictKey;

  ScriptSink(
      Plan plan,
      ArchiveData data,
      Stop stop,
      ScriptOutput out,
      boolean verbose,
      String restrictKey) {
    this.plan = plan;
    this.data = data;
    tables = new UpcomingTables(plan, data, verbose);
    this.stop = stop;
    this.out = out;
    this.verbose = verbose;
    this.restrictKey = restrictKey;
  }

  @Override
  public void banner(TocEntry entry, String prefix) throws IOException {
    StringBuilder text = new StringBuilder("--\n");
    if (verbose) {
      text.append("-- TOC entry ").append(entry.dumpId());
      text.append(" (class ").append(Integer.toUnsignedString(entry.tableOid()));
      text.append(" OID ").append(Integer.toUnsignedString(entry.oid())).append(")\n");
      if (!entry.dependencies().isEmpty()) {
        text.append("-- Dependencies:").append(Comments.ids(entry.dependencies())).append('\n');
      }
    }
    text.append("-- ").append(prefix).append("Name: ").append(oneLine(entry.tag(), ""));
    text.append("; Type: ").append(oneLine(entry.description(), ""));
    text.append("; Schema: ").append(oneLine(entry.schema(), "-"));
    text.append("; Owner: ").append(oneLine(entry.owner(), "-"));
    String tablespace = oneLine(entry.tablespace(), "");
    if (!tablespace.isEmpty()) {
      text.append("; Tablespace: ").append(tablespace);
    }
    text.append('\n').append(verbose ? locationLine(entry) : "").append("--\n\n");
    out.write(text.toString());
  }

  @Override
  public void banner(Step.Added step) throws IOException {
    out.write(
        "--\n-- Added by pgleap: "
            + step.description()
            + ' '
            + oneLine(step.label(), "")
            + "\n--\n\n");
  }

  @Override
  public void statement(String sql) throws IOException {
    out.write(sql);
  }

  @Override
  public void begin(String scriptEnding) throws IOException {
    out.write("BEGIN;" + scriptEnding);
  }

  @Override
  public void commit(String scriptEnding) throws IOException {
    out.write("COMMIT;" + scriptEnding);
  }

  @Override
  public void reconnect(String database) throws IOException {
    if (database.contains("\n") || database.contains("\r")) {
      throw new PgleapException(
          "database name contains a newline or carriage return: \""
              + plan.toc().encoding().display(database)
              + '"',
          "create the database yourself, and restore without -C");
    }
    String connect;
    if (database.matches("[A-Za-z0-9_.]*")) {
      connect = "\\connect " + Quoting.identifier(database);
    } else {
      String conninfo = "dbname='" + database.replaceAll("['\\\\]", "\\\\$0") + '\'';
      connect =
          "\\encoding SQL_ASCII\n\\connect -reuse-previous=on " + Quoting.identifier(conninfo);
    }
    out.write(
        "\\unrestrict " + restrictKey + '\n' + connect + "\n\\restrict " + restrictKey + "\n\n");
  }

  @Override
  public void rows(TocEntry entry) throws IOException {
    try (ByteRuns rows = tables.open(entry)) {
      out.write(entry.copyStatement());
      long bytes = 0;
      for (ByteBuffer run; (run = nextOrFailCopy(entry, rows)) != null; ) {
        bytes += run.remaining();
        if (bytes >= UpcomingTables.LARGE_BYTES) {
          tables.startNext();
        }
        out.write(run);
      }
    }
  }

  @Override
  public void largeObjects(TocEntry entry) throws IOException {
    out.write(plan.settings().transactions().explicit() ? "" : "BEGIN;\n\n");
    byte[] piece = new byte[LARGE_OBJECT_WRITE_BYTES];
    String literal = plan.toc().standardStrings() ? "'\\x" : "'\\\\x";
    data.forEachLargeObject(
        entry,
        (oid, contents) -> {
          out.write(LargeObjectSql.unlinkFirst(plan, oid));
          String id =
              LargeObjectSql.createdByData(plan) ? LargeObjectSql.create(oid) : "'" + oid + "'";
          out.write("SELECT pg_catalog.lo_open(" + id + ", 131072);\n");
          try {
            for (int length; (length = contents.fill(piece, 0, piece.length)) > 0; ) {
              stop.check();
              String hex = HexFormat.of().formatHex(piece, 0, length);
              out.write("SELECT pg_catalog.lowrite(0, " + literal + hex + "');\n");
            }
          } finally {
            // Also after salvaged damage, or the next object would be written into this one.
            out.write("SELECT pg_catalog.lo_close(0);\n\n");
          }
        });
    out.write(plan.settings().transactions().explicit() ? "" : "COMMIT;\n\n");
  }

  @Override
  public boolean isScript() {
    return true;
  }

  @Override
  public int serverVersion() {
    return Integer.MAX_VALUE;
  }

  @Override
  public void close() throws IOException {
    tables.close();
  }

  private @Nullable ByteBuffer nextOrFailCopy(TocEntry entry, ByteRuns rows) throws IOException {
    try {
      stop.check();
      return rows.next();
    } catch (IOException e) {
      if (!entry.copyStatement().isEmpty()) {
        out.retractTerminator();
        out.write(FAIL_COPY);
      }
      throw e;
    }
  }

  private String locationLine(TocEntry entry) throws IOException {
    DataLocation location = entry.location();
    if (!plan.toc().header().custom()) {
      return location instanceof DataLocation.Member member
          ? "-- File: " + oneLine(member.name(), "") + '\n'
          : "";
    }
    return "-- Data Pos: " + data.session().knownOffset(entry) + '\n';
  }
}
