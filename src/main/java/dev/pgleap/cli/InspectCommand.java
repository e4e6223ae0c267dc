package dev.pgleap.cli;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.pgleap.Archive;
import dev.pgleap.api.ArchiveFormat;
import dev.pgleap.api.ArchiveInfo;
import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.api.Entry;
import dev.pgleap.api.Message;
import dev.pgleap.api.PhysicalBackupException;
import dev.pgleap.api.ReadOptions;
import dev.pgleap.api.TableInfo;
import java.io.IOException;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code pgleap inspect}. */
@Command(
    name = "inspect",
    description = {
      "Shows what made an archive, what it needs, and its tables by size.",
      "Of physical backups, oldest first, it shows what each holds and builds on."
    },
    exitCodeList = {"0:Everything was shown.", "1:Some or all of the archive cannot be read."})
final class InspectCommand extends ArchiveCommand {
  private static final long UNKNOWN = -1;

  @Mixin private JsonReport jsonReport = new JsonReport();

  private final List<Table> tables = new ArrayList<>();
  private long largeObjectBytes;
  private @Nullable CorruptArchiveException damage;

  private record Table(Entry entry, long bytes) {}

  @Override
  public int run(Console console) throws IOException {
    try {
      if (!namesChain()) {
        return inspectArchive(console);
      }
    } catch (PhysicalBackupException notAnArchive) {
      // Trying first costs an archive no extra read.
    }
    return InspectBackups.run(openBackups(console, ReadOptions.builder()), console, jsonReport);
  }

  private int inspectArchive(Console console) throws IOException {
    try (Archive archive = open(console, ReadOptions.builder())) {
      measure(archive);
      checkPlainEnd(archive);
      jsonReport.print(
          console, json -> writeJson(archive, json), () -> facts(archive) + tableList());
    }
    if (damage != null) {
      throw damage;
    }
    return 0;
  }

  @Override
  public void failed(Message error, Console console) throws IOException {
    jsonReport.printFailure(error, console, fields -> {});
  }

  private void measure(Archive archive) throws IOException {
    List<Entry> entries = archive.entries();
    Set<String> withRows =
        entries.stream().filter(Entry::hasData).map(Entry::qualifiedName).collect(toSet());
    for (Entry entry : entries) {
      if (entry.type().equals("BLOBS")) {
        largeObjectBytes += Math.max(0, sizeOf(archive, entry));
      } else if (entry.type().equals("TABLE DATA")
          || (entry.type().equals("TABLE") && !withRows.contains(entry.qualifiedName()))) {
        tables.add(new Table(entry, sizeOf(archive, entry)));
      }
    }
    tables.sort(Comparator.comparingLong(Table::bytes).reversed());
  }

  /** A plain dump that is cut short between two entries has no damaged data to show it. */
  private void checkPlainEnd(Archive archive) throws IOException {
    try {
      if (archive.info().format() == ArchiveFormat.PLAIN) {
        archive.checkEntries();
      }
    } catch (CorruptArchiveException e) {
      damage = e;
    }
  }

  /** What is known of a damaged archive is still worth showing, so the error comes last. */
  private long sizeOf(Archive archive, Entry entry) throws IOException {
    try {
      return archive.storedSize(entry);
    } catch (CorruptArchiveException e) {
      damage = damage == null ? e : damage;
      return UNKNOWN;
    }
  }

  private static String facts(Archive archive) {
    ArchiveInfo info = archive.info();
    String version = info.formatVersion().isEmpty() ? "" : ", version " + info.formatVersion();
    DateTimeFormatter clock = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss");
    return line("Archive", archive.name())
        + line("Format", lowerCase(info.format()) + version)
        + line("Compression", lowerCase(info.compression()))
        + line("Offsets", info.hasOffsets() ? "yes" : "no (pgleap repack adds them)")
        + line("Database", info.database().orElse("unknown"))
        + (info.databases().isEmpty() ? "" : line("Databases", listed(info.databases())))
        + line("Encoding", info.encoding())
        + line("Created", info.created().map(clock::format).orElse("unknown"))
        + line("Server", info.serverVersion().orElse("unknown"))
        + line("pg_dump", info.dumpVersion().orElse("unknown"))
        + line("Entries", String.valueOf(archive.entries().size()))
        + line("Roles", listed(info.roles()))
        + line("Extensions", listed(info.extensions()));
  }

  private String tableList() {
    StringBuilder text = new StringBuilder("\nStored size  Table\n");
    for (Table table : tables) {
      String size = table.entry().hasData() ? readable(table.bytes()) : "no data";
      text.append("%11s  %s\n".formatted(size, oneLine(table.entry().qualifiedName())));
    }
    if (largeObjectBytes > 0) {
      text.append("%11s  (large objects)\n".formatted(readable(largeObjectBytes)));
    }
    return text.toString();
  }

  private void writeJson(Archive archive, JsonGenerator json) throws IOException {
    ArchiveInfo info = archive.info();
    json.writeStringField("archive", archive.name());
    json.writeStringField("format", lowerCase(info.format()));
    json.writeStringField("format_version", info.formatVersion());
    json.writeStringField("compression", lowerCase(info.compression()));
    json.writeBooleanField("offsets", info.hasOffsets());
    json.writeStringField("database", info.database().orElse(null));
    JsonReport.writeStrings(json, "databases", info.databases());
    json.writeStringField("encoding", info.encoding());
    json.writeStringField(
        "created", info.created().map(DateTimeFormatter.ISO_LOCAL_DATE_TIME::format).orElse(null));
    json.writeStringField("server_version", info.serverVersion().orElse(null));
    json.writeStringField("pg_dump_version", info.dumpVersion().orElse(null));
    json.writeNumberField("entries", archive.entries().size());
    JsonReport.writeStrings(json, "roles", info.roles());
    JsonReport.writeStrings(json, "extensions", info.extensions());
    json.writeNumberField("large_object_bytes", largeObjectBytes);
    json.writeArrayFieldStart("tables");
    for (Table table : tables) {
      json.writeStartObject();
      json.writeStringField("schema", table.entry().schema().orElse(null));
      json.writeStringField("name", table.entry().name());
      json.writeBooleanField("has_data", table.entry().hasData());
      json.writeObjectField("bytes", table.bytes() == UNKNOWN ? null : table.bytes());
      writeColumnsAndKeys(archive.describe(table.entry()), json);
      json.writeEndObject();
    }
    json.writeEndArray();
  }

  private static void writeColumnsAndKeys(TableInfo table, JsonGenerator json) throws IOException {
    json.writeArrayFieldStart("columns");
    for (TableInfo.Column column : table.columns()) {
      json.writeStartObject();
      json.writeStringField("name", column.name());
      json.writeStringField("type", column.sqlType().orElse(null));
      json.writeStringField("base_type", column.baseType().orElse(null));
      json.writeBooleanField("generated", column.generated());
      json.writeEndObject();
    }
    json.writeEndArray();
    json.writeArrayFieldStart("keys");
    for (TableInfo.Key key : table.keys()) {
      json.writeStartObject();
      json.writeStringField("name", key.name());
      json.writeStringField("kind", lowerCase(key.kind()));
      JsonReport.writeStrings(json, "columns", key.columns());
      if (key.referencedTable().isPresent()) {
        json.writeStringField("referenced_table", key.referencedTable().get());
        JsonReport.writeStrings(json, "referenced_columns", key.referencedColumns());
      }
      json.writeEndObject();
    }
    json.writeEndArray();
  }

  static String readable(long bytes) {
    if (bytes < 1024) {
      return bytes == UNKNOWN ? "damaged" : bytes + " B";
    }
    int power = (Long.SIZE - 1 - Long.numberOfLeadingZeros(bytes)) / 10;
    return String.format(
        Locale.ROOT, "%.1f %cB", bytes / Math.pow(1024, power), "kMGTPE".charAt(power - 1));
  }

  static String line(String label, String value) {
    return "%-13s%s\n".formatted(label + ':', oneLine(value));
  }

  private static String oneLine(String name) {
    return name.replace("\n", "\\n");
  }

  private static String listed(List<String> names) {
    return names.isEmpty() ? "none" : String.join(", ", names);
  }

  private static String lowerCase(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }
}
