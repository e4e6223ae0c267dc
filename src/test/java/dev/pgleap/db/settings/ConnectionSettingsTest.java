package dev.pgleap.db.settings;

import static dev.pgleap.db.Sessions.failure;
import static dev.pgleap.db.Sessions.options;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.api.PgleapException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConnectionSettingsTest {
  @TempDir Path home;

  @Test
  void theStringBeatsFlagsWhichBeatTheServiceWhichBeatsVariables() throws IOException {
    Files.writeString(home.resolve(".pg_service.conf"), "[s]\nhost=service\nport=3\nuser=service");
    Object[] variables = {
      "HOME",
      home,
      "PGSERVICE",
      "s",
      "PGHOST",
      "variable",
      "PGPORT",
      4,
      "PGUSER",
      "variable",
      "PGDATABASE",
      "variable"
    };
    ConnectionSettings settings =
        ConnectionSettings.resolve(options("host=string", variables).host("flag").port(2).build());
    assertThat(Host.listedIn(settings)).containsExactly(new Host("string", "", 2));
    assertThat(settings.user()).isEqualTo("service");
    assertThat(settings.database()).isEqualTo("variable");
  }

  @Test
  void theDatabaseIsNamedAfterTheUserUnlessGiven() throws PgleapException {
    assertThat(resolve("", "PGUSER", "bob").database()).isEqualTo("bob");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "[s]\nhost=h\nport=7",
        "\uFEFF[s]\r\nhost=h\r\nport=7\r\n",
        "# ours\n[r]\nbad line\n\n  [s]  \n\thost = h \n#port=1\nport= 7\nport=8\n[s]\nhost=no"
      })
  void readsServiceFilesAsPeopleSaveThem(String text) throws IOException {
    Path file = Files.writeString(home.resolve("pg_service.conf"), text);
    List<Host> expected = List.of(new Host("h", "", 7));
    assertThat(Host.listedIn(resolve("service=s", "PGSERVICEFILE", file))).isEqualTo(expected);
    assertThat(Host.listedIn(resolve("service=s", "PGSYSCONFDIR", home))).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "[t], service \"s\" not found",
    "[s];password SECRET, line 2: expected keyword=value",
    "[s];password: SECRET=, line 2: expected keyword=value",
    "[s];;hots=h, line 3: unknown parameter \"hots\"",
    "[s];service=t, cannot name another service"
  })
  void refusesABadServiceFile(String lines, String expected) throws IOException {
    Path file = Files.writeString(home.resolve("services"), lines.replace(';', '\n'));
    assertThat(failure(() -> resolve("service=s", "PGSERVICEFILE", file)))
        .contains(expected)
        .doesNotContain("SECRET");
  }

  @ParameterizedTest
  @CsvSource({
    "gssencmode=require, gssencmode cannot be \"require\"",
    "sslmode=verify, 'one of: prefer, disable'",
    "replication=database, replication cannot be",
    "tcp_user_timeout=5, tcp_user_timeout cannot be",
    "min_protocol_version=3.2, min_protocol_version cannot be",
    "oauth_client_secret=SECRET, oauth_client_secret is not supported",
    "sslkeylogfile=keys, sslkeylogfile is not supported",
    "postgres://h/a%00b, dbname holds a NUL",
    "port=65536, invalid port number",
    "'host=a,b port=1,2,3', 3 port numbers to 2 hosts",
    "'host=a,b hostaddr=127.0.0.1', 2 hosts to 1 hostaddr",
    "host=@abstract, abstract socket"
  })
  void refusesByNameWhatItCannotHonour(String target, String expected) {
    assertThat(failure(() -> Host.listedIn(resolve(target))))
        .contains(expected)
        .doesNotContain("SECRET");
  }

  @Test
  void namesTheVariableThatABadValueCameFrom() {
    assertThat(failure(() -> resolve("d", "PGGSSENCMODE", "require")))
        .contains("gssencmode (PGGSSENCMODE)");
    assertThat(
            failure(
                () -> resolve("d", "PGCONNECT_TIMEOUT", "5s").number(Parameter.CONNECT_TIMEOUT, 0)))
        .contains("connect_timeout (PGCONNECT_TIMEOUT) is not a whole number");
  }

  private static ConnectionSettings resolve(String target, Object... variables)
      throws PgleapException {
    return ConnectionSettings.resolve(options(target, variables).build());
  }
}
