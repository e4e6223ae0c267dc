package dev.pgleap.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.testing.Command;
import dev.pgleap.testing.Database;
import dev.pgleap.testing.Fixtures;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Result;
import dev.pgleap.testing.Server;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Runs the real launcher, with a pseudo-terminal or with no terminal at all. */
class PasswordPromptTest {
  private static final Path ARCHIVE = Fixtures.archive("small-gzip-piped.dump");
  private static final String HBA =
      """
      host all postgres 127.0.0.1/32 trust
      host all all      127.0.0.1/32 scram-sha-256
      """;

  /** Types at the prompt, then prints the screen, the exit code and whether echo is back on. */
  private static final String TERMINAL =
      """
      import os, pty, signal, sys, termios
      keys, archive, *command = sys.argv[1:]
      child, terminal = pty.fork()
      if child == 0:
          signal.signal(signal.SIGINT, signal.SIG_DFL)  # A background job inherits it ignored.
          held = os.dup(0)
          os.set_inheritable(held, True)
          os.dup2(os.open(archive, os.O_RDONLY), 0)
          os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
          os.execv(command[0], command)
      screen = b""
      try:
          while data := os.read(terminal, 4096):
              screen += data
              if screen.endswith(b"Password: "):
                  os.write(terminal, keys.encode().decode("unicode_escape").encode("latin-1"))
      except OSError:
          pass
      code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
      print(screen.decode(), f"exit={code} echo={termios.tcgetattr(terminal)[3] & termios.ECHO > 0}")
      """;

  private static Server server;

  @BeforeAll
  static void start() {
    server = Server.builder().file("pg_hba.conf", HBA.getBytes(UTF_8)).start();
    server.database("postgres").execute("CREATE USER alice SUPERUSER PASSWORD 'hunter 2é'");
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  @Test
  void asksOnceOnTheTerminalWhileTheArchiveIsOnStandardInput() {
    Database db = server.newDatabase();
    assertThat(onTerminal("hunter 2\\xc3\\xa9\\n", db))
        .containsOnlyOnce("Password: ")
        .doesNotContain("hunter")
        .contains("exit=0 echo=True");
    assertThat(db.value("SELECT count(*) FROM orders")).isEqualTo("200");
  }

  @Test
  void controlCAtThePromptLeavesEchoOn() {
    assertThat(onTerminal("\\x03", server.newDatabase()))
        .contains("echo=True")
        .doesNotContain("exit=0", "Exception");
  }

  @Test
  void withNoTerminalReadsStandardInputUnlessThatIsTheArchive() {
    Database db = server.newDatabase();
    Result fromArchive = withoutTerminal(db).stdinFrom(ARCHIVE).run();
    assertThat(fromArchive.exited(1).err()).contains("standard input is the archive", ".pgpass");

    withoutTerminal(db)
        .with("-w", "-W", ARCHIVE)
        .stdin("hunter 2é\r\n".getBytes(UTF_8))
        .run()
        .succeeded();
    assertThat(db.value("SELECT count(*) FROM orders")).isEqualTo("200");
  }

  @Test
  void theLastOfTheTwoFlagsWins() {
    Result result = Pgleap.run(target(server.database("postgres")), "-W", "-w", ARCHIVE);
    assertThat(result.exited(1).err()).contains("none was supplied");
  }

  private static String onTerminal(String keys, Database db) {
    Command python = Command.of("python3", "-c", TERMINAL, keys, ARCHIVE, Pgleap.LAUNCHER);
    return Pgleap.isolated(python.with(target(db), "-j2")).run().succeeded().out();
  }

  private static Command withoutTerminal(Database db) {
    String detach = "import os, sys; os.setsid(); os.execv(sys.argv[1], sys.argv[1:])";
    return Pgleap.isolated(Command.of("python3", "-c", detach, Pgleap.LAUNCHER, target(db)));
  }

  private static List<Object> target(Database db) {
    return List.of("-h", Server.HOST, "-p", server.port(), "-U", "alice", "-d", db.name());
  }
}
