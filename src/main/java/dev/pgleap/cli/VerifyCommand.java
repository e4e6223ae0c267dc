package dev.pgleap.cli;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.pgleap.Archive;
import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.api.Damage;
import dev.pgleap.api.Entry;
import dev.pgleap.api.Message;
import dev.pgleap.api.PhysicalBackupException;
import dev.pgleap.api.ReadOptions;
import dev.pgleap.api.Verification;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code pgleap verify}. */
@Command(
    name = "verify",
    description = "Reads all of an archive, or of physical backups, and reports any damage.",
    exitCodeList = {"0:The archive is whole.", "1:It is damaged, or cannot be read."})
final class VerifyCommand extends LongCommand {
  @Mixin private JsonReport jsonReport = new JsonReport();
  @Mixin private VerifyBackups backups = new VerifyBackups();

  private @Nullable CorruptArchiveException fatalDamage;

  @Override
  public int run(Console console) throws IOException {
    ReadOptions.Builder options = observed(console, Output.REPORT);
    try {
      if (!namesChain()) {
        return verifyArchive(console, options);
      }
    } catch (PhysicalBackupException notAnArchive) {
      // Trying first costs an archive no extra read.
    }
    return backups.run(openBackups(console, options), console, jsonReport);
  }

  private int verifyArchive(Console console, ReadOptions.Builder options) throws IOException {
    try (Archive archive = open(console, options)) {
      if (backups.isGiven()) {
        throw new UsageException(
            "options -e, -i, -j, -m, -n, -s and -w are only for physical backups");
      }
      Verification found = archive.verify();
      report(found, console);
      jsonReport.print(
          console,
          json -> writeJson(archive.name(), found, json),
          () -> summary(archive.name(), found));
      return found.intact() ? 0 : 1;
    } catch (CorruptArchiveException e) {
      fatalDamage = e;
      throw e;
    }
  }

  @Override
  public void failed(Message error, Console console) throws IOException {
    jsonReport.printFailure(error, console, this::writeUnfinished);
  }

  private static void report(Verification found, Console console) {
    found.warnings().forEach(text -> console.report(Message.warning(text, null)));
    int left = found.damage().size();
    for (Damage damage : found.damage()) {
      String hint =
          "copy or dump it again; failing that, --salvage restores or extracts what is left";
      console.report(Message.error(damage.toString(), --left == 0 ? hint : null));
    }
  }

  private static String summary(String name, Verification found) {
    String sound =
        "%s, %s, %s"
            .formatted(
                count(found.tables(), "table"),
                count(found.rows(), "row"),
                count(found.largeObjects(), "large object"));
    if (found.intact()) {
      return name
          + " is intact: "
          + sound
          + (found.checksummed()
              ? ".\nAll data matches its checksums.\n"
              : ".\nThe structure is intact, but the contents are not checksummed:"
                  + " only gzip data has checksums.\n");
    }
    String lost =
        found.damage().stream()
            .flatMap(damage -> damage.entry().map(entry -> line(entry, damage)).stream())
            .collect(joining());
    return name + " is damaged.\n" + lost + "Sound: " + sound + ".\n";
  }

  private static String line(Entry entry, Damage damage) {
    boolean objects = entry.type().equals("BLOBS");
    return "  %s: damaged at byte %s, after %s\n"
        .formatted(
            objects ? "large objects " + entry.name() : entry.qualifiedName(),
            damage.offset(),
            count(damage.rowsBefore(), objects ? "object" : "row"));
  }

  static String count(long number, String noun) {
    return number + " " + noun + (number == 1 ? "" : "s");
  }

  private static void writeJson(String name, Verification found, JsonGenerator json)
      throws IOException {
    json.writeStringField("archive", name);
    json.writeBooleanField("intact", found.intact());
    json.writeBooleanField("checksummed", found.checksummed());
    json.writeNumberField("tables", found.tables());
    json.writeNumberField("rows", found.rows());
    json.writeNumberField("large_objects", found.largeObjects());
    json.writeNumberField("bytes", found.bytes());
    json.writeArrayFieldStart("damage");
    for (Damage damage : found.damage()) {
      startDamage(damage.file(), damage.offset(), damage.problem(), json);
      Entry entry = damage.entry().orElse(null);
      if (entry != null) {
        json.writeNumberField("id", entry.id());
        json.writeStringField("schema", entry.schema().orElse(null));
        json.writeStringField("name", entry.name());
        json.writeNumberField("rows_before", damage.rowsBefore());
      }
      json.writeEndObject();
    }
    json.writeEndArray();
    JsonReport.writeStrings(json, "warnings", found.warnings());
  }

  /** With no table of contents, or one that is damaged, there is nothing to count. */
  private void writeUnfinished(JsonGenerator json) throws IOException {
    json.writeStringField("archive", fatalDamage == null ? null : fatalDamage.file());
    json.writeBooleanField("intact", false);
    json.writeArrayFieldStart("damage");
    if (fatalDamage != null) {
      startDamage(fatalDamage.file(), fatalDamage.offset(), fatalDamage.problem(), json);
      json.writeEndObject();
    }
    json.writeEndArray();
  }

  private static void startDamage(String file, long offset, String problem, JsonGenerator json)
      throws IOException {
    json.writeStartObject();
    json.writeStringField("file", file);
    json.writeNumberField("offset", offset);
    json.writeStringField("problem", problem);
  }
}
