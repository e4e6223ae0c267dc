package dev.pgleap.testing;

import static java.nio.file.StandardOpenOption.APPEND;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A real server on a free loopback port and on a Unix socket in its own folder. The superuser is
 * {@code postgres}, everyone is trusted, the encoding is UTF8, the locale C and the zone UTC.
 */
public final class Server implements AutoCloseable {
  public static final String HOST = "127.0.0.1";
  public static final String SUPERUSER = "postgres";

  /** Waits for end of input, which comes even when the JVM is killed, and then cleans up. */
  private static final String JANITOR =
      "trap '' INT TERM HUP; folder=$1; shift; read -r; \"$@\"; rm -rf \"$folder\"";

  /** In memory where there is room, since a disk is slow to create and delete databases. */
  static final Path PARENT =
      new File("/dev/shm").getUsableSpace() > 4L << 30 ? Path.of("/dev/shm") : Scratch.PARENT;

  private static @Nullable Server shared;

  private final Postgres postgres;
  private final Path folder = Scratch.create(PARENT);
  private final int port = freePort();
  private final AtomicInteger databases = new AtomicInteger();
  private final Queue<String> disposable = new ConcurrentLinkedQueue<>();
  private final Process janitor;

  private Server(Postgres postgres) throws IOException {
    this.postgres = postgres;
    janitor =
        new ProcessBuilder(
                Command.words("bash", "-c", JANITOR, "bash", folder, pgCtl("stop", "-mimmediate")))
            .directory(Scratch.PARENT.toFile())
            .redirectErrorStream(true)
            .redirectOutput(Redirect.DISCARD)
            .start();
    Runtime.getRuntime().addShutdownHook(new Thread(this::close));
  }

  /** The server that all tests of this JVM share. Do not stop it; its roles are shared too. */
  public static synchronized Server shared() {
    if (shared == null) {
      shared = builder().set("autovacuum", "off").set("max_wal_size", "256MB").start();
    }
    return shared;
  }

  /** One that cannot be dropped, such as a database with a subscription, stays. */
  static synchronized void dropSharedDatabases() {
    if (shared != null && !shared.disposable.isEmpty()) {
      List<String> drops =
          shared.disposable.stream().map(name -> "-cDROP DATABASE " + name + " (FORCE)").toList();
      shared.disposable.clear();
      shared.database("postgres").psql("-vON_ERROR_STOP=0", drops).run();
    }
  }

  /** A server for one test or class, which closes it. */
  public static Builder builder() {
    return new Builder();
  }

  /** A loopback port on which nothing listens. */
  public static int freePort() {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public Postgres postgres() {
    return postgres;
  }

  public int port() {
    return port;
  }

  public Path socketFolder() {
    return folder;
  }

  /** A handle on a database that exists already, or that a restore is about to create. */
  public Database database(String name) {
    return new Database(this, name);
  }

  public Database newDatabase() {
    return newDatabase("");
  }

  /**
   * An empty database, made with options such as {@code ENCODING 'WIN1252'}. On the shared server
   * it lasts until the test class ends.
   */
  public Database newDatabase(String options) {
    Database database = newLastingDatabase(options);
    disposable.add(database.name());
    return database;
  }

  /** An empty database that several test classes can share. */
  public Database newLastingDatabase(String options) {
    String name = "db" + databases.incrementAndGet();
    // Quicker, but it makes checkpoints, which would spoil the tests that crash a private server.
    String strategy = this == shared ? "STRATEGY file_copy " : "";
    database("postgres")
        .execute("CREATE DATABASE " + name + " TEMPLATE template0 " + strategy + options);
    return database(name);
  }

  /** Stops without a checkpoint, so that the next {@link #start} has to recover. */
  public void crash() {
    run(pgCtl("stop", "-mimmediate")).succeeded();
  }

  public void stop() {
    run(pgCtl("stop", "-mfast")).succeeded();
  }

  public void start() {
    Path log = folder.resolve("log");
    if (run(pgCtl("start", "-l", log)).exitCode() != 0) {
      throw new AssertionError("no server started:\n" + Command.of("cat", log).run().out());
    }
  }

  @Override
  public void close() {
    try {
      janitor.getOutputStream().close();
      janitor.onExit().join();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Path dataFolder() {
    return folder.resolve("data");
  }

  private List<String> pgCtl(Object... arguments) {
    return Command.words(postgres.serverProgram("pg_ctl"), "-w", "-D", dataFolder(), arguments);
  }

  private Result run(Object... words) {
    return Command.of(words).directory(folder).run();
  }

  private void initialize(List<String> settings, Map<String, byte[]> files) throws IOException {
    handToServerUser();
    List<String> options = List.of("-U", SUPERUSER, "-Atrust", "-EUTF8", "--no-locale", "-N");
    run(postgres.serverProgram("initdb"), options, dataFolder()).succeeded();
    Path configuration = dataFolder().resolve("postgresql.conf");
    Files.write(
        configuration,
        List.of(
            "port = " + port,
            "listen_addresses = '" + HOST + "'",
            "unix_socket_directories = '" + folder + "'",
            "timezone = 'UTC'",
            "fsync = off"),
        APPEND);
    Files.write(configuration, settings, APPEND);
    for (Map.Entry<String, byte[]> file : files.entrySet()) {
      Path path = Files.write(dataFolder().resolve(file.getKey()), file.getValue());
      run("chmod", "600", path).succeeded();
    }
    handToServerUser();
  }

  private void handToServerUser() {
    if (Postgres.ROOT) {
      run("chown", "-R", Postgres.NOBODY, folder).succeeded();
    }
  }

  /** The choices for a private server. */
  public static final class Builder {
    private final List<String> settings = new ArrayList<>();
    private final Map<String, byte[]> files = new LinkedHashMap<>();
    private Supplier<Postgres> programs = Postgres::current;

    private Builder() {}

    public Builder version(String majorVersion) {
      programs = () -> Postgres.version(majorVersion);
      return this;
    }

    public Builder withPostgis() {
      programs = Postgres::withPostgis;
      return this;
    }

    /** Adds a line to postgresql.conf. */
    public Builder set(String name, Object value) {
      settings.add(name + " = '" + value + "'");
      return this;
    }

    /**
     * Puts a private file into the data folder: pg_hba.conf, or server.crt and server.key for TLS.
     * {@link Database} needs the superuser to stay trusted on 127.0.0.1.
     */
    public Builder file(String name, byte[] contents) {
      files.put(name, contents);
      return this;
    }

    public Server start() {
      try {
        Server server = new Server(programs.get());
        server.initialize(settings, files);
        server.start();
        return server;
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
