package dev.pgleap.tables;

import static dev.pgleap.tables.Live.assertSameDump;
import static dev.pgleap.tables.Live.assertSays;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.pgleap.testing.Database;
import dev.pgleap.testing.Fixtures;
import dev.pgleap.testing.Result;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DryRunTest {
  @Test
  void aSoundPlanIsPrintedAndNothingChanges() {
    Database empty = Live.empty();
    String before = empty.snapshot();
    assertSays(
        Live.restore(empty, "--dry-run").succeeded().out(),
        "create TABLE app.invoices\n",
        "load   TABLE DATA app.invoices\n",
        "No problems found.");
    assertEquals(before, empty.snapshot());
    Database live = Live.copy();
    assertSays(
        Live.whole(live, "app.invoices", "--clean", "--dry-run").succeeded().out(),
        "in one transaction",
        "drop   TABLE app.invoices\n");
    assertSays(
        Live.restore(live, "--rename-table=app.invoices=old", "--dry-run").succeeded().out(),
        "create TABLE app.old\n",
        "skipped trigger stamp");
    assertSameDump(Live.AS_DUMPED, live.snapshot());
  }

  @ParameterizedTest
  @CsvSource({
    "true, -s, relation \"invoices\" already exists",
    "true, -c -t public.invoices, view public.notes",
    "true, -c -t app.clients, invoices_client_fkey",
    "true, -c --with-dependents -t public.invoices, would drop view public.notes",
    "true, -C -s, already exists",
    "true, -c -t countdown,",
    "false, -c -s, does not exist",
    "false, -c --if-exists,",
    "false, -c --if-exists -n public -t invoices,",
    "false, -a, relation \"public.invoices\" does not exist",
    "false, -t app.invoices, schema \"app\" does not exist",
    "false, -t public.invoices,",
    "false, --with-dependents -t app.invoices,"
  })
  void theVerdictIsThatOfTheRealRestore(boolean live, String options, @Nullable String problem) {
    Database db = live ? Live.copy() : Live.empty();
    List<String> words = List.of(options.split(" ", -1));
    int expected = problem == null ? 0 : 1;
    String report = Live.restore(db, words, "--dry-run").exited(expected).out();
    assertSays(report, problem == null ? "No problems found." : problem);
    Live.restore(db, words, "-e").exited(expected);
  }

  @Test
  void everyKindOfObjectIsFoundWhereItExists() {
    Path archive = Fixtures.archive("rich-18.dump");
    Database db = Live.empty().load("globals");
    assertSays(Live.restore(archive, db, "--dry-run").out(), "No problems found.");
    Live.restore(archive, db, "--no-subscriptions").succeeded();
    // A session that cannot write has only the names to go by.
    db.execute("ALTER DATABASE " + db.name() + " SET default_transaction_read_only = on");
    String report = Live.restore(archive, db, "--dry-run", "-c").out();
    assertEquals(
        List.of("Would fail:", "  the session is read-only"),
        report
            .lines()
            .dropWhile(line -> !line.equals("Would fail:"))
            .filter(line -> !line.startsWith("    hint: "))
            .toList());
    assertSays(
        Live.restore(archive, db, "--dry-run").exited(1).out(),
        "function public.has_key(jsonb, text) already exists",
        "type sales.status already exists",
        "publication order_feed already exists");
  }

  @Test
  void missingRolesTablespacesAndExtensionsAreNamed(@TempDir Path folder) throws IOException {
    String bytes = Files.readString(Fixtures.archive("rich-18.dump"), StandardCharsets.ISO_8859_1);
    Path archive =
        Files.writeString(
            folder.resolve("foreign.dump"),
            bytes
                .replace("citext", "cytext")
                .replace("rich_space", "poor_space")
                .replace("rich_reader", "poor_reader"),
            StandardCharsets.ISO_8859_1);
    Database db = Live.empty().load("globals");
    assertSays(
        Live.restore(archive, db, "--dry-run").exited(1).out(),
        "role \"poor_reader\" does not exist",
        "poor_space\" does not exist",
        "extension \"cytext\" is not available");
    Result cured = Live.restore(archive, db, "--dry-run", "--create-roles", "--no-tablespaces");
    assertSays(cured.out(), "create ROLE poor_reader");
    assertFalse(cured.out().contains("poor_reader\" does not exist"), cured.out());
    assertEquals("null", db.value("SELECT to_regrole('poor_reader')"));
  }
}
