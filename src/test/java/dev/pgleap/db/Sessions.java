package dev.pgleap.db;

import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.pgleap.api.ConnectionOptions;
import dev.pgleap.api.MessageListener;
import dev.pgleap.api.PgleapException;
import dev.pgleap.sql.Encoding;
import dev.pgleap.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.Map;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** Opens sessions that owe nothing to the variables and files of whoever runs the tests. */
public final class Sessions {
  private static final Path EMPTY_FOLDER = Scratch.folder();

  private Sessions() {}

  /** The variables are names and values in turn. */
  public static ConnectionOptions.Builder options(String database, Object... variables) {
    Map<String, String> environment = new HashMap<>();
    environment.put("HOME", EMPTY_FOLDER.toString());
    environment.put("PGSYSCONFDIR", EMPTY_FOLDER.toString());
    for (int at = 0; at < variables.length; at += 2) {
      environment.put(variables[at].toString(), variables[at + 1].toString());
    }
    return ConnectionOptions.builder().database(database).environment(environment);
  }

  public static Connector connector(ConnectionOptions.Builder options) {
    return Connectors.of(options.build(), MessageListener.NONE);
  }

  public static Session open(String database, Object... variables) throws IOException {
    return connector(options(database, variables)).connect(null, Encoding.UTF8);
  }

  /** The value of an expression in a new session. */
  public static String ask(String expression, String database, Object... variables)
      throws IOException {
    try (Session session = open(database, variables)) {
      return value(session, expression);
    }
  }

  public static String value(Session session, String expression) throws IOException {
    return session.value("SELECT " + expression);
  }

  public static void write(Session.Sink sink, String raw) throws IOException {
    sink.write(raw.getBytes(Encoding.RAW), 0, raw.length());
  }

  /** The message and hint of a connection that must fail. */
  public static String refusal(String database, Object... variables) {
    return failure(() -> open(database, variables).close());
  }

  public static String failure(ThrowingCallable action) {
    PgleapException failure = catchThrowableOfType(PgleapException.class, action);
    if (failure == null) {
      throw new AssertionError("it did not fail");
    }
    return failure.getMessage() + "\nhint: " + failure.hint().orElse("");
  }

  public static Path privateFile(Path file, String text) throws IOException {
    Files.writeString(file, text);
    return Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-------"));
  }
}
