package dev.pgleap.cli;

import dev.pgleap.api.CopyFormat;
import dev.pgleap.api.MergeMode;
import dev.pgleap.api.PgleapException;
import dev.pgleap.api.RestoreOptions;
import dev.pgleap.api.Section;
import java.io.IOException;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.BiConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options with values that say what to restore and how. */
final class RestoreArguments {
  /** Split at the first equals sign outside double quotes. */
  private static final Pattern RENAME = Pattern.compile("(?s)((?:\"[^\"]*+\"|[^\"=])++)=(.+)");

  private static final String QUOTED = "\"(?:[^\"]|\"\")++\"";

  /** Role and schema names are exact, but one with an equals sign needs double quotes around it. */
  private static final Pattern EXACT_NAMES = Pattern.compile("(?s)(" + QUOTED + "|[^=]+)=(.+)");

  @Option(
      names = {"-t", "--table"},
      paramLabel = "NAME",
      description = "Restore this table, view or sequence; NAME may be schema.table.")
  private List<String> tables = new ArrayList<>();

  @Option(
      names = {"-n", "--schema"},
      paramLabel = "NAME",
      description = "Restore only objects in this schema.")
  private List<String> schemas = new ArrayList<>();

  @Option(
      names = {"-N", "--exclude-schema"},
      paramLabel = "NAME",
      description = "Leave out objects in this schema.")
  private List<String> excludedSchemas = new ArrayList<>();

  @Option(
      names = {"-I", "--index"},
      paramLabel = "NAME",
      description = "Restore this index.")
  private List<String> indexes = new ArrayList<>();

  @Option(
      names = {"-P", "--function"},
      paramLabel = "NAME(args)",
      description = "Restore this routine.")
  private List<String> functions = new ArrayList<>();

  @Option(
      names = {"-T", "--trigger"},
      paramLabel = "NAME",
      description = "Restore this trigger; NAME is the table, a space and the trigger.")
  private List<String> triggers = new ArrayList<>();

  @Option(
      names = "--section",
      paramLabel = "SECTION",
      description = "Restore this section: pre-data, data or post-data.")
  private List<String> sections = new ArrayList<>();

  @Option(
      names = {"-L", "--use-list"},
      paramLabel = "FILE",
      description = "Restore the entries of this edited listing, in its order.")
  private @Nullable String listFile;

  @Option(
      names = "--filter",
      paramLabel = "FILE",
      description = "Read include and exclude lines from this file (- for standard input).")
  private List<String> filterFiles = new ArrayList<>();

  @Option(
      names = "--exclude-table-data",
      paramLabel = "PATTERN",
      description = "Leave out the rows of the tables that match.")
  private List<String> excludedTableData = new ArrayList<>();

  @Option(
      names = "--exclude-table",
      paramLabel = "PATTERN",
      description = "Leave out the tables that match, and what depends on them.")
  private List<String> excludedTables = new ArrayList<>();

  @Option(
      names = "--exclude-table-and-children",
      paramLabel = "PATTERN",
      description = "Leave out their partitions and inheritance children too.")
  private List<String> excludedTablesAndChildren = new ArrayList<>();

  @Option(
      names = "--exclude-table-data-and-children",
      paramLabel = "PATTERN",
      description = "Leave out the rows of the tables that match, and of their children.")
  private List<String> excludedTableDataAndChildren = new ArrayList<>();

  @Option(
      names = "--map-role",
      paramLabel = "OLD=NEW",
      description = "Put role NEW wherever the archive has OLD.")
  private List<String> mappedRoles = new ArrayList<>();

  @Option(
      names = "--rename-database",
      paramLabel = "NAME",
      description = "With -C, create the database under this name.")
  private @Nullable String renamedDatabase;

  @Option(
      names = "--rename-table",
      paramLabel = "OLD=NEW",
      description = "Restore a table as a copy beside the live one.")
  private List<String> renames = new ArrayList<>();

  @Option(
      names = "--rename-schema",
      paramLabel = "OLD=NEW",
      description = "Restore schema OLD under the name NEW.")
  private List<String> renamedSchemas = new ArrayList<>();

  @Option(
      names = "--merge",
      paramLabel = "missing|overwrite",
      description = "Put the -t tables' rows into the live tables, by key.")
  private @Nullable String merge;

  @Option(
      names = "--where",
      paramLabel = "CONDITION",
      description = "Take only the rows of the -t tables that meet this SQL condition.")
  private List<String> conditions = new ArrayList<>();

  @Option(
      names = {"-j", "--jobs"},
      paramLabel = "NUM",
      description = "Restore on this many connections at once.")
  private @Nullable String jobs;

  @Option(
      names = "--transaction-size",
      paramLabel = "N",
      description = "Commit after every N objects.")
  private @Nullable String transactionSize;

  @Option(
      names = {"-S", "--superuser"},
      paramLabel = "NAME",
      description = "The user that turns triggers off.")
  private @Nullable String superuser;

  @Option(names = "--role", paramLabel = "NAME", description = "Set this role before restoring.")
  private @Nullable String role;

  @Option(
      names = "--restrict-key",
      paramLabel = "KEY",
      description = "The key of the script's restrict command.")
  private @Nullable String restrictKey;

  @Option(
      names = "--copy-format",
      paramLabel = "FORMAT",
      description = "How rows travel to the server: auto (the default), text or binary.")
  private String copyFormat = "auto";

  boolean hasRestrictKey() {
    return restrictKey != null;
  }

  /** Reads the list and filter files too. */
  RestoreOptions.Builder builder(Console console) throws IOException {
    RestoreOptions.Builder options = RestoreOptions.builder().copyFormat(copyFormat());
    tables.forEach(options::table);
    schemas.forEach(options::schema);
    excludedSchemas.forEach(options::excludeSchema);
    indexes.forEach(options::index);
    functions.forEach(options::function);
    triggers.forEach(options::trigger);
    excludedTableData.forEach(options::excludeTableData);
    excludedTables.forEach(options::excludeTable);
    excludedTablesAndChildren.forEach(options::excludeTableAndChildren);
    excludedTableDataAndChildren.forEach(options::excludeTableDataAndChildren);
    addNewNames("--map-role", mappedRoles, options::mapRole);
    addNewNames("--rename-schema", renamedSchemas, options::renameSchema);
    if (renamedDatabase != null) {
      options.renameDatabase(renamedDatabase);
    }
    if (merge != null) {
      options.merge(mergeMode(merge));
    }
    if (conditions.size() > 1) {
      throw new UsageException("option --where can be given once; join the conditions with AND");
    }
    conditions.forEach(options::where);
    for (String name : sections) {
      options.section(section(name));
    }
    for (String file : filterFiles) {
      FilterFile.apply(file, console, options);
    }
    for (String rename : renames) {
      Matcher names = RENAME.matcher(rename);
      if (!names.matches()) {
        throw new UsageException("option --rename-table takes OLD=NEW, not \"" + rename + '"');
      }
      options.renameTable(names.group(1), names.group(2));
    }
    if (listFile != null) {
      options.list(TextFile.read(listFile, "TOC").lines().toList());
    }
    if (jobs != null) {
      options.jobs(positive("-j/--jobs", jobs));
    }
    if (transactionSize != null) {
      options.transactionSize(positive("--transaction-size", transactionSize));
    }
    if (superuser != null && !superuser.isEmpty()) {
      options.superuser(superuser);
    }
    if (role != null) {
      options.role(role);
    }
    if (restrictKey != null) {
      options.restrictKey(restrictKey);
    }
    return options;
  }

  private static MergeMode mergeMode(String name) throws UsageException {
    if (!name.matches("missing|overwrite")) {
      throw new UsageException("option --merge takes missing or overwrite, not \"" + name + '"');
    }
    return MergeMode.valueOf(name.toUpperCase(Locale.ROOT));
  }

  private CopyFormat copyFormat() throws UsageException {
    if (!copyFormat.matches("auto|text|binary")) {
      throw new UsageException(
          "option --copy-format takes auto, text or binary, not \"" + copyFormat + '"');
    }
    return CopyFormat.valueOf(copyFormat.toUpperCase(Locale.ROOT));
  }

  private static void addNewNames(String option, List<String> pairs, BiConsumer<String, String> add)
      throws UsageException {
    for (String pair : pairs) {
      Matcher names = EXACT_NAMES.matcher(pair);
      if (!names.matches()) {
        throw new UsageException("option " + option + " takes OLD=NEW, not \"" + pair + '"');
      }
      try {
        add.accept(unquoted(names.group(1)), unquoted(names.group(2)));
      } catch (IllegalArgumentException twice) {
        throw new UsageException(String.valueOf(twice.getMessage()));
      }
    }
  }

  private static String unquoted(String name) {
    return name.matches(QUOTED) ? name.substring(1, name.length() - 1).replace("\"\"", "\"") : name;
  }

  static Section section(String name) throws UsageException {
    return switch (name) {
      case "pre-data" -> Section.PRE_DATA;
      case "data" -> Section.DATA;
      case "post-data" -> Section.POST_DATA;
      default -> throw new UsageException("unrecognized section name: \"" + name + '"');
    };
  }

  static int positive(String option, String text) throws PgleapException {
    if (!text.strip().matches("[-+]?[0-9]+")) {
      throw new PgleapException("invalid value \"" + text + "\" for option " + option, null);
    }
    BigInteger value = new BigInteger(text.strip());
    if (value.signum() <= 0 || value.bitLength() >= Integer.SIZE) {
      throw new PgleapException(option + " must be in range 1.." + Integer.MAX_VALUE, null);
    }
    return value.intValue();
  }
}
