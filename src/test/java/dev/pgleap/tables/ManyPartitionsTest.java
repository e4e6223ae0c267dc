package dev.pgleap.tables;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.management.ThreadMXBean;
import dev.pgleap.api.Compression;
import dev.pgleap.api.MessageListener;
import dev.pgleap.api.PgleapException;
import dev.pgleap.api.RestoreFlag;
import dev.pgleap.api.RestoreOptions;
import dev.pgleap.api.Section;
import dev.pgleap.catalog.Catalog;
import dev.pgleap.plan.Planner;
import dev.pgleap.plan.step.Plan;
import dev.pgleap.toc.DataLocation;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Header;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import dev.pgleap.toc.Version;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Planning grows with the number of partitions, and no faster. Work is counted in bytes allocated.
 */
class ManyPartitionsTest {
  /** The long name leaves no room, so that all partitions' names are cut to the same. */
  @ParameterizedTest
  @ValueSource(
      strings = {"", "old", "a_name_that_takes_up_nearly_all_of_the_bytes_that_a_name_has_x"})
  void fourTimesThePartitionsAreFourTimesTheWork(String newName) throws PgleapException {
    RestoreOptions.Builder options = RestoreOptions.builder();
    if (newName.isEmpty()) {
      options.with(RestoreFlag.WITH_DEPENDENTS).table("p");
    } else {
      options.renameTable("p", newName);
    }
    work(10, options.build());
    long small = work(250, options.build());
    long large = work(1000, options.build());
    assertTrue(large < 5 * small, () -> small + " bytes grew to " + large);
  }

  private static long work(int partitions, RestoreOptions options) throws PgleapException {
    Toc toc = partitioned(partitions);
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    long before = threads.getCurrentThreadAllocatedBytes();
    Plan plan = new Planner(toc, Catalog.onDemand(toc), options).forScript(MessageListener.NONE);
    long work = threads.getCurrentThreadAllocatedBytes() - before;
    assertEquals(
        partitions + 1,
        plan.entrySteps().stream()
            .filter(step -> step.entry().kind() == EntryKind.TABLE)
            .map(step -> step.entry().tag())
            .distinct()
            .count());
    return work;
  }

  private static Toc partitioned(int partitions) {
    List<TocEntry> entries = new ArrayList<>();
    int root = add(entries, "TABLE", "p", "CREATE TABLE s.p (a integer)\nPARTITION BY LIST (a);\n");
    for (int n = 0; n < partitions; n++) {
      String name = "p_" + n;
      int table = add(entries, "TABLE", name, "CREATE TABLE s." + name + " (a integer);\n", root);
      String attach = "ALTER TABLE ONLY s.p ATTACH PARTITION s.%s FOR VALUES IN (%s);\n";
      add(entries, "TABLE ATTACH", name, attach.formatted(name, n), table, root);
      String index = "CREATE INDEX %s_a ON s.%1$s USING btree (a);\n";
      add(entries, "INDEX", name + "_a", index.formatted(name), table);
    }
    Header header =
        new Header(new Version(1, 16, 0), 4, 8, true, Compression.NONE, null, null, null, null);
    return new Toc(header, entries, new Toc.Layout(0, new long[entries.size()], 0));
  }

  private static int add(
      List<TocEntry> entries, String kind, String tag, String sql, Integer... uses) {
    int id = entries.size() + 1;
    entries.add(
        new TocEntry(
            id,
            false,
            0,
            id,
            tag,
            kind,
            EntryKind.of(kind),
            Section.PRE_DATA,
            sql,
            null,
            "",
            "s",
            null,
            null,
            false,
            null,
            List.of(uses),
            DataLocation.NONE));
    return id;
  }
}
