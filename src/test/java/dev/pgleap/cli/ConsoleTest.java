package dev.pgleap.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.testing.Command;
import dev.pgleap.testing.Database;
import dev.pgleap.testing.Fixtures;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Result;
import dev.pgleap.testing.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What people see on standard error. */
class ConsoleTest {
  private static final Path SMALL = Fixtures.archive("small-gzip-file.dump");

  @TempDir Path folder;

  @Test
  void namesFromAnArchiveCannotReachTheTerminalAsEscapes() {
    Path archive =
        Server.shared()
            .newDatabase()
            .execute("CREATE TABLE \"x\u001b[2J\u009by\" ()")
            .dump(folder.resolve("a"));
    assertThat(Pgleap.run("-v", "-f-", archive).succeeded().err())
        .contains("x\\x1b[2J\\x9by")
        .doesNotContain("\u001b", "\u009b");
  }

  @Test
  void progressIsPlainLinesWhenAskedForWithoutATerminal() {
    Result result =
        Pgleap.run("--progress=on", "-d", Server.shared().newDatabase().conninfo(), SMALL)
            .succeeded();
    assertThat(result.err())
        .matches("(pgleap: progress: [^\u001b\r\n]*\n)+")
        .containsPattern("entry (\\d+)/\\1\n$");
  }

  @Test
  void aTerminalGetsABarThatIsErasedAtTheEnd() {
    String terminal = "script -qec \"bin/pgleap -j2 -d '$1' '$2'\" /dev/null";
    String target = Server.shared().newDatabase().conninfo().replace("'", "");
    Result result = Command.bash(terminal, target, SMALL).env("TERM", "xterm").run().succeeded();
    assertThat(result.out())
        .contains("[####################]", "MB/s", "job 2: idle")
        .endsWith("\u001b[3A\u001b[J");
  }

  @Test
  void theArchiveIsNeverTheOutput() throws IOException {
    Path archive = Files.copy(SMALL, folder.resolve("backup.dump"));
    assertThat(Pgleap.run("-f", archive, archive).exited(1).err())
        .contains("is the archive itself");
    Pgleap.run("-l", "-f", archive, archive).exited(1);
    assertThat(archive).hasSameBinaryContentAs(SMALL);
  }

  @ParameterizedTest
  @ValueSource(strings = {"${user.name}", "@file", "--", "-a", "\"quoted\"", "a=b,c", ""})
  void aValueIsTakenAsTyped(String name) {
    assertThat(Pgleap.run("-t", name, "-l", SMALL).succeeded().err())
        .contains("table \"" + name + "\" not found");
  }

  @ParameterizedTest
  @ValueSource(strings = {"password=sekret", "postgresql://u:sekret@localhost/k"})
  void aMisplacedPasswordIsNotRepeated(String operand) {
    assertThat(Pgleap.run("-l", operand).exited(1).err()).contains("-d").doesNotContain("sekret");
    for (String command : List.of("-l", "verify", "index", "bench", "probe")) {
      assertThat(Pgleap.run(command, operand).exited(1).err()).doesNotContain("sekret");
      assertThat(Pgleap.run(command, SMALL, operand).exited(1).err()).doesNotContain("sekret");
    }
  }

  @Test
  void aPasswordInTheArchiveIsNotShown() {
    Database database =
        Server.shared()
            .newDatabase()
            .execute(
                "CREATE FOREIGN DATA WRAPPER w; CREATE SERVER s FOREIGN DATA WRAPPER w; CREATE USER MAPPING FOR PUBLIC SERVER s OPTIONS (password 'sekret')");
    Result again = Pgleap.run("-d", database.conninfo(), database.dump(folder.resolve("a")));
    assertThat(again.exited(1).err()).contains("CREATE USER MAPPING").doesNotContain("sekret");
  }

  @Test
  void aListingFollowsTheAddedSelectionOptions() {
    assertThat(Pgleap.run("-l", "-ttags", "--with-dependents", SMALL).succeeded().out())
        .contains("CONSTRAINT public tags tags_pkey")
        .doesNotContain("orders");
    assertThat(Pgleap.run("-l", "--exclude-table-data=t*", SMALL).succeeded().out())
        .contains("TABLE public tags", "TABLE DATA public orders")
        .doesNotContain("TABLE DATA public tags");
  }
}
