package dev.pgleap.db;

import static dev.pgleap.db.Sessions.ask;
import static dev.pgleap.db.Sessions.refusal;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.sql.Encoding;
import dev.pgleap.testing.Command;
import dev.pgleap.testing.Database;
import dev.pgleap.testing.Fixtures;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Result;
import dev.pgleap.testing.Server;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Authentication against a server whose certificate is signed with RSA-PSS; psql is the judge. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class AuthenticationTest {
  private static final String HBA =
      """
      host all postgres 127.0.0.1/32 trust
      host all old      127.0.0.1/32 md5
      host all clear    127.0.0.1/32 password
      host all all      127.0.0.1/32 scram-sha-256
      """;

  private static Server server;
  private static Database postgres;

  @TempDir Path folder;

  @BeforeAll
  static void start(@TempDir Path keys) throws IOException {
    Command.bash(
            """
            openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=pss -sha384 \\
              -sigopt rsa_padding_mode:pss -keyout server.key -out server.crt""")
        .directory(keys)
        .run()
        .succeeded();
    server =
        Server.builder()
            .set("ssl", "on")
            .file("server.crt", Files.readAllBytes(keys.resolve("server.crt")))
            .file("server.key", Files.readAllBytes(keys.resolve("server.key")))
            .file("pg_hba.conf", HBA.getBytes(UTF_8))
            .start();
    postgres =
        server
            .database("postgres")
            .execute(
                """
                CREATE USER scram PASSWORD 'pw'; CREATE USER clear PASSWORD 'pw'; CREATE USER odd;
                SET scram_iterations = 600000; CREATE USER slow PASSWORD 'pw';
                SET password_encryption = md5; CREATE USER old PASSWORD 'pw'""");
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          slow     | sslmode=disable                      |
          scram    | channel_binding=require              |
          scram    | channel_binding=disable              |
          scram    | require_auth=md5,scram-sha-256       |
          scram    | require_auth=!password,!none         |
          scram    | require_auth=none                    | method is "scram-sha-256"
          old      | require_auth=md5                     |
          old      | require_auth=scram-sha-256           | method is "md5"
          old      | channel_binding=require              | method is "md5"
          clear    | require_auth=!md5                    |
          clear    | require_auth=scram-sha-256           | method is "password"
          clear    | channel_binding=require              | method is "password"
          postgres | require_auth=!password               |
          postgres | require_auth=none,md5                |
          postgres | require_auth=!none                   | method is "none"
          postgres | require_auth=password                | method is "none"
          postgres | require_auth=none,!md5               | not a list of methods
          postgres | require_auth=none,none               | not a list of methods
          postgres | require_auth=!sha                    | not a list of methods
          """)
  void agreesWithLibpq(String user, String parameters, String problem) throws IOException {
    String target = postgres.conninfo() + " password=pw user=" + user + " " + parameters;
    psql(target).exited(problem == null ? 0 : 2);
    if (problem == null) {
      assertThat(ask("user", target)).isEqualTo(user);
    } else {
      assertThat(refusal(target)).contains(problem);
    }
  }

  /** Characters that SASLprep maps, drops, prohibits or does not know, alone and mixed. */
  static Stream<String> passwords() {
    List<String> pieces =
        "a\u0007é\u00a0\u00ad\u200b\u2168\u0301\u0340\u0627\u05d0\u1d43\ue000\ufb01😀🈁1"
            .codePoints()
            .mapToObj(Character::toString)
            .toList();
    Random random = new Random(13);
    Stream<String> mixed =
        Stream.generate(
                () ->
                    random
                        .ints(3, 0, pieces.size())
                        .mapToObj(pieces::get)
                        .reduce("", String::concat))
            .limit(40);
    return Stream.concat(pieces.stream(), mixed);
  }

  @ParameterizedTest
  @MethodSource("passwords")
  void preparesAPasswordAsTheServerDoes(String password) throws IOException {
    postgres.execute("SET scram_iterations = 1; ALTER USER odd PASSWORD '" + password + "'");
    String target = postgres.conninfo() + " user=odd sslmode=disable";
    assertThat(ask("user", target, "PGPASSWORD", password)).isEqualTo("odd");
  }

  @ParameterizedTest
  @CsvSource({
    "dotless, 1, true",
    "under_score.test, 1, true",
    "db.test, 0, false",
    "127.0.0.1, 1, false"
  })
  void namesTheHostInTheHandshakeAsLibpqDoes(String host, int sslsni, boolean named)
      throws IOException {
    try (ServerSocket relay = listener()) {
      String target =
          "%s host=%s hostaddr=%s port=%d sslmode=require sslsni=%d"
              .formatted(postgres.conninfo(), host, Server.HOST, relay.getLocalPort(), sslsni);
      CompletableFuture<String> ours = relayOne(relay);
      assertThat(ask("user", target)).isEqualTo("postgres");
      assertThat(ours.join().contains(host)).isEqualTo(named);

      CompletableFuture<String> libpq = relayOne(relay);
      psql(target).succeeded();
      assertThat(libpq.join().contains(host)).isEqualTo(named);
    }
  }

  @ParameterizedTest
  @CsvSource({"postgres, none", "scram, com.ongres.scram"})
  void loadsOnlyWhatTheLoginUses(String user, String used) throws IOException {
    Path log = folder.resolve("classes");
    String target = postgres.conninfo() + " sslmode=disable password=pw user=" + user;
    Pgleap.command("-d", target, "-n", "absent", Fixtures.archive("small.tar"))
        .env("JAVA_OPTS", "-Xlog:class+load:file=" + log)
        .run()
        .succeeded();
    String classes = Files.readString(log);
    assertThat(
            Stream.of(
                "org.postgresql",
                "org.bouncycastle",
                "sun.security.ssl.SSLSocket",
                "com.ongres.scram"))
        .allMatch(name -> classes.contains("] " + name) == name.equals(used));
  }

  @ParameterizedTest
  @CsvSource({
    "9.6.24, 90624",
    "9.6beta1, 90600",
    "16.2 (Debian 16.2-1), 160002",
    "19devel, 190000"
  })
  void readsTheServersVersion(String text, int number) {
    assertThat(OwnConnection.versionNumber(text)).isEqualTo(number);
  }

  @Test
  void knowsTheVersionOfARealServer() throws IOException {
    try (Session session = Sessions.open(postgres.conninfo())) {
      assertThat(session.value("SHOW server_version_num")).isEqualTo("" + session.serverVersion());
    }
  }

  private static Result psql(String target) {
    return server.postgres().command("psql", "-Xw", "-d", target, "-c", "").run();
  }

  private static ServerSocket listener() throws IOException {
    return new ServerSocket(0, 5, InetAddress.getLoopbackAddress());
  }

  /** Passes one connection on to the server, and gives all that the client sent. */
  private static CompletableFuture<String> relayOne(ServerSocket relay) {
    return CompletableFuture.supplyAsync(
        () -> {
          try (Socket client = relay.accept();
              Socket real = new Socket(InetAddress.getLoopbackAddress(), server.port())) {
            InputStream answers = real.getInputStream();
            OutputStream toClient = client.getOutputStream();
            new Thread(() -> pump(answers, toClient)).start();
            return pump(client.getInputStream(), real.getOutputStream());
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        },
        task -> new Thread(task).start());
  }

  private static String pump(InputStream from, OutputStream to) {
    StringBuilder passed = new StringBuilder();
    byte[] buffer = new byte[8192];
    try {
      for (int count = from.read(buffer); count >= 0; count = from.read(buffer)) {
        passed.append(new String(buffer, 0, count, Encoding.RAW));
        to.write(buffer, 0, count);
      }
    } catch (IOException closed) {
      // One side hung up.
    }
    return passed.toString();
  }
}
