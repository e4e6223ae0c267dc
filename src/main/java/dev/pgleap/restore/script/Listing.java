package dev.pgleap.restore.script;

import static dev.pgleap.restore.script.Comments.oneLine;

import dev.pgleap.api.ArchiveFormat;
import dev.pgleap.api.MessageListener;
import dev.pgleap.api.RestoreFlag;
import dev.pgleap.api.RestoreOptions;
import dev.pgleap.archive.Container;
import dev.pgleap.plan.ExcludedData;
import dev.pgleap.plan.Selection;
import dev.pgleap.plan.Step;
import dev.pgleap.plan.table.WholeTableOptions;
import dev.pgleap.planner.Planner;
import dev.pgleap.toc.Header;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import dev.pgleap.toc.Version;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Predicate;

/** Writes the table of contents as {@code pg_restore -l} does. */
public final class Listing {
  private Listing() {}

  public static void write(
      Container container, RestoreOptions options, OutputStream stream, MessageListener messages)
      throws IOException {
    Toc toc = container.toc();
    Selection selection = Selection.of(toc, options, messages);
    boolean verbose = options.has(RestoreFlag.VERBOSE);
    boolean wholeTables = WholeTableOptions.apply(options);
    List<TocEntry> entries;
    if (verbose) {
      entries = selection.order();
    } else if (wholeTables) {
      entries =
          Planner.plan(toc, options, messages).steps().stream()
              .map(step -> toc.find(step.entry().dumpId()))
              .filter(Objects::nonNull)
              .distinct()
              .toList();
    } else {
      Predicate<TocEntry> excluded = ExcludedData.of(toc, options, messages);
      entries = selection.steps().stream().map(Step::entry).filter(excluded.negate()).toList();
    }
    ScriptOutput out = new ScriptOutput(stream);
    writeHeader(toc, container.format(), out);
    for (TocEntry entry : entries) {
      out.write(line(entry));
      if (verbose && !entry.dependencies().isEmpty()) {
        out.write(";\tdepends on:" + Comments.ids(entry.dependencies()) + '\n');
      }
    }
    out.flush();
    if (!wholeTables) {
      selection.checkNames(messages);
    }
  }

  private static void writeHeader(Toc toc, ArchiveFormat format, ScriptOutput out)
      throws IOException {
    Header header = toc.header();
    Version version = header.version();
    out.write(";\n; Archive created at " + Comments.time(header.created()) + '\n');
    field(out, "dbname", oneLine(header.database(), ""));
    field(out, "TOC Entries", toc.entries().size());
    field(out, "Compression", header.compression().name().toLowerCase(Locale.ROOT));
    field(out, "Dump Version", version.major() + "." + version.minor() + "-" + version.revision());
    field(out, "Format", format);
    field(out, "Integer", header.intSize() + " bytes");
    field(out, "Offset", header.offsetSize() + " bytes");
    if (header.serverVersion() != null) {
      field(out, "Dumped from database version", oneLine(header.serverVersion(), ""));
    }
    if (header.dumpVersion() != null) {
      field(out, "Dumped by pg_dump version", oneLine(header.dumpVersion(), ""));
    }
    out.write(";\n;\n; Selected TOC Entries:\n;\n");
  }

  private static void field(ScriptOutput out, String name, Object value) throws IOException {
    out.write(";     " + name + ": " + value + '\n');
  }

  private static String line(TocEntry entry) {
    return String.join(
            " ",
            entry.dumpId() + ";",
            Integer.toUnsignedString(entry.tableOid()),
            Integer.toUnsignedString(entry.oid()),
            oneLine(entry.description(), ""),
            oneLine(entry.schema(), "-"),
            oneLine(entry.tag(), ""),
            oneLine(entry.owner(), ""))
        + '\n';
  }
}
