package dev.pgleap.cli;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.pgleap.BackupChain;
import dev.pgleap.api.BackupInfo;
import dev.pgleap.api.CorruptBackupException;
import dev.pgleap.api.ManifestChecksum;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;

/** What {@code pgleap inspect} does with physical backups. */
final class InspectBackups {
  private static final String UNKNOWN = "unknown";

  private InspectBackups() {}

  /** Backups that are in the wrong order are still worth showing, so that error comes last. */
  static int run(BackupChain chain, Console console, JsonReport report) throws IOException {
    List<BackupInfo> backups = chain.inspect();
    Optional<CorruptBackupException> broken = whyBroken(chain);
    report.print(
        console,
        json -> {
          json.writeArrayFieldStart("backups");
          for (BackupInfo backup : backups) {
            writeJson(backup, json);
          }
          json.writeEndArray();
          json.writeBooleanField("complete_chain", broken.isEmpty());
        },
        () -> backups.stream().map(InspectBackups::facts).collect(Collectors.joining("\n")));
    if (broken.isPresent() && backups.size() > 1) {
      throw broken.get();
    }
    return 0;
  }

  private static Optional<CorruptBackupException> whyBroken(BackupChain chain) throws IOException {
    try {
      chain.checkOrder();
      return Optional.empty();
    } catch (CorruptBackupException e) {
      return Optional.of(e);
    }
  }

  private static String facts(BackupInfo backup) {
    StringBuilder text = new StringBuilder();
    BiConsumer<String, String> line =
        (name, value) -> text.append(InspectCommand.line(name, value));
    line.accept("Backup", backup.name());
    line.accept(
        "Kind", backup.incrementalFrom().map(lsn -> "incremental, from " + lsn).orElse("full"));
    line.accept("Format", backup.format());
    line.accept("Compression", backup.compression());
    line.accept("Server", backup.serverVersion().orElse(UNKNOWN));
    line.accept("System", backup.systemIdentifier().orElse(UNKNOWN));
    line.accept("Label", backup.label());
    line.accept("Started", backup.startTime());
    line.accept(
        "WAL",
        "%s to %s, timeline %s"
            .formatted(backup.startLsn(), backup.endLsn().orElse(UNKNOWN), backup.timeline()));
    line.accept(
        "Files",
        backup.endLsn().isEmpty()
            ? UNKNOWN
            : backup.files() + ", " + InspectCommand.readable(backup.bytes()));
    line.accept(
        "Checksums",
        "files %s, pages %s"
            .formatted(
                backup.endLsn().isEmpty() ? UNKNOWN : String.join(" and ", algorithms(backup)),
                backup.dataChecksums().map(on -> on ? "on" : "off").orElse(UNKNOWN)));
    backup.tablespaces().forEach((oid, folder) -> line.accept("Tablespace", oid + " in " + folder));
    return text.toString();
  }

  private static void writeJson(BackupInfo backup, JsonGenerator json) throws IOException {
    json.writeStartObject();
    json.writeStringField("backup", backup.name());
    json.writeStringField("format", backup.format());
    json.writeStringField("compression", backup.compression());
    json.writeStringField("server_version", backup.serverVersion().orElse(null));
    json.writeStringField("system_identifier", backup.systemIdentifier().orElse(null));
    json.writeStringField("label", backup.label());
    json.writeStringField("start_time", backup.startTime());
    json.writeNumberField("timeline", backup.timeline());
    json.writeStringField("start_lsn", backup.startLsn());
    json.writeStringField("end_lsn", backup.endLsn().orElse(null));
    json.writeStringField("incremental_from", backup.incrementalFrom().orElse(null));
    json.writeNumberField("files", backup.files());
    json.writeNumberField("bytes", backup.bytes());
    json.writeObjectField("data_checksums", backup.dataChecksums().orElse(null));
    JsonReport.writeStrings(json, "manifest_checksums", algorithms(backup));
    json.writeObjectFieldStart("tablespaces");
    for (Map.Entry<String, String> tablespace : backup.tablespaces().entrySet()) {
      json.writeStringField(tablespace.getKey(), tablespace.getValue());
    }
    json.writeEndObject();
    json.writeEndObject();
  }

  private static List<String> algorithms(BackupInfo backup) {
    return backup.manifestChecksums().stream().map(ManifestChecksum::name).toList();
  }
}
