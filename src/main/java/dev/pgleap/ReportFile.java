package dev.pgleap;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import dev.pgleap.api.ArchiveFormat;
import dev.pgleap.api.Entry;
import dev.pgleap.api.Finding;
import dev.pgleap.api.PgleapException;
import dev.pgleap.api.RestoreReport;
import dev.pgleap.format.OutputFiles;
import dev.pgleap.io.WholeFile;
import dev.pgleap.plan.target.Cause;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A restore's report as the JSON file that {@code --report} writes: whole, or not at all. */
public final class ReportFile {
  private static final int VERSION = 1;

  private final Path file;

  private ReportFile(Path file) {
    this.file = file;
  }

  /**
   * Writes the report of an unfinished restore. So a file that cannot be written is known early,
   * and a run that is killed does not leave the report of the run before.
   *
   * @param file a new or empty file, or one that holds a JSON object
   * @param archive the archive, which must not be written over; null if it has no path
   * @return the file, for the final report
   * @throws IOException if the file cannot be written, or holds something else
   */
  public static ReportFile begin(Path file, @Nullable Path archive) throws IOException {
    if (archive != null) {
      boolean isFolder = Files.isDirectory(archive) || archive.endsWith("toc.dat");
      new OutputFiles(archive, isFolder ? ArchiveFormat.DIRECTORY : ArchiveFormat.CUSTOM)
          .checked(file);
    }
    refuseOtherContents(file);
    Finding unfinished =
        Cause.UNFINISHED.error("the restore is running, or was killed", Cause.UNFINISHED.cure());
    ReportFile report = new ReportFile(file);
    report.write(new RestoreReport(1, false, Duration.ZERO, List.of(), List.of(unfinished)));
    return report;
  }

  /**
   * Replaces the file's contents.
   *
   * @param report what to write
   * @throws IOException if the file cannot be written
   */
  public void write(RestoreReport report) throws IOException {
    WholeFile.write(file, (channel, temporary) -> write(report, Channels.newOutputStream(channel)));
  }

  /** In {@code --report backup.dump}, the archive passes for the option's value. */
  private static void refuseOtherContents(Path file) throws IOException {
    if (Files.isRegularFile(file) && Files.size(file) > 0) {
      try (InputStream in = Files.newInputStream(file)) {
        if (in.read() != '{') {
          throw new PgleapException(
              "\"" + file + "\" is no report, so it is not replaced",
              "name another file, as in --report=report.json");
        }
      }
    }
  }

  private static void write(RestoreReport report, OutputStream out) throws IOException {
    JsonFactory factory =
        JsonFactory.builder()
            .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
            .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
            .build();
    try (JsonGenerator json = factory.createGenerator(out).useDefaultPrettyPrinter()) {
      json.writeStartObject();
      json.writeNumberField("version", VERSION);
      json.writeNumberField("exit_code", report.exitCode());
      json.writeBooleanField("data_complete", report.dataComplete());
      writeSeconds(json, report.elapsed());
      json.writeArrayFieldStart("tables");
      for (RestoreReport.Table table : report.tables()) {
        json.writeStartObject();
        writeName(json, table.entry());
        json.writeBooleanField("complete", table.complete());
        json.writeObjectField("rows", table.rows());
        writeSeconds(json, table.elapsed());
        json.writeEndObject();
      }
      json.writeEndArray();
      writeFindings(json, "errors", Finding.Kind.ERROR, report);
      writeFindings(json, "adaptations", Finding.Kind.ADAPTATION, report);
      writeFindings(json, "skipped", Finding.Kind.SKIPPED, report);
      writeFindings(json, "warnings", Finding.Kind.WARNING, report);
      json.writeEndObject();
      json.writeRaw('\n');
    }
  }

  private static void writeFindings(
      JsonGenerator json, String field, Finding.Kind kind, RestoreReport report)
      throws IOException {
    json.writeArrayFieldStart(field);
    for (Finding finding : report.findings()) {
      if (finding.kind() == kind) {
        json.writeStartObject();
        json.writeStringField("code", finding.code());
        json.writeStringField("message", finding.text());
        json.writeStringField("hint", finding.hint());
        json.writeStringField("sqlstate", finding.sqlState());
        writeEntry(json, "entry", finding.entry());
        writeEntry(json, "follows", finding.follows());
        json.writeEndObject();
      }
    }
    json.writeEndArray();
  }

  private static void writeEntry(JsonGenerator json, String field, @Nullable Entry entry)
      throws IOException {
    if (entry == null) {
      json.writeNullField(field);
      return;
    }
    json.writeObjectFieldStart(field);
    writeName(json, entry);
    json.writeStringField("type", entry.type());
    json.writeEndObject();
  }

  private static void writeName(JsonGenerator json, Entry entry) throws IOException {
    json.writeNumberField("id", entry.id());
    json.writeStringField("schema", entry.schema().orElse(null));
    json.writeStringField("name", entry.name());
  }

  private static void writeSeconds(JsonGenerator json, @Nullable Duration elapsed)
      throws IOException {
    json.writeObjectField("seconds", elapsed == null ? null : elapsed.toMillis() / 1000.0);
  }
}
