package dev.pgleap.merge;

import static dev.pgleap.merge.Shop.after;
import static dev.pgleap.merge.Shop.assertRefused;
import static dev.pgleap.merge.Shop.merge;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.testing.Database;
import dev.pgleap.testing.Pgleap;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** {@code --where} without {@code --merge}. */
class WhereTest {
  @Test
  void aCopyOfAPartitionedTableHasOnlyTheMatchingRows() {
    Database live = after("SELECT");
    merge(live, "--rename-table=visits=old", "--where=visits.id <= 10 -- early", "-j2").succeeded();
    assertThat(live.value("SELECT count(*), count(DISTINCT year) FROM old")).isEqualTo("10|2");
  }

  @Test
  void aRestoreAndItsScriptHaveOnlyTheMatchingRows() {
    Database live = after("DROP TABLE notes");
    List<String> options = List.of("-tnotes", "--where=code IS NULL OR body = ';'");
    merge(live, options).succeeded();
    live.psql().stdin(Pgleap.run("-af-", options, Shop.ARCHIVE).bytes()).run().succeeded();
    assertThat(live.query("SELECT body FROM notes")).containsExactly("two", "two");
  }

  @Test
  void insertStatementsAreFilteredToo() {
    Path archive = Shop.dump("--inserts");
    Database live = after("DROP TABLE items, visits, customers, orders");
    List<String> options = List.of("-tcustomers", "--where=id IN (3, 4)");
    Pgleap.run("-d", live.conninfo(), options, "--dry-run", archive).succeeded();
    live.psql().stdin(Pgleap.run("-f-", options, archive).bytes()).run().succeeded();
    assertThat(live.value("SELECT count(*) FROM customers")).isEqualTo("2");
    Pgleap.run("-d", live.conninfo(), options, "--clean", archive).succeeded();
    assertThat(live.query("SELECT name, profile FROM customers"))
        .containsExactly("Zoë 3|{\"n\":  3}", "Zoë 4|{\"n\":  4}");
  }

  @Test
  void whatCopyCannotFilterIsRefused() {
    Database live = after("SELECT");
    String copy = "--rename-table=customers=old";
    assertRefused(live, List.of(copy, "--where=shout = ''"), "generated column shout");
    assertRefused(live, List.of(copy, "--where=id IN (SELECT 1)"), "subquery");
    assertRefused(live, List.of(copy, "--where=nope"), "\"nope\" does not exist");
    assertRefused(live, List.of("--where=true"), "requires option -t");
    assertRefused(
        live, List.of("-ttags", "--with-dependents", "-c", "--where=true"), "rows would be lost");
  }
}
