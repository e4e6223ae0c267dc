package dev.pgleap.adapt;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.pgleap.testing.Database;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Result;
import dev.pgleap.testing.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** An archive, to be restored with {@code --adapt}. */
record Dump(Path archive) {
  /** A name that breaks SQL unless it is quoted well, as an identifier. */
  static final String ODD = "\"o'd\"\"d $$\"";

  static Dump of(Path folder, Database source, Object... options) {
    Path archive = folder.resolve(source.name() + ".dump");
    source.pgDump("-Fc", "-f", archive).with(options).run().succeeded();
    return new Dump(archive);
  }

  static Database database(String sql) {
    return Server.shared().newDatabase().execute(sql);
  }

  /** The options are separated by spaces; {@code pipe} among them feeds standard input. */
  Result adapt(String conninfo, String options) throws IOException {
    List<Object> arguments = new ArrayList<>(List.of("--adapt", "-d", conninfo));
    arguments.addAll(List.of(options.split(" ")));
    arguments.remove("");
    if (arguments.remove("pipe")) {
      return Pgleap.runWith(Map.of(), Files.readAllBytes(archive), arguments.toArray());
    }
    arguments.add(archive);
    return Pgleap.run(arguments.toArray());
  }

  Result adapt(Database target, String options) throws IOException {
    return adapt(target.conninfo(), options);
  }

  Result adaptAsTenant(Database target, String options) throws IOException {
    return adapt(givenToTenant(target).conninfo() + " user=adapt_tenant", options);
  }

  /** The tenant is a role that may only log in. */
  static Database givenToTenant(Database target) {
    return target.execute(
        "DO $$ BEGIN CREATE ROLE adapt_tenant LOGIN; EXCEPTION WHEN duplicate_object THEN END $$;"
            + "ALTER DATABASE \"%s\" OWNER TO adapt_tenant".formatted(target.name()));
  }

  static void assertSaysOnce(Result result, String... phrases) {
    for (String phrase : phrases) {
      long lines = result.err().lines().filter(line -> line.contains(phrase)).count();
      assertEquals(1, lines, () -> phrase + " in " + result);
    }
  }
}
