package dev.pgleap.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** A real PgBouncer in transaction mode, on a free loopback port in front of a {@link Server}. */
public final class Pooler implements AutoCloseable {
  /** Ends PgBouncer at the end of input, which comes even when the JVM is killed. */
  private static final String SUPERVISOR =
      "PATH=$PATH:/usr/sbin; \"$@\" & read -r; kill -KILL $!; wait";

  private final int port = Server.freePort();
  private final Process supervisor;

  /** Gives each database a pool of so many backends, which take turns. */
  public Pooler(Server server, int poolSize) {
    Path folder = Scratch.folder();
    Path log = folder.resolve("log");
    try {
      Path users = Files.writeString(folder.resolve("users"), "\"postgres\" \"\"\n");
      Path settings =
          Files.write(
              folder.resolve("pgbouncer.ini"),
              List.of(
                  "[databases]",
                  "* = host=" + Server.HOST + " port=" + server.port(),
                  "[pgbouncer]",
                  "listen_addr = " + Server.HOST,
                  "listen_port = " + port,
                  "unix_socket_dir =",
                  "auth_type = trust",
                  "auth_file = " + users,
                  "pool_mode = transaction",
                  "default_pool_size = " + poolSize,
                  "server_round_robin = 1",
                  "server_login_retry = 0"));
      List<String> asNobody = Postgres.ROOT ? List.of("-u", "nobody") : List.of();
      if (Postgres.ROOT) {
        // It reads its files again after it has changed its user.
        Command.of("chmod", "a+rx", folder, folder.getParent()).run().succeeded();
      }
      supervisor =
          new ProcessBuilder(
                  Command.words("bash", "-c", SUPERVISOR, "bash", "pgbouncer", asNobody, settings))
              .redirectErrorStream(true)
              .redirectOutput(Redirect.to(log.toFile()))
              .start();
      awaitStart(log);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A keyword string that leads to the database through this pooler. */
  public String conninfo(Database database) {
    return database.conninfo() + " port=" + port;
  }

  @Override
  public void close() {
    try {
      supervisor.getOutputStream().close();
      supervisor.onExit().join();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void awaitStart(Path log) throws IOException {
    Instant deadline = Instant.now().plusSeconds(30);
    while (!Files.readString(log).contains("process up")) {
      if (Instant.now().isAfter(deadline)) {
        close();
        throw new AssertionError("PgBouncer did not start:\n" + Files.readString(log));
      }
      LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
    }
  }
}
