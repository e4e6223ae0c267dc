package dev.pgleap.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.BindMode;
import org.testcontainers.containers.GenericContainer;

/**
 * PostgreSQL's programs from the official image, behind scripts that make them look local. The
 * container shares the host's network and the folders that tests use.
 */
final class ContainerPrograms {
  private static final List<String> SERVER = List.of("initdb", "pg_ctl");
  private static final List<String> CLIENTS =
      List.of("createdb", "psql", "pg_dump", "pg_dumpall", "pg_restore");
  private static final String SCRIPT =
      """
      #!/usr/bin/env bash
      variables=()
      for name in "${!PG@}" TZ; do variables+=(--env "$name"); done
      exec docker exec --interactive --user %s --workdir "$PWD" "${variables[@]}" %s %s "$@"
      """;

  private ContainerPrograms() {}

  static boolean available() {
    return DockerClientFactory.instance().isDockerAvailable();
  }

  /** Returns the folder of scripts. Testcontainers removes the container when the JVM ends. */
  static Path start(String major) {
    GenericContainer<?> container = new GenericContainer<>("postgres:" + major);
    container.withNetworkMode("host").withCommand("sleep", "infinity");
    Stream.of(Scratch.PARENT, Server.PARENT, Fixtures.ROOT.getParent())
        .map(Path::toString)
        .distinct()
        .forEach(folder -> container.withFileSystemBind(folder, folder, BindMode.READ_WRITE));
    container.withFileSystemBind("/etc/passwd", "/etc/passwd", BindMode.READ_ONLY).start();
    Path bin = Scratch.folder();
    String id = container.getContainerId();
    SERVER.forEach(name -> script(bin, name, Postgres.ROOT ? Postgres.NOBODY : "$UID", id));
    CLIENTS.forEach(name -> script(bin, name, "$UID", id));
    return bin;
  }

  private static void script(Path bin, String program, String user, String containerId) {
    try {
      Path file =
          Files.writeString(bin.resolve(program), SCRIPT.formatted(user, containerId, program));
      Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwxr-xr-x"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
