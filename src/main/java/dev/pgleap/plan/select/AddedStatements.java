package dev.pgleap.plan.select;

import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.api.PgleapException;
import dev.pgleap.api.RestoreFlag;
import dev.pgleap.api.RestoreOptions;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The statements that someone added to a plain dump. Nothing tells which objects they concern. */
public final class AddedStatements {
  private static final int MOST_LISTED = 100;

  private AddedStatements() {}

  public static boolean selectsByName(RestoreOptions options) {
    return !options.renamedTables().isEmpty()
        || !options.renamedSchemas().isEmpty()
        || Stream.of(
                options.tables(),
                options.schemas(),
                options.excludedSchemas(),
                options.indexes(),
                options.functions(),
                options.triggers())
            .anyMatch(names -> !names.isEmpty());
  }

  /** Whether the options select by name or by section. */
  public static boolean areSkipped(RestoreOptions options) {
    return selectsByName(options)
        || !options.sections().isEmpty()
        || Stream.of(
                RestoreFlag.DATA_ONLY,
                RestoreFlag.SCHEMA_ONLY,
                RestoreFlag.STATISTICS_ONLY,
                RestoreFlag.NO_DATA,
                RestoreFlag.NO_SCHEMA)
            .anyMatch(options::has);
  }

  /** Lists those that a selection skips. Whoever gave a list knows what it leaves out. */
  public static void warnOfSkipped(Toc toc, RestoreOptions options, MessageListener messages)
      throws PgleapException {
    if (toc.layout().script() && areSkipped(options)) {
      List<String> list = options.list().orElse(null);
      Set<Integer> listed = list == null ? null : ListFile.dumpIds(list, toc, MessageListener.NONE);
      warnOf(
          toc,
          toc.entries().stream().filter(entry -> listed == null || listed.contains(entry.dumpId())),
          messages);
    }
  }

  /** Lists all of them, for work that reads rows without running any SQL. */
  public static void warnOfAll(Toc toc, MessageListener messages) {
    warnOf(toc, toc.entries().stream(), messages);
  }

  private static void warnOf(Toc toc, Stream<TocEntry> entries, MessageListener messages) {
    List<String> statements =
        entries
            .filter(entry -> entry.kind() == EntryKind.STATEMENT && !entry.isOnlyComment())
            .map(entry -> "\n  " + toc.encoding().display(entry.tag()))
            .toList();
    if (!statements.isEmpty()) {
      int more = statements.size() - MOST_LISTED;
      String text =
          "skipping the statements that were added to the dump:"
              + String.join("", statements.subList(0, Math.min(statements.size(), MOST_LISTED)))
              + (more > 0 ? "\n  and " + more + " more, which -l lists" : "");
      messages.report(
          Message.warning(text, "they run in a restore of the whole dump, or where -L lists them"));
    }
  }
}
