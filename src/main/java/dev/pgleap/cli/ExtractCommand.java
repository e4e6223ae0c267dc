package dev.pgleap.cli;

import dev.pgleap.Archive;
import dev.pgleap.api.Damage;
import dev.pgleap.api.ExtractFormat;
import dev.pgleap.api.ExtractOptions;
import dev.pgleap.api.ExtractResult;
import dev.pgleap.api.Message;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code pgleap extract}. */
@Command(
    name = "extract",
    description = "Writes one table's rows as CSV, JSON Lines or COPY text, with no server.",
    exitCodeList = {"0:All rows were written.", "1:Something failed, or rows were lost."})
final class ExtractCommand extends LongCommand {
  @Option(
      names = {"-t", "--table"},
      paramLabel = "TABLE",
      description = "The table, as NAME or SCHEMA.NAME; its partitions come with it.")
  private List<String> tables = new ArrayList<>();

  @Option(names = "--format", paramLabel = "csv|jsonl|copy", description = "CSV by default.")
  private String format = "csv";

  @Option(
      names = "--spreadsheet",
      description = "Put ' before CSV cells that a spreadsheet would take for a formula.")
  private boolean spreadsheet;

  @Option(names = "--salvage", description = "Keep the whole rows that come before damage.")
  private boolean salvage;

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FILE",
      description = "Write to this file, whole or not at all, instead of standard output.")
  private String output = "-";

  @Override
  public int run(Console console) throws IOException {
    if (tables.size() != 1) {
      throw new UsageException("extract needs exactly one -t/--table");
    }
    ExtractOptions options = options();
    try (Archive archive =
        open(console, output.equals("-") ? Output.STANDARD_OUTPUT : Output.FILE)) {
      ExtractResult result =
          output.equals("-")
              ? archive.extract(tables.get(0), console.stdout(), options)
              : archive.extract(tables.get(0), Path.of(output), options);
      result.damage().forEach(damage -> report(damage, console));
      return result.damage().isEmpty() ? 0 : 1;
    }
  }

  private ExtractOptions options() throws UsageException {
    ExtractFormat chosen =
        switch (format) {
          case "csv" -> ExtractFormat.CSV;
          case "jsonl" -> ExtractFormat.JSONL;
          case "copy" -> ExtractFormat.COPY;
          default ->
              throw new UsageException(
                  "invalid value \"" + format + "\" for option --format; use csv, jsonl or copy");
        };
    if (spreadsheet && chosen != ExtractFormat.CSV) {
      throw new UsageException("option --spreadsheet requires --format=csv");
    }
    return ExtractOptions.builder()
        .format(chosen)
        .spreadsheet(spreadsheet)
        .salvage(salvage)
        .build();
  }

  private static void report(Damage damage, Console console) {
    console.report(Message.error(damage.toString(), null));
    String outcome =
        damage
            .entry()
            .map(
                entry ->
                    "kept %s of %s, unverified; any later ones are lost"
                        .formatted(
                            VerifyCommand.count(damage.rowsBefore(), "row"), entry.qualifiedName()))
            .orElse("all rows were kept, but they are unverified");
    console.report(Message.warning(outcome, null));
  }
}
