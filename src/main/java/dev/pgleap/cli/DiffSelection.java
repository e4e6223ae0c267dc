package dev.pgleap.cli;

import dev.pgleap.api.RestoreFlag;
import dev.pgleap.api.RestoreOptions;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Option;

/** The options that say what {@code diff} compares. */
final class DiffSelection {
  private static final Map<RestoreFlag, String> FLAGS =
      new EnumMap<>(
          Map.of(
              RestoreFlag.DATA_ONLY, "Compare rows, sequences and large objects alone.",
              RestoreFlag.SCHEMA_ONLY, "Compare definitions alone.",
              RestoreFlag.NO_OWNER, "Ignore owners.",
              RestoreFlag.NO_PRIVILEGES, "Ignore grants.",
              RestoreFlag.NO_COMMENTS, "Ignore comments.",
              RestoreFlag.NO_POLICIES, "Ignore row security policies.",
              RestoreFlag.NO_PUBLICATIONS, "Ignore publications.",
              RestoreFlag.NO_SUBSCRIPTIONS, "Ignore subscriptions.",
              RestoreFlag.NO_SECURITY_LABELS, "Ignore security labels.",
              RestoreFlag.NO_TABLESPACES, "Ignore tablespaces."));

  @Option(
      names = {"-t", "--table"},
      paramLabel = "NAME",
      description = "Compare this table, and list the rows that differ.")
  private List<String> tables = new ArrayList<>();

  @Option(
      names = {"-n", "--schema"},
      paramLabel = "NAME",
      description = "Compare only this schema.")
  private List<String> schemas = new ArrayList<>();

  @Option(
      names = {"-N", "--exclude-schema"},
      paramLabel = "NAME",
      description = "Leave out this schema.")
  private List<String> excludedSchemas = new ArrayList<>();

  @Option(
      names = {"-I", "--index"},
      paramLabel = "NAME",
      description = "Compare this index.")
  private List<String> indexes = new ArrayList<>();

  @Option(
      names = {"-P", "--function"},
      paramLabel = "NAME(args)",
      description = "Compare this routine.")
  private List<String> functions = new ArrayList<>();

  @Option(
      names = {"-T", "--trigger"},
      paramLabel = "NAME",
      description = "Compare this trigger.")
  private List<String> triggers = new ArrayList<>();

  @Option(
      names = "--exclude-table",
      paramLabel = "PATTERN",
      description = "Leave out these tables.")
  private List<String> excludedTables = new ArrayList<>();

  @Option(
      names = "--exclude-table-and-children",
      paramLabel = "PATTERN",
      description = "Leave out their children too.")
  private List<String> excludedFamilies = new ArrayList<>();

  @Option(
      names = "--exclude-table-data",
      paramLabel = "PATTERN",
      description = "Leave out the rows of these tables.")
  private List<String> excludedData = new ArrayList<>();

  @Option(
      names = "--exclude-table-data-and-children",
      paramLabel = "PATTERN",
      description = "Leave out the rows of their children too.")
  private List<String> excludedFamilyData = new ArrayList<>();

  @Option(
      names = "--section",
      paramLabel = "SECTION",
      description = "Compare pre-data, data or post-data.")
  private List<String> sections = new ArrayList<>();

  @Option(
      names = "--filter",
      paramLabel = "FILE",
      description = "Read include and exclude lines from this file.")
  private List<String> filterFiles = new ArrayList<>();

  private final List<RestoreFlag> flags = new ArrayList<>();

  List<OptionSyntax> flagOptions() {
    List<OptionSyntax> options = new ArrayList<>();
    FLAGS.forEach(
        (flag, help) ->
            options.add(OptionSyntax.flag(flag.options(), help, () -> flags.add(flag))));
    return options;
  }

  RestoreOptions.Builder builder(Console console) throws IOException {
    RestoreOptions.Builder options = RestoreOptions.builder();
    tables.forEach(options::table);
    schemas.forEach(options::schema);
    excludedSchemas.forEach(options::excludeSchema);
    indexes.forEach(options::index);
    functions.forEach(options::function);
    triggers.forEach(options::trigger);
    excludedTables.forEach(options::excludeTable);
    excludedFamilies.forEach(options::excludeTableAndChildren);
    excludedData.forEach(options::excludeTableData);
    excludedFamilyData.forEach(options::excludeTableDataAndChildren);
    for (String name : sections) {
      options.section(RestoreArguments.section(name));
    }
    for (String file : filterFiles) {
      FilterFile.apply(file, console, options);
    }
    flags.forEach(options::with);
    return options;
  }
}
