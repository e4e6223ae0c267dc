package dev.pgleap.cli;

import dev.pgleap.Archive;
import dev.pgleap.api.Compression;
import dev.pgleap.api.Damage;
import dev.pgleap.api.ExtractFormat;
import dev.pgleap.api.ExtractOptions;
import dev.pgleap.api.ExtractResult;
import dev.pgleap.api.Message;
import dev.pgleap.api.RestoreOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code pgleap extract}. */
@Command(
    name = "extract",
    description = "Writes tables as CSV, JSON Lines, COPY text or Parquet, with no server.",
    exitCodeList = {"0:All rows were written.", "1:Something failed, or rows were lost."})
final class ExtractCommand extends LongCommand {
  @Option(
      names = {"-t", "--table"},
      paramLabel = "TABLE",
      description = "The table, as NAME or SCHEMA.NAME; its partitions come with it.")
  private List<String> tables = new ArrayList<>();

  @Option(names = "--all", description = "Write a file for each table into the folder of -o.")
  private boolean all;

  @Mixin private ExtractSelection selection = new ExtractSelection();

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description = "csv, jsonl, copy or parquet; by default as the file's name says, or csv.")
  private @Nullable String format;

  @Option(
      names = "--compress",
      paramLabel = "METHOD",
      description = "gzip, zstd or none; by default as the file's name says.")
  private @Nullable String compression;

  @Option(
      names = "--text-column",
      paramLabel = "NAME",
      description = "Write this column as text, whatever its type.")
  private List<String> textColumns = new ArrayList<>();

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
    boolean toFile = !output.equals("-");
    if (all && !toFile) {
      throw new UsageException("option --all requires -o FOLDER");
    }
    if (!all && tables.size() != 1) {
      throw new UsageException("extract needs exactly one -t/--table, or --all");
    }
    if (!all && selection.isGiven()) {
      throw new UsageException("the options that select tables, and -j/--jobs, require --all");
    }
    ExtractOptions options = options(toFile && !all);
    RestoreOptions chosen = all ? selection.options(tables, console) : null;
    try (Archive archive = open(console, toFile ? Output.FILE : Output.STANDARD_OUTPUT)) {
      ExtractResult result;
      if (chosen != null) {
        result = archive.extractAll(Path.of(output), options, chosen);
      } else if (toFile) {
        result = archive.extract(tables.get(0), Path.of(output), options);
      } else {
        result = archive.extract(tables.get(0), console.stdout(), options);
      }
      result.damage().forEach(damage -> report(damage, console));
      return result.damage().isEmpty() ? 0 : 1;
    }
  }

  private ExtractOptions options(boolean namedFile) throws UsageException {
    ExtractOptions.Builder options =
        ExtractOptions.builder().spreadsheet(spreadsheet).salvage(salvage);
    textColumns.forEach(options::textColumn);
    if (format != null) {
      options.format(
          ExtractFormat.valueOf(oneOf("--format", format, "csv, jsonl, copy or parquet")));
    }
    if (compression != null) {
      options.compression(
          Compression.valueOf(oneOf("--compress", compression, "gzip, zstd or none")));
    }
    Path file = Path.of(namedFile ? output : "");
    try {
      return options.build().forFile(file);
    } catch (IllegalArgumentException notCsv) {
      throw new UsageException("option --spreadsheet requires --format=csv");
    }
  }

  /** The constant's name for a value that is one of the choices. */
  private static String oneOf(String option, String value, String choices) throws UsageException {
    if (!value.matches(choices.replaceAll(", | or ", "|"))) {
      throw new UsageException(
          "invalid value \"" + value + "\" for option " + option + "; use " + choices);
    }
    return value.toUpperCase(Locale.ROOT);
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
