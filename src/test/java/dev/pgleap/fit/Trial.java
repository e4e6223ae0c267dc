package dev.pgleap.fit;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.pgleap.testing.Database;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Result;
import dev.pgleap.testing.Server;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A source database and its archive, to be restored into targets of a test's making. */
record Trial(Database source, Path archive) {
  static Trial of(Path folder, String sql, Object... dumpOptions) {
    return of(folder, database(sql), dumpOptions);
  }

  static Trial of(Path folder, Database source, Object... dumpOptions) {
    Path archive = folder.resolve(source.name() + ".dump");
    source.pgDump("-Fc", "-f", archive).with(dumpOptions).run().succeeded();
    return new Trial(source, archive);
  }

  static Database database(String sql) {
    return Server.shared().newDatabase().execute(sql);
  }

  /** The options are separated by spaces; {@code pipe} among them feeds standard input. */
  Result restore(Database target, String options) {
    List<Object> arguments = new ArrayList<>(List.of("-d", target.conninfo()));
    arguments.addAll(List.of(options.split(" ")));
    arguments.remove("");
    if (!arguments.remove("pipe")) {
      arguments.add(archive);
      return Pgleap.run(arguments.toArray());
    }
    try {
      return Pgleap.runWith(Map.of(), Files.readAllBytes(archive), arguments.toArray());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  void assertRestored(Database target) {
    assertEquals(source.snapshot(), target.snapshot());
  }

  static void assertSays(Result result, String... phrases) {
    for (String phrase : phrases) {
      assertTrue(result.err().contains(phrase), () -> "no \"" + phrase + "\" in " + result);
    }
  }
}
