package dev.pgleap.tune;

import dev.pgleap.api.ConnectionOptions;
import dev.pgleap.api.MessageListener;
import dev.pgleap.db.Connectors;
import dev.pgleap.db.Session;
import dev.pgleap.sql.Encoding;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** A database of the benchmark's own, so that no run can touch the one that the user named. */
final class ScratchDatabase implements Closeable {
  private final ConnectionOptions server;
  private final Session session;
  private final String name =
      "pgleap_bench_" + Integer.toHexString(ThreadLocalRandom.current().nextInt());

  ScratchDatabase(ConnectionOptions server, MessageListener messages) throws IOException {
    this.server = server;
    session = Connectors.of(server, messages).connect(null, Encoding.SQL_ASCII);
  }

  String name() {
    return name;
  }

  void makeEmpty() throws IOException {
    drop();
    session.execute("CREATE DATABASE " + name + " TEMPLATE template0");
  }

  /** The options that lead pgleap or pg_restore here. Of two names in a string, the later wins. */
  List<String> arguments() {
    String given = server.database().orElse("");
    String target = name;
    if (given.startsWith("postgresql://") || given.startsWith("postgres://")) {
      target = given + (given.contains("?") ? '&' : '?') + "dbname=" + name;
    } else if (given.contains("=")) {
      target = given + " dbname=" + name;
    }
    List<String> arguments = new ArrayList<>(List.of("--dbname=" + target, "--no-password"));
    server.host().ifPresent(host -> arguments.add("--host=" + host));
    server.port().ifPresent(port -> arguments.add("--port=" + port));
    server.user().ifPresent(user -> arguments.add("--username=" + user));
    return arguments;
  }

  @Override
  public void close() throws IOException {
    try (session) {
      drop();
    }
  }

  private void drop() throws IOException {
    session.execute("DROP DATABASE IF EXISTS " + name);
  }
}
