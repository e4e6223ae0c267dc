package dev.pgleap.tables;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.pgleap.testing.Database;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Result;
import dev.pgleap.testing.Scratch;
import dev.pgleap.testing.Server;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** A database loaded with {@code schemas.sql}, and last night's archive of it. */
final class Shop {
  private static final Database ORIGINAL =
      Server.shared().newLastingDatabase("").load("globals").load("schemas");
  static final Path ARCHIVE = ORIGINAL.dump(Scratch.folder().resolve("shop.dump"), "--statistics");
  static final String AS_DUMPED = ORIGINAL.snapshot();
  private static final AtomicInteger COPIES = new AtomicInteger();

  private Shop() {}

  /** A copy of the database, on which that SQL has run. */
  static Database after(String accident) {
    String name = "shop" + COPIES.incrementAndGet();
    Server server = ORIGINAL.server();
    server.database("postgres").execute("CREATE DATABASE " + name + " TEMPLATE " + ORIGINAL.name());
    return server.database(name).execute(accident);
  }

  static Path dump(Object... options) {
    return ORIGINAL.dump(Scratch.folder().resolve("other.dump"), options);
  }

  /** The options are separated by spaces. */
  static Result restore(Database target, String options) {
    return Live.restore(ARCHIVE, target, words(options));
  }

  /** Writes a script and gives it to psql. */
  static Result runScript(Database target, String options) {
    byte[] script = Pgleap.run("-f", "-", words(options), ARCHIVE).succeeded().bytes();
    return target.psql().stdin(script).run();
  }

  /** The restore must fail, say all of these things, and leave the database as it was. */
  static void assertFails(Database target, String options, String... words) {
    String before = target.snapshot();
    Live.assertSays(restore(target, options).exited(1).err(), words);
    assertEquals(before, target.snapshot());
  }

  static void assertAsDumped(Database target) {
    Live.assertSameDump(AS_DUMPED, target.snapshot());
  }

  static List<String> words(String options) {
    return List.of(options.split(" ", -1));
  }
}
