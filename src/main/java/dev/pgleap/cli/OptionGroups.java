package dev.pgleap.cli;

import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Help;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.UsageMessageSpec;

/** Lists the main command's options under the jobs that they serve. */
final class OptionGroups {
  /** Headings, each followed by its options. One that is not named here comes last. */
  private static final String GROUPS =
      """
      Where to
      -d -f -l -j --dry-run
      Connecting
      -h -p -U -w -W --role
      Choosing what to restore
      -t -n -N -I -P -T -L --filter --from-database --exclude-table --exclude-table-and-children \
      --exclude-table-data --exclude-table-data-and-children --strict-names -a -s --section \
      --statistics --statistics-only
      Undoing an accident
      --with-dependents --undo-cascade --merge --where --rename-table --rename-schema
      Replacing what is there
      -c --if-exists --discard-newer --no-verify -C --rename-database
      Fitting another server
      --adapt -O -x --create-roles --map-role --use-set-session-authorization --no-tablespaces \
      --no-table-access-method --source-encoding
      Leaving out
      --no-data --no-schema --no-comments --no-policies --no-publications --no-security-labels \
      --no-statistics --no-subscriptions
      Errors, crashes and damage
      -e -1 --transaction-size --no-data-for-failed-tables --resume --salvage --report
      Loading rows
      --analyze --no-validate --copy-format --disable-triggers -S --enable-row-security
      Reading the archive
      -F --locate --offset-index --skip --skip-distance --prefetch --direct-io --io-concurrency \
      --io-combine-limit --io-stats
      """;

  private OptionGroups() {}

  static void applyTo(CommandLine command) {
    command.getHelpSectionMap().put(UsageMessageSpec.SECTION_KEY_OPTION_LIST, OptionGroups::render);
  }

  private static String render(Help help) {
    List<OptionSpec> others = new ArrayList<>(help.commandSpec().options());
    others.removeIf(OptionSpec::hidden);
    StringBuilder text = new StringBuilder();
    List<String> lines = GROUPS.lines().toList();
    for (int line = 0; line < lines.size(); line += 2) {
      List<OptionSpec> options =
          List.of(lines.get(line + 1).split(" ")).stream()
              .map(help.commandSpec()::findOption)
              .toList();
      others.removeAll(options);
      text.append(group(help, lines.get(line), options));
    }
    return text.append(group(help, "Other options", others)).append('\n').toString();
  }

  private static String group(Help help, String heading, List<OptionSpec> options) {
    return "\n%s:\n%s"
        .formatted(
            heading,
            help.optionListExcludingGroups(
                options, help.createDefaultLayout(), null, help.parameterLabelRenderer()));
  }
}
