package dev.pgleap.db;

import static dev.pgleap.db.Sessions.ask;
import static dev.pgleap.db.Sessions.connector;
import static dev.pgleap.db.Sessions.failure;
import static dev.pgleap.db.Sessions.options;
import static dev.pgleap.db.Sessions.privateFile;
import static dev.pgleap.db.Sessions.refusal;
import static dev.pgleap.db.Sessions.value;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.api.ConnectionOptions.Ask;
import dev.pgleap.api.Message;
import dev.pgleap.sql.Encoding;
import dev.pgleap.testing.Database;
import dev.pgleap.testing.Server;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Finding a server, passwords, and the settings that a session starts with. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class LoginTest {
  private static final String PASSWORD = "s3:cr\\ét";
  private static final String HBA =
      """
      host  all postgres 127.0.0.1/32 trust
      host  all old      127.0.0.1/32 md5
      host  all clear    127.0.0.1/32 password
      host  all all      127.0.0.1/32 scram-sha-256
      local all all                   scram-sha-256
      """;
  private static final String DATES =
      "concat_ws('/', current_setting('TimeZone'), current_setting('DateStyle'))";

  private static Server server;
  private static String asAlice;

  @TempDir Path home;

  @BeforeAll
  static void start() {
    server =
        Server.builder()
            .set("timezone", "Pacific/Chatham")
            .set("datestyle", "SQL, DMY")
            .set("unix_socket_directories", "/tmp")
            .file("pg_hba.conf", HBA.getBytes(UTF_8))
            .start();
    Database postgres = server.database("postgres");
    postgres.execute(
        """
        CREATE USER alice PASSWORD '$'; CREATE USER clear PASSWORD '$';
        CREATE USER "zoë" PASSWORD '$'; ALTER USER "zoë" SET timezone = 'Asia/Kathmandu';
        ALTER USER "zoë" SET datestyle = German;
        SET password_encryption = md5; CREATE USER old PASSWORD '$'"""
            .replace("$", PASSWORD));
    asAlice = postgres.conninfo() + " user=alice";
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  @ParameterizedTest
  @CsvSource({"alice, scram-sha-256", "zoë, scram-sha-256", "old, md5", "clear, password"})
  void logsInWithEachMethod(String user, String method) throws IOException {
    String target = asAlice + " user=" + user;
    assertThat(ask("user", target, "PGPASSWORD", PASSWORD)).isEqualTo(Login.raw(user));
    assertThat(refusal(target, "PGPASSWORD", "mistyped"))
        .contains("password authentication failed for user \"" + user, "came from PGPASSWORD")
        .doesNotContain("mistyped");
    assertThat(refusal(target + " require_auth=!" + method, "PGPASSWORD", PASSWORD))
        .contains("require_auth");
  }

  @ParameterizedTest
  @CsvSource({
    "alice, PGAPPNAME, x, 'Pacific/Chatham/SQL, DMY'",
    "zoë, PGAPPNAME, x, 'Asia/Kathmandu/German, DMY'",
    "zoë, PGTZ, America/Lima, 'America/Lima/German, DMY'",
    "alice, PGDATESTYLE, 'Postgres, MDY', 'Pacific/Chatham/Postgres, MDY'",
    "alice, PGOPTIONS, -c timezone=Asia/Tokyo, 'Asia/Tokyo/SQL, DMY'"
  })
  void hasTheZoneAndDateStyleThatLibpqWould(
      String user, String variable, String value, String expected) throws IOException {
    assertThat(ask(DATES, asAlice + " user=" + user, "PGPASSWORD", PASSWORD, variable, value))
        .isEqualTo(expected);
  }

  @Test
  void namesTheApplication() throws IOException {
    String name = "current_setting('application_name')";
    assertThat(ask(name, asAlice, "PGPASSWORD", PASSWORD)).isEqualTo("pgleap");
    assertThat(ask(name, asAlice, "PGPASSWORD", PASSWORD, "PGAPPNAME", "a b")).isEqualTo("a b");
  }

  @Test
  void withNoHostUsesTheSocketWhichAPasswordFileCallsLocalhost() throws IOException {
    privateFile(home.resolve(".pgpass"), "localhost:*:*:alice:s3\\:cr\\\\ét");
    Object[] variables = {"PGPORT", server.port(), "PGUSER", "alice", "HOME", home};
    assertThat(ask("inet_client_addr()", "postgres", variables)).isNull();
    assertThat(refusal("dbname=postgres requirepeer=no-such-user", variables))
        .contains("on socket \"/tmp/.s.PGSQL." + server.port(), "but the server runs as");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "127.0.0.1:PORT:postgres:alice:PW",
        "\uFEFF*:*:*:*:PW\r\n",
        "#*:*:*:*:no\r\r  *:*:*:alice:PW:remark\r*:*:*:*:no",
        "\\*:*:*:*:no\nshort:line\n*:1:*:*:no\n*:*:other:*:no\n*:*:*:bob:no\n*:*:*:*:PW\n\n"
      })
  void readsThePasswordFileAsPeopleSaveIt(String text) throws IOException {
    String filled = text.replace("PORT", "" + server.port()).replace("PW", "s3\\:cr\\\\ét");
    Path file = privateFile(home.resolve("passwords"), filled);
    assertThat(ask("user", asAlice, "PGPASSFILE", file)).isEqualTo("alice");
  }

  @Test
  void saysWhatIsWrongWithAPasswordFile() throws IOException {
    Path file = privateFile(home.resolve(".pgpass"), "\n*:*:*:*:s3\\:cr\\\\ét \n");
    assertThat(refusal(asAlice, "HOME", home))
        .contains("came from line 2 of \"" + file, "ends with a space");

    List<Message> warnings = new ArrayList<>();
    for (String mode : List.of("rw-r-----", "rw-------")) {
      Files.writeString(file, "*:*:*:*:x", UTF_16);
      Files.setPosixFilePermissions(file, PosixFilePermissions.fromString(mode));
      Connector connector = Connectors.of(options(asAlice, "HOME", home).build(), warnings::add);
      assertThat(failure(() -> connector.connect(null, Encoding.UTF8)))
          .contains("none was supplied");
    }
    assertThat(warnings)
        .extracting(Message::hint)
        .containsExactly("run chmod 600 on it", "save it as UTF-8");
  }

  @ParameterizedTest
  @CsvSource({
    "WHEN_NEEDED, alice, 1",
    "WHEN_NEEDED, postgres, 0",
    "ALWAYS, alice, 1",
    "ALWAYS, postgres, 1"
  })
  void asksOnceForAllConnections(Ask ask, String user, int expected) throws IOException {
    AtomicInteger prompts = new AtomicInteger();
    Connector connector = prompting(asAlice + " user=" + user, ask, prompts, PASSWORD);
    connector.connect(null, Encoding.UTF8).close();
    try (Session second = connector.connect("template1", Encoding.UTF8)) {
      assertThat(value(second, "user || '@' || current_database()")).isEqualTo(user + "@template1");
    }
    assertThat(prompts).hasValue(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "NEVER, unused, 0, none was supplied",
    "WHEN_NEEDED, '', 1, none was supplied",
    "WHEN_NEEDED, mistyped, 1, came from the prompt"
  })
  void neverAsksTwice(Ask ask, String typed, int expected, String message) {
    AtomicInteger prompts = new AtomicInteger();
    Connector connector = prompting(asAlice, ask, prompts, typed);
    assertThat(failure(() -> connector.connect(null, Encoding.UTF8))).contains(message);
    assertThat(prompts).hasValue(expected);
  }

  @Test
  void triesHostsInTurnAndThenStaysWithOne() throws IOException {
    int closed = Server.freePort();
    int other = Server.shared().port();
    String uri = "postgresql://postgres@127.0.0.1:%d,127.0.0.1:%d,127.0.0.1:%d/postgres";
    String three = uri.formatted(closed, server.port(), other);
    assertThat(ask("inet_server_port()", three)).isEqualTo("" + server.port());
    assertThat(ask("inet_server_port()", three + "?target_session_attrs=prefer-standby"))
        .isEqualTo("" + server.port());
    assertThat(refusal(three + "?target_session_attrs=standby").lines())
        .hasSize(4)
        .anyMatch(line -> line.endsWith("port " + closed + " failed: Connection refused"))
        .anyMatch(line -> line.contains("port " + other + " failed: target_session_attrs"));

    Connector random = connector(options(three + "?load_balance_hosts=random"));
    List<String> ports = new ArrayList<>();
    for (int count = 0; count < 8; count++) {
      try (Session session = random.connect(null, Encoding.UTF8)) {
        ports.add(value(session, "inet_server_port()"));
      }
    }
    assertThat(ports).containsOnly(ports.get(0));
  }

  @Test
  void skipsAReadOnlyServerButNotOneThatSaysNo() throws IOException {
    Server.shared().database("postgres").execute("CREATE DATABASE twice");
    server.database("postgres").execute("CREATE DATABASE twice");
    server
        .database("postgres")
        .execute("ALTER DATABASE twice SET default_transaction_read_only = on");
    String both = "host=127.0.0.1,127.0.0.1 port=" + server.port() + "," + Server.shared().port();
    assertThat(
            ask(
                "inet_server_port()",
                both + " user=postgres dbname=twice target_session_attrs=read-write"))
        .isEqualTo("" + Server.shared().port());
    assertThat(refusal(both + " user=postgres dbname=absent").lines())
        .hasSize(2)
        .anyMatch(line -> line.endsWith("FATAL:  database \"absent\" does not exist"));
  }

  @Test
  void givesUpOnAPortThatIsSilentOrSomethingElse() throws IOException {
    try (ServerSocket listener = new ServerSocket(0, 5, InetAddress.getLoopbackAddress())) {
      String target = "host=127.0.0.1 sslmode=disable port=" + listener.getLocalPort();
      CompletableFuture<String> talking = CompletableFuture.supplyAsync(() -> refusal(target));
      try (Socket client = listener.accept()) {
        client.getOutputStream().write("SSH-2.0\r\n".getBytes(UTF_8));
        assertThat(talking.join()).contains("not that of a PostgreSQL server");
      }
      assertThat(refusal(target, "PGCONNECT_TIMEOUT", 1)).contains("timeout expired after 1 s");
    }
  }

  @Test
  void takesAJdbcUrlAndKeepAliveSettings() throws IOException {
    String url = server.database("postgres").jdbcUrl();
    assertThat(ask("user", url + "&loggerLevel=OFF&keepalives_idle=30&keepalives_count=3"))
        .isEqualTo("postgres");
  }

  private static Connector prompting(String target, Ask ask, AtomicInteger prompts, String typed) {
    return connector(
        options(target)
            .passwordPrompt(
                ask,
                () -> {
                  prompts.incrementAndGet();
                  return typed;
                }));
  }
}
