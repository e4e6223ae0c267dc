package dev.pgleap.tables;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.pgleap.testing.Command;
import dev.pgleap.testing.Database;
import dev.pgleap.testing.Fixtures;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Postgres;
import dev.pgleap.testing.Result;
import dev.pgleap.testing.Scratch;
import dev.pgleap.testing.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class RecipesTest {
  @Test
  void theCommandsRunAsPrinted() throws IOException {
    Path clone = Scratch.folder();
    for (String name : List.of("bin", "fixtures")) {
      Files.createSymbolicLink(clone.resolve(name), Fixtures.ROOT.resolve(name));
    }
    String script =
        Pattern.compile("(?ms)^```sh\n(.*?)^```")
            .matcher(Files.readString(Fixtures.ROOT.resolve("docs/recipes.md")))
            .results()
            .map(block -> block.group(1))
            .collect(Collectors.joining("", "set -e +o pipefail; PATH=$1:$PATH\n", ""));
    try (Server server = Server.builder().start()) {
      Database shop = server.database("shop");
      Command recipes = Pgleap.isolated(Command.bash(script, Postgres.current().bin()));
      Result result = recipes.directory(clone).env(shop.environment()).run().succeeded();

      Live.assertSays(
          result.out(), "{\"id\":1,", "drop   TABLE public.orders", "orders: 50 to insert");
      Live.assertSays(
          result.err(),
          "orders: 50 inserted, 0 updated",
          "orders: 0 inserted, 67 updated",
          "customers: 1 inserted",
          "orders: 67 inserted",
          "orders: 1 inserted");
      Live.assertSays(Files.readString(clone.resolve("customers.csv")), "1,Corner Café,");
      String counts = "SELECT (SELECT count(*) FROM customers), count(*) FROM orders";
      assertEquals("3|200", shop.value(counts));
      assertEquals("3|0", server.database("staging").value(counts));
      assertEquals(
          "staging_owner|null",
          server
              .database("nightly")
              .value(
                  "SELECT DISTINCT tableowner, to_regclass('tags') FROM pg_tables JOIN pg_stats"
                      + " USING (schemaname, tablename) WHERE tablename = 'orders'"));
      assertEquals(List.of("gift", "urgent"), shop.query("TABLE tags_old"));

      Database books = server.database("books");
      assertEquals("200", books.value("SELECT count(*) FROM sales_old.orders"));
      Database asDumped = server.newDatabase();
      Live.restore(clone.resolve("books.dump"), asDumped).succeeded();
      Live.assertSameDump(asDumped.snapshot(), books.snapshot("-N", "sales_old"));
    }
  }
}
