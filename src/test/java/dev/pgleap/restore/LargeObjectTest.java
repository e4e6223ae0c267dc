package dev.pgleap.restore;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Postgres;
import dev.pgleap.testing.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LargeObjectTest {
  @Test
  void contentsWithoutTheirObjectFailAsInPgRestore(@TempDir Path folder) throws IOException {
    Path archive =
        Server.shared()
            .newDatabase()
            .execute("SELECT lo_from_bytea(7, 'seven')")
            .dump(folder.resolve("a"));
    List<String> contents =
        Pgleap.run("-l", archive).out().lines().filter(line -> line.contains(" BLOBS ")).toList();
    Path list = Files.write(folder.resolve("list"), contents);
    String target = Server.shared().newDatabase().conninfo();

    String theirs = Postgres.pgRestore("-L", list, "-d", target, archive).exited(1).err();
    String ours = Pgleap.run("-L", list, "-d", target, archive).exited(1).err();

    assertThat(ours)
        .contains(theirs.replace("pg_restore:", "").strip(), "its own entry creates it");
  }
}
