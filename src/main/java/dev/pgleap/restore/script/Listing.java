package dev.pgleap.restore.script;

import static dev.pgleap.restore.script.Comments.oneLine;

import dev.pgleap.api.ArchiveFormat;
import dev.pgleap.format.Container;
import dev.pgleap.toc.Header;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import dev.pgleap.toc.Version;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Locale;

/** Writes the table of contents as {@code pg_restore -l} does. */
public final class Listing {
  private Listing() {}

  public static void write(
      Container container, List<TocEntry> entries, boolean verbose, OutputStream stream)
      throws IOException {
    ScriptOutput out = new ScriptOutput(stream);
    writeHeader(container.toc(), container.format(), out);
    for (TocEntry entry : entries) {
      out.write(line(entry));
      if (verbose && !entry.dependencies().isEmpty()) {
        out.write(";\tdepends on:" + Comments.ids(entry.dependencies()) + '\n');
      }
    }
    out.flush();
  }

  private static void writeHeader(Toc toc, ArchiveFormat format, ScriptOutput out)
      throws IOException {
    Header header = toc.header();
    Version version = header.version();
    boolean script = toc.layout().script();
    out.write(script ? ";\n" : ";\n; Archive created at " + Comments.time(header.created()) + '\n');
    field(out, "dbname", oneLine(header.database(), ""));
    field(out, "TOC Entries", toc.entries().size());
    if (script) {
      field(out, "Format", format);
    } else {
      field(out, "Compression", header.compression().name().toLowerCase(Locale.ROOT));
      field(
          out, "Dump Version", version.major() + "." + version.minor() + "-" + version.revision());
      field(out, "Format", format);
      field(out, "Integer", header.intSize() + " bytes");
      field(out, "Offset", header.offsetSize() + " bytes");
    }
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
