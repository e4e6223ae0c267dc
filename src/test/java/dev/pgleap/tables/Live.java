package dev.pgleap.tables;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.pgleap.testing.Database;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Result;
import dev.pgleap.testing.Scratch;
import dev.pgleap.testing.Server;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;

/** A database loaded with {@code tables.sql}, and last night's archive of it. */
final class Live {
  static final String ODD = "\"Odd \"\"one\"\"\".\"It's; a.b \\ ü\"";

  private static final Database ORIGINAL =
      Server.shared().newLastingDatabase("").load("globals").load("tables");
  static final Path ARCHIVE = ORIGINAL.dump(Scratch.folder().resolve("live.dump"), "--statistics");
  static final String AS_DUMPED = ORIGINAL.snapshot();

  private static final AtomicInteger COPIES = new AtomicInteger();

  private Live() {}

  static Database copy() {
    String name = "live" + COPIES.incrementAndGet();
    Server server = ORIGINAL.server();
    server.database("postgres").execute("CREATE DATABASE " + name + " TEMPLATE " + ORIGINAL.name());
    return server.database(name);
  }

  static Database empty() {
    return Server.shared().newDatabase();
  }

  /** Another archive of the same database. */
  static Path dump(Object... options) {
    return ORIGINAL.dump(Scratch.folder().resolve("other.dump"), options);
  }

  static Result restore(Database target, Object... options) {
    return restore(ARCHIVE, target, options);
  }

  static Result restore(Path archive, Database target, Object... options) {
    return Pgleap.run("-d", target.conninfo(), options, archive);
  }

  static Result whole(Database target, String table, Object... options) {
    return restore(target, "--with-dependents", "-t", table, options);
  }

  /** Writes a script and gives it to psql. */
  static Result runScript(Database target, Object... options) {
    byte[] script = Pgleap.run("-f", "-", options, ARCHIVE).succeeded().bytes();
    return target.psql().stdin(script).run();
  }

  /** The restore must fail, say all of these things, and leave the database as it was. */
  static void assertRefused(Database target, List<Object> options, String... words) {
    String before = target.snapshot();
    assertSays(restore(target, options).exited(1).err(), words);
    assertEquals(before, target.snapshot());
  }

  static void assertSays(String text, String... words) {
    for (String each : words) {
      assertTrue(text.contains(each), () -> "no \"" + each + "\" in:\n" + text);
    }
  }

  /** Shows just the lines that differ, since a dump is long. */
  static void assertSameDump(String expected, String actual) {
    assertEquals(linesOnlyIn(expected, actual), linesOnlyIn(actual, expected));
    assertEquals(expected, actual);
  }

  static List<String> linesOnlyIn(String text, String other) {
    Set<String> others = other.lines().collect(Collectors.toSet());
    return text.lines().filter(line -> !others.contains(line) && !line.startsWith("--")).toList();
  }
}
