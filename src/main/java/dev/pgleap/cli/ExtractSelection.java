package dev.pgleap.cli;

import dev.pgleap.api.RestoreOptions;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of a restore that {@code extract --all} takes too. */
final class ExtractSelection {
  @Option(
      names = {"-n", "--schema"},
      paramLabel = "NAME",
      description = "With --all, only the tables in this schema.")
  private List<String> schemas = new ArrayList<>();

  @Option(
      names = {"-N", "--exclude-schema"},
      paramLabel = "NAME",
      description = "With --all, no tables in this schema.")
  private List<String> withoutSchemas = new ArrayList<>();

  @Option(
      names = "--exclude-table",
      paramLabel = "PATTERN",
      description = "With --all, not the tables that match.")
  private List<String> withoutTables = new ArrayList<>();

  @Option(
      names = "--exclude-table-data",
      paramLabel = "PATTERN",
      description = "With --all, not the rows of the tables that match.")
  private List<String> withoutData = new ArrayList<>();

  @Option(
      names = {"--exclude-table-and-children", "--exclude-table-data-and-children"},
      paramLabel = "PATTERN",
      description = "Nor those of their partitions and inheritance children.")
  private List<String> withoutFamilies = new ArrayList<>();

  @Option(
      names = "--filter",
      paramLabel = "FILE",
      description = "With --all, read include and exclude lines from this file.")
  private List<String> filters = new ArrayList<>();

  @Option(
      names = {"-L", "--use-list"},
      paramLabel = "FILE",
      description = "With --all, only the data in this edited listing.")
  private @Nullable String listing;

  @Option(
      names = {"-j", "--jobs"},
      paramLabel = "NUM",
      description = "With --all, write this many files at once.")
  private @Nullable String jobs;

  boolean isGiven() {
    return listing != null
        || jobs != null
        || !Stream.of(schemas, withoutSchemas, withoutTables, withoutData, withoutFamilies, filters)
            .allMatch(List::isEmpty);
  }

  RestoreOptions options(List<String> tables, Console console) throws IOException {
    RestoreOptions.Builder options = RestoreOptions.builder();
    tables.forEach(options::table);
    schemas.forEach(options::schema);
    withoutSchemas.forEach(options::excludeSchema);
    withoutTables.forEach(options::excludeTable);
    withoutData.forEach(options::excludeTableData);
    withoutFamilies.forEach(options::excludeTableDataAndChildren);
    for (String file : filters) {
      FilterFile.apply(file, console, options);
    }
    if (listing != null) {
      options.list(TextFile.read(listing, "TOC").lines().toList());
    }
    return options.jobs(jobs == null ? 1 : RestoreArguments.positive("-j/--jobs", jobs)).build();
  }
}
