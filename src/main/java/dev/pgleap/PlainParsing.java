package dev.pgleap;

import dev.pgleap.api.MessageListener;
import dev.pgleap.api.PgleapException;
import dev.pgleap.catalog.TableNames;
import dev.pgleap.format.Container;
import dev.pgleap.format.plain.PlainDump;
import dev.pgleap.format.plain.PlainScript;
import dev.pgleap.plan.select.AddedStatements;
import dev.pgleap.progress.Observers;
import dev.pgleap.progress.ProgressMeter;
import java.io.IOException;
import java.util.List;
import java.util.OptionalLong;

/** Gets a plain dump ready for an operation. The other formats are ready once they are open. */
final class PlainParsing {
  private PlainParsing() {}

  /** Parses a file at once. A pipe waits for its operation, which may be able to stream it. */
  static void onOpening(Container container, Observers observers) throws IOException {
    if (container instanceof PlainDump dump && !dump.script().isUnreadPipe()) {
      parse(dump, true, observers);
    }
  }

  static void complete(Container container, boolean needsData, Observers observers)
      throws IOException {
    if (container instanceof PlainDump dump && dump.script().isUnreadPipe()) {
      parse(dump, needsData, observers);
    }
    container.readToc();
  }

  /** The database to read a table's rows from: of a cluster, the only one that has the table. */
  static Container holding(String table, Container container, MessageListener messages)
      throws IOException {
    Container holder = container;
    if (container instanceof PlainDump dump && dump.isCluster()) {
      List<PlainDump> holders =
          dump.parts().stream()
              .filter(part -> !TableNames.find(part.toc(), table).isEmpty())
              .toList();
      if (holders.size() != 1) {
        List<String> names = holders.stream().map(PlainDump::databaseName).toList();
        throw new PgleapException(
            holders.isEmpty()
                ? "no database of %s has a table \"%s\"".formatted(dump.name(), table)
                : "several databases have a table \"%s\": %s"
                    .formatted(table, String.join(", ", names)),
            "choose one with --from-database=NAME");
      }
      holder = holders.get(0);
    }
    AddedStatements.warnOfAll(holder.toc(), messages);
    return holder;
  }

  private static void parse(PlainDump dump, boolean needsData, Observers observers)
      throws IOException {
    PlainScript script = dump.script();
    try (ProgressMeter progress = new ProgressMeter(observers, 1, 0)) {
      progress.show(0, () -> "finding the entries");
      progress.follow(
          script::position,
          script.size() < 0 ? OptionalLong.empty() : OptionalLong.of(script.size()));
      script.parse(needsData);
    }
    dump.readToc();
  }
}
