package dev.pgleap.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.testing.Command;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Result;
import dev.pgleap.testing.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** SIGTERM in the middle of a table, while the pipe that brings the archive has fallen silent. */
class SignalTest {
  /** The pipe holds far less than is sent, so pgleap is inside the table when head is done. */
  private static final String SCRIPT =
      """
      pgleap=$1 archive=$2 how=$3; shift 3
      mkfifo ../pipe
      if [ "$how" = named ]; then "$pgleap" "$@" ../pipe & else "$pgleap" "$@" <../pipe & fi
      exec 3>../pipe
      head -c -100000 "$archive" >&3
      kill -TERM $!
      wait $!
      """;

  @TempDir static Path shared;
  @TempDir Path folder;

  @BeforeAll
  static void dump() {
    Server.shared()
        .newDatabase()
        .execute("CREATE TABLE t AS SELECT n, md5(n::text) FROM generate_series(1, 200000) n")
        .dumpPiped(shared.resolve("dump"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"stdin verify", "stdin extract -tt -oout", "named extract -tt -oout"})
  void leavesNoFile(String words) throws IOException {
    assertThat(terminate(words).out()).isEmpty();
    assertThat(folder.resolve("work")).isEmptyDirectory();
  }

  @ParameterizedTest
  @ValueSource(strings = {"stdin -f-", "named -f-"})
  void endsAScriptInALineThatFailsItsCopy(String words) throws IOException {
    assertThat(terminate(words).out())
        .contains("\n1000\t")
        .endsWith("\n\\.pgleap could not read the rest of this table\n");
  }

  private Result terminate(String words) throws IOException {
    Command command =
        Command.bash(SCRIPT, Pgleap.LAUNCHER, shared.resolve("dump"))
            .with((Object[]) words.split(" "))
            .directory(Files.createDirectory(folder.resolve("work")));
    Result result = Pgleap.isolated(command).run().exited(1);
    assertThat(result.err()).isEqualTo("pgleap: error: terminated by user\n");
    return result;
  }
}
