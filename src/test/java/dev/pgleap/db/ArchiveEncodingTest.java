package dev.pgleap.db;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.testing.Command;
import dev.pgleap.testing.Database;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Server;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A WIN1251 archive, and a LATIN1 database, between which the server has no conversion. */
class ArchiveEncodingTest {
  private final Database source =
      Server.shared()
          .newDatabase("ENCODING WIN1251")
          .execute("CREATE TABLE words AS SELECT 'щука' AS word; CREATE TABLE more ()");
  private final Database latin1 = Server.shared().newDatabase("ENCODING LATIN1");
  private Path archive;

  @BeforeEach
  void dump(@TempDir Path folder) {
    archive = source.dump(folder.resolve("archive"), "-Fc");
  }

  @ParameterizedTest
  @ValueSource(strings = {"-j1", "-j2", "--resume"})
  void createsItsDatabaseThroughAnyOther(String option) {
    latin1.execute("DROP DATABASE " + source.name() + " (FORCE)");
    assertThat(Pgleap.run("-C", "--dry-run", "-d", latin1.conninfo(), archive).succeeded().out())
        .contains("No problems found");

    Pgleap.run("-C", option, "-d", latin1.conninfo(), archive).succeeded();

    assertThat(source.value("SELECT word || getdatabaseencoding() FROM words"))
        .isEqualTo("щукаWIN1251");
  }

  @Test
  void changesNothingInADatabaseThatWouldGarbleIt() {
    latin1.execute("CREATE TABLE words AS SELECT 'pike' AS word");

    assertThat(Pgleap.run("--clean", "-d", latin1.conninfo(), archive).exited(1).err())
        .contains("cannot take text in the archive's encoding, WIN1251", "let -C create one");

    assertThat(latin1.query("TABLE words")).containsExactly("pike");
  }

  @Test
  void findsItsDatabaseUnderTheNameThatTheServerConverted(@TempDir Path folder) {
    Database koi8 = Server.shared().newDatabase("ENCODING KOI8R");
    source.execute("CREATE DATABASE \"щука\" TEMPLATE template0 ENCODING WIN1251");
    String dump = "pg_dump=$1; shift; \"$pg_dump\" -Fc \"$@\" $'\\xf9\\xf3\\xea\\xe0'";
    Path file = folder.resolve("named");
    Command.bash(dump, Server.shared().postgres().bin().resolve("pg_dump"), "-f", file)
        .env(source.environment())
        .run()
        .succeeded();
    source.execute("DROP DATABASE \"щука\"");

    try {
      Pgleap.run("-C", "-d", koi8.conninfo(), file).succeeded();
    } finally {
      koi8.execute("DROP DATABASE \"щука\" (FORCE)");
    }
  }
}
