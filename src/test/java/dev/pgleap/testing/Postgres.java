package dev.pgleap.testing;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The installed programs of one PostgreSQL major version. */
public final class Postgres {
  static final String CURRENT = "18";
  public static final boolean ROOT = System.getProperty("user.name").equals("root");

  /** A server refuses to run as root, so root's servers run as this user and group. */
  static final String NOBODY = "65534";

  private static final int NOT_INSTALLABLE = 1;
  private static final Map<String, Postgres> FOUND = new ConcurrentHashMap<>();

  private final Path bin;
  private final List<String> asServerUser;

  private Postgres(Path bin, List<String> asServerUser) {
    this.bin = bin;
    this.asServerUser = asServerUser;
  }

  /** PostgreSQL 18, the judge. */
  public static Postgres current() {
    return version(CURRENT);
  }

  /** Another major version, such as "9.5" or "13". Tag tests that ask for one as slow. */
  public static Postgres version(String major) {
    return FOUND.computeIfAbsent(major, key -> find("postgresql", key));
  }

  /** The version that comes with PostGIS. Tag tests that ask for it as slow. */
  public static Postgres withPostgis() {
    return FOUND.computeIfAbsent("postgis", key -> find(key, ""));
  }

  /** Runs pg_restore 18. */
  public static Result pgRestore(Object... arguments) {
    return current().command("pg_restore", arguments).run();
  }

  public Path bin() {
    return bin;
  }

  /** A client program, such as psql, pg_dump or pgbench. */
  public Command command(String program, Object... arguments) {
    return Command.of(bin.resolve(program), arguments);
  }

  /** The words that start initdb or pg_ctl as the user who owns the server. */
  List<String> serverProgram(String program) {
    return Command.words(asServerUser, bin.resolve(program));
  }

  private static Postgres find(String condaPackage, String major) {
    Result search = Tools.search(condaPackage, major);
    if (search.exitCode() == 0) {
      List<String> asNobody =
          List.of("setpriv", "--reuid=" + NOBODY, "--regid=" + NOBODY, "--clear-groups");
      return new Postgres(Path.of(search.out().strip()), ROOT ? asNobody : List.of());
    }
    if (search.exitCode() == NOT_INSTALLABLE && !major.isEmpty() && ContainerPrograms.available()) {
      return new Postgres(ContainerPrograms.start(major), List.of());
    }
    throw new IllegalStateException(
        search.err() + "Without PG_BIN and micromamba, a running Docker engine will do.");
  }
}
