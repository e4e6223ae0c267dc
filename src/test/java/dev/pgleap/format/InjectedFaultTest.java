package dev.pgleap.format;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.testing.Command;
import dev.pgleap.testing.Fixtures;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Result;
import dev.pgleap.testing.Tools;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The kernel's own failures, injected into the reads of the archive and of no other file. */
@Tag("slow")
@EnabledOnOs(OS.LINUX)
class InjectedFaultTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"small-gzip-piped.dump", "small.tar"})
  void anInterruptedReadIsRetried(String name) {
    Path archive = Fixtures.archive(name);
    Result result = extractWithFault(archive, "error=EINTR:when=1+2").succeeded();
    assertThat(result.out()).isEqualTo(Pgleap.run("extract", archive, "-t", "orders").out());
  }

  @ParameterizedTest
  @ValueSource(strings = {"error=EIO:when=3+", "retval=0:when=3+"})
  void aFailedReadOrAnEarlyEndIsAnError(String fault) {
    Result result = extractWithFault(Fixtures.archive("small-none-file.dump"), fault).exited(1);
    assertThat(result.err()).contains("small-none-file.dump, byte ").doesNotContain("internal");
  }

  private Result extractWithFault(Path archive, String fault) {
    Pgleap.command("--version").run().succeeded(); // So that no build runs under strace.
    Path trace = folder.resolve("trace");
    List<Object> strace =
        List.of(
            Tools.find("strace"),
            "-f",
            "-o",
            trace,
            "-P",
            archive,
            "-e",
            "inject=pread64:" + fault);
    List<Object> extract = List.of("extract", archive, "-t", "orders", "--io-combine-limit=4k");
    Result result = Pgleap.isolated(Command.of(strace, Pgleap.LAUNCHER, extract)).run();
    assertThat(trace).content().contains("(INJECTED)");
    return result;
  }
}
