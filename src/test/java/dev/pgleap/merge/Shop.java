package dev.pgleap.merge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.testing.Database;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Result;
import dev.pgleap.testing.Scratch;
import dev.pgleap.testing.Server;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** Copies of the database of {@code fixtures/sql/merge.sql}, and its archive. */
final class Shop {
  static final Database ORIGINAL = Server.shared().newLastingDatabase("").load("merge");
  static final Path ARCHIVE = dump();
  static final String AS_DUMPED = ORIGINAL.snapshot();

  /** All rows as one value, which is quicker to get than a dump. */
  private static final String ROWS =
      """
      SELECT string_agg(query_to_xml(format('SELECT t::text FROM ONLY %s t ORDER BY 1', oid::regclass),
        false, false, '')::text, '' ORDER BY relname)
      FROM pg_class WHERE relkind = 'r' AND relnamespace = 'public'::regnamespace
      """;

  static final String DUMPED_ROWS = rows(ORIGINAL);

  private static final AtomicInteger COPIES = new AtomicInteger();

  private Shop() {}

  /** A copy in which the statements have run, with the log of triggers and rules emptied. */
  static Database after(String accident) {
    String name = "merge" + COPIES.incrementAndGet();
    Server server = ORIGINAL.server();
    server.database("postgres").execute("CREATE DATABASE " + name + " TEMPLATE " + ORIGINAL.name());
    return server.database(name).execute(accident + "; DELETE FROM log");
  }

  static Path dump(Object... options) {
    return ORIGINAL.dump(Scratch.folder().resolve("shop.dump"), options);
  }

  static String rows(Database database) {
    return database.value(ROWS);
  }

  static Result merge(Database target, Object... options) {
    return Pgleap.run("-d", target.conninfo(), options, ARCHIVE);
  }

  static void assertRefused(Database target, List<String> options, String... words) {
    String before = rows(target);
    assertThat(merge(target, options).exited(1).err()).contains(words);
    assertThat(rows(target)).isEqualTo(before);
  }
}
