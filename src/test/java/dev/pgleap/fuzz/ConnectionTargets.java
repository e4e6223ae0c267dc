package dev.pgleap.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.pgleap.api.ConnectionOptions;
import dev.pgleap.db.settings.ConnectionSettings;
import dev.pgleap.db.settings.Host;
import dev.pgleap.db.settings.Parameter;
import dev.pgleap.db.settings.Passwords;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;

/**
 * Connection settings. These only parse: they look no host up, connect nowhere, and open no file
 * that an input names.
 */
final class ConnectionTargets {
  private static final String SECRET = "s3cr3t";

  private ConnectionTargets() {}

  /** Any text survives as a quoted password, and no error shows the password before it. */
  @FuzzTarget(
      examples = {
        "shop",
        "host=a,b port=1,2 dbname='it\\'s' sslmode = require connect_timeout=3",
        "postgresql://ann:p%40ss@[::1]:5433,b/shop?sslmode=require&options=-c%20a%3Db",
        "jdbc:postgresql://a:1/shop?ssl&user=ann+lee&ApplicationName=x&autosave=never",
        "jdbc:postgresql:shop",
      })
  static void connectionString(byte[] input, Path folder) throws IOException {
    String text = new String(input, UTF_8);
    Outcome<List<Host>> hosts = Outcome.of(() -> Host.listedIn(resolve(text, folder)));
    if (hosts.succeeded()) {
      assertTrue(hosts.result().stream().allMatch(host -> host.port() > 0 && host.port() < 65536));
    }
    for (String start : List.of("password=" + SECRET + " ", "postgres://ann:" + SECRET + "@")) {
      Outcome<List<Host>> led = Outcome.of(() -> Host.listedIn(resolve(start + text, folder)));
      if (!led.succeeded() && !text.contains(SECRET) && !text.contains("%")) {
        assertFalse(led.refusal().getMessage().contains(SECRET), "an error shows the password");
      }
    }
    if (text.contains("\0")) {
      return;
    }
    String formEncoded = URLEncoder.encode(text, UTF_8);
    String percentEncoded = formEncoded.replace("+", "%20");
    for (String spelling :
        List.of(
            "password='" + text.replace("\\", "\\\\").replace("'", "\\'") + "'",
            "postgresql://ann:" + percentEncoded + "@a/shop",
            "postgresql://a/shop?password=" + percentEncoded,
            "jdbc:postgresql://a/shop?password=" + formEncoded)) {
      assertEquals(text, resolve(spelling, folder).find(Parameter.PASSWORD).orElse(""));
    }
  }

  /** The input as a service file and as a password file, and its first line as a value in each. */
  @FuzzTarget(
      examples = {
        "# note\n[other]\nhost=b\n[shop]\nhost = a\nport=1\npassword= x\n",
        "# note\nb:*:*:*:no\r\na:1:sh\\op:*:pass\\:word\\\\\n",
      })
  static void connectionFiles(byte[] input, Path folder) throws IOException {
    Path services = Files.write(folder.resolve(".pg_service.conf"), input);
    Outcome.of(() -> Host.listedIn(resolve("service=shop", folder)));
    Path passwords = Files.write(folder.resolve(".pgpass"), input);
    Files.setPosixFilePermissions(passwords, PosixFilePermissions.fromString("rw-------"));
    assertTrue(passwordFromFile(folder).length() <= input.length);

    String line = new String(input, UTF_8).replace("\0", "").lines().findFirst().orElse("");
    Files.writeString(services, "[shop]\npassword=" + line + "\n[other]\npassword=other\n");
    assertEquals(
        line.stripTrailing(), resolve("service=shop", folder).find(Parameter.PASSWORD).orElse(""));
    String escaped = line.replace("\\", "\\\\").replace(":", "\\:");
    Files.writeString(passwords, "a:2:*:*:other\na:1:shop:ann:" + escaped + "\n*:*:*:*:later\n");
    assertEquals(line, passwordFromFile(folder));
  }

  private static String passwordFromFile(Path home) throws IOException {
    ConnectionOptions options = options("user=ann", home);
    Passwords passwords =
        new Passwords(ConnectionSettings.resolve(options), options, message -> {});
    return passwords.find(new Host("a", "", 1), "shop").text();
  }

  private static ConnectionSettings resolve(String text, Path home) throws IOException {
    return ConnectionSettings.resolve(options(text, home));
  }

  private static ConnectionOptions options(String text, Path home) {
    Map<String, String> environment =
        Map.of("HOME", home.toString(), "PGSYSCONFDIR", home.toString(), "PGHOST", "a");
    return ConnectionOptions.builder().database(text).environment(environment).build();
  }
}
