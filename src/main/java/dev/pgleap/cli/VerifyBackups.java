package dev.pgleap.cli;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.pgleap.BackupChain;
import dev.pgleap.api.BackupChecks;
import dev.pgleap.api.BackupDamage;
import dev.pgleap.api.BackupVerification;
import dev.pgleap.api.Message;
import java.io.IOException;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** What {@code pgleap verify} does with physical backups, and its options for them. */
final class VerifyBackups {
  @Mixin private BackupCheckArguments checking = new BackupCheckArguments();

  @Option(
      names = {"-e", "--exit-on-error"},
      description = "Stop at a physical backup's first damage.")
  private boolean exitOnError;

  @Option(
      names = {"-n", "--no-parse-wal"},
      description = "Do not check a physical backup's WAL.")
  private boolean noParseWal;

  @Option(
      names = {"-s", "--skip-checksums"},
      description = "Do not check a physical backup's file and page checksums.")
  private boolean skipChecksums;

  boolean isGiven() {
    return checking.isGiven() || exitOnError || noParseWal || skipChecksums;
  }

  /** Returns the exit code. */
  int run(BackupChain chain, Console console, JsonReport report) throws IOException {
    BackupChecks checks =
        checking
            .checks()
            .exitOnError(exitOnError)
            .wal(!noParseWal)
            .checksums(!skipChecksums)
            .build();
    BackupVerification found = checking.withJobs(chain).verify(checks);
    int left = found.damage().size();
    for (BackupDamage damage : found.damage()) {
      String hint =
          "compare the backup with the original and copy it again, or take a new full backup";
      console.report(Message.error(damage.toString(), --left == 0 ? hint : null));
    }
    report.print(console, json -> writeJson(found, json), () -> summary(found));
    return found.intact() ? 0 : 1;
  }

  private static String summary(BackupVerification found) {
    if (!found.intact()) {
      return "Damaged: " + VerifyCommand.count(found.damage().size(), "problem") + ".\n";
    }
    return "Intact: checked %s, %s and %s.\n"
        .formatted(
            VerifyCommand.count(found.files(), "file"),
            VerifyCommand.count(found.pages(), "page checksum"),
            VerifyCommand.count(found.walRecords(), "WAL record"));
  }

  private static void writeJson(BackupVerification found, JsonGenerator json) throws IOException {
    json.writeBooleanField("intact", found.intact());
    json.writeNumberField("files", found.files());
    json.writeNumberField("bytes", found.bytes());
    json.writeNumberField("pages", found.pages());
    json.writeNumberField("wal_records", found.walRecords());
    json.writeArrayFieldStart("damage");
    for (BackupDamage damage : found.damage()) {
      json.writeStartObject();
      json.writeStringField("backup", damage.backup());
      json.writeStringField("file", damage.file().orElse(null));
      json.writeObjectField(
          "block", damage.block().isPresent() ? damage.block().getAsLong() : null);
      json.writeStringField("problem", damage.problem());
      json.writeEndObject();
    }
    json.writeEndArray();
    JsonReport.writeStrings(json, "warnings", found.warnings());
  }
}
