package dev.pgleap.db.transport;

import static dev.pgleap.db.Sessions.ask;
import static dev.pgleap.db.Sessions.refusal;
import static dev.pgleap.testing.Certificates.file;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pgleap.db.Session;
import dev.pgleap.db.Sessions;
import dev.pgleap.testing.Certificates;
import dev.pgleap.testing.Result;
import dev.pgleap.testing.Server;
import java.io.IOException;
import java.net.SocketException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.cert.X509Certificate;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class TlsTest {
  private static final String HBA =
      """
      host      all postgres  127.0.0.1/32 trust
      hostssl   all holder    127.0.0.1/32 cert
      hostssl   all scram     127.0.0.1/32 scram-sha-256
      hostssl   all tls_only  127.0.0.1/32 trust
      hostnossl all tls_never 127.0.0.1/32 trust
      """;
  private static final String VERSION =
      "coalesce(version, 'none') FROM pg_stat_ssl WHERE pid = pg_backend_pid()";

  private static Server server;

  @BeforeAll
  static void start() {
    server =
        Server.builder()
            .set("ssl", "on")
            .set("ssl_ca_file", "ca.crt")
            .file("ca.crt", Certificates.bytes("ca.crt"))
            .file("server.crt", Certificates.bytes("server.crt"))
            .file("server.key", Certificates.bytes("server.key"))
            .file("pg_hba.conf", HBA.getBytes(UTF_8))
            .start();
    server
        .database("postgres")
        .execute(
            """
            CREATE USER holder; CREATE USER scram PASSWORD 'pw';
            CREATE USER tls_only; CREATE USER tls_never""");
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  /** An @ stands for the folder of the certificates. */
  private static String target(String parameters) {
    String where = " hostaddr=" + Server.HOST + " ";
    return server.database("postgres").conninfo() + where + parameters.replace("@", file("") + "/");
  }

  @ParameterizedTest
  @CsvSource({
    "'', TLSv1.3",
    "sslmode=disable, none",
    "sslmode=allow, none",
    "sslmode=allow user=tls_only, TLSv1.3",
    "sslmode=prefer user=tls_never, none",
    "sslmode=prefer sslrootcert=@other-ca.crt, none",
    "sslmode=require ssl_max_protocol_version=TLSv1.2, TLSv1.2",
    "sslmode=require sslnegotiation=direct, TLSv1.3",
    "sslmode=verify-ca sslrootcert=@ca.crt host=wrong.test, TLSv1.3",
    "sslmode=verify-ca sslrootcert=@ca.crt sslcrl=@empty.crl, TLSv1.3",
    "sslmode=verify-full sslrootcert=@ca.crt, TLSv1.3",
    "sslmode=verify-full sslrootcert=@ca.crt host=DB.test sslsni=0, TLSv1.3",
    "sslmode=verify-full sslrootcert=@ca.crt host=a_b.wild.test, TLSv1.3",
    "user=scram password=pw channel_binding=require, TLSv1.3",
    "user=holder sslcert=@ec.crt sslkey=@ec.key sslcertmode=require, TLSv1.3",
    "user=holder sslcert=@ec.crt sslkey=@ec-traditional.key, TLSv1.3",
    "user=holder sslcert=@rsa.crt sslkey=@rsa.key ssl_max_protocol_version=TLSv1.2, TLSv1.2",
    "user=holder sslcert=@rsa.crt sslkey=@rsa-traditional.key, TLSv1.3",
    "user=holder sslcert=@rsa.crt sslkey=@rsa-der.key, TLSv1.3",
    "user=holder sslcert=@rsa.crt sslkey=@rsa-encrypted.key sslpassword=key-phrase, TLSv1.3",
    "user=holder sslcert=@rsa.crt sslkey=@rsa-legacy.key sslpassword=key-phrase, TLSv1.3",
    "user=holder sslcert=@rsa-both.pem sslkey=@rsa-both.pem, TLSv1.3"
  })
  void connectsAsLibpqDoes(String parameters, String version) throws IOException {
    assertThat(ask(VERSION, target(parameters))).isEqualTo(version);
    assertThat(psql(parameters).succeeded().out()).isEqualTo(version + "\n");
  }

  @ParameterizedTest
  @CsvSource({
    "sslmode=verify-ca, root.crt\" does not exist",
    "sslmode=verify-ca sslrootcert=@other-ca.crt, TLS failed",
    "sslmode=verify-ca sslrootcert=@ca.key, holds no certificate",
    "sslmode=require sslrootcert=@other-ca.crt, TLS failed",
    "sslrootcert=system, TLS failed",
    "sslrootcert=system sslmode=require, use sslmode=verify-full",
    "sslmode=verify-ca sslrootcert=@ca.crt sslcrl=@revoked/server.crl, revoked",
    "sslmode=verify-ca sslrootcert=@ca.crt sslcrldir=@revoked, revoked",
    "sslmode=verify-full sslrootcert=@ca.crt host=wrong.test, does not match host name",
    "sslmode=verify-full sslrootcert=@ca.crt host=ignored.test, does not match host name",
    "sslmode=verify-full sslrootcert=@ca.crt host=a.b.wild.test, does not match host name",
    "sslmode=verify-full sslrootcert=@ca.crt host=127.0.0.2, does not match host name",
    "sslnegotiation=direct, use sslmode=require",
    "sslmode=require user=tls_never, no pg_hba.conf entry",
    "channel_binding=require, method is \"none\"",
    "channel_binding=require sslmode=disable, does not use TLS",
    "user=scram password=wrong, password authentication failed",
    "sslmode=require sslcertmode=require, no client certificate",
    "user=holder, requires a valid client certificate",
    "user=holder sslcert=@ec.crt sslkey=@ec.key sslcertmode=disable, requires a valid client",
    "user=holder sslcert=@other-ca.crt sslkey=@other-ca.key, TLS failed",
    "user=holder sslcert=@ec.crt sslkey=@absent.key, No such file",
    "user=holder sslcert=@ec.crt sslkey=@rsa.key, could not load private key",
    "user=holder sslcert=@rsa.crt sslkey=@rsa-encrypted.key sslpassword=wrong, sslpassword must",
    "user=holder sslcert=@rsa.crt sslkey=@rsa-legacy.key sslpassword=wrong, sslpassword must"
  })
  void refusesAsLibpqDoes(String parameters, String expected) {
    assertThat(refusal(target(parameters))).contains(expected);
    psql(parameters).exited(2);
  }

  @Test
  void aResetInPlaceOfTheAlertIsStillAFailureOfTls() {
    assertThat(Tls.explain(new SocketException("Connection reset")))
        .isInstanceOf(Tls.Failure.class)
        .hasMessage("TLS failed: Connection reset");
  }

  @Test
  void requireRefusesAServerWithoutTls() {
    assertThat(refusal(Server.shared().database("postgres").conninfo(), "PGSSLMODE", "require"))
        .contains("does not support TLS");
  }

  @Test
  void findsFilesInTheHomeFolderAndRefusesASharedKey(@TempDir Path home) throws IOException {
    Path folder = Files.createDirectory(home.resolve(".postgresql"));
    String roots =
        Files.readString(file("other-ca.crt")) + "# ours\n" + Files.readString(file("ca.crt"));
    Files.writeString(folder.resolve("root.crt"), "\uFEFF" + roots.replace("\n", "\r\n"));
    Files.copy(file("ec.crt"), folder.resolve("postgresql.crt"));
    Path key = Files.copy(file("ec.key"), folder.resolve("postgresql.key"));
    String target = target("user=holder sslmode=verify-full");
    assertThat(ask("user", target, "HOME", home)).isEqualTo("holder");

    Files.setPosixFilePermissions(key, PosixFilePermissions.fromString("rw-r--r--"));
    assertThat(refusal(target, "HOME", home)).contains("has group or world access", "chmod 600");
  }

  @Test
  void takesTheCertificateVariables() throws IOException {
    Object[] variables = {
      "PGSSLMODE",
      "verify-full",
      "PGSSLROOTCERT",
      file("ca.crt"),
      "PGSSLCERT",
      file("rsa.crt"),
      "PGSSLKEY",
      file("rsa.key")
    };
    assertThat(ask("user", target("user=holder"), variables)).isEqualTo("holder");
    assertThat(refusal(target("host=wrong.test"), variables)).contains("does not match");
  }

  @Test
  void theCommonNameCountsWhereThereAreNoOtherNames() throws IOException {
    X509Certificate certificate = CertificateFile.read(file("common-name.crt"), "file").get(0);
    assertThatCode(() -> HostNameCheck.require("127.0.0.1", certificate))
        .doesNotThrowAnyException();
    assertThatThrownBy(() -> HostNameCheck.require("db.test", certificate))
        .hasMessageContaining("[127.0.0.1] does not match");
  }

  @Test
  void copiesAndCancelsOverTls() throws IOException {
    try (Session session = Sessions.open(target("sslmode=require"))) {
      session.execute("CREATE TEMP TABLE t (c int)");
      Session.Copy copy = session.copy("COPY t FROM stdin");
      Sessions.write(copy, "1\n".repeat(100_000));
      copy.finish();
      assertThat(Sessions.value(session, "count(*) FROM t")).isEqualTo("100000");

      Session.Copy cancelled = session.copy("COPY t FROM stdin");
      Sessions.write(cancelled, "1\n".repeat(100_000));
      session.cancel();
      assertThatThrownBy(cancelled::finish).hasMessageContaining("canceling statement");
    }
  }

  private static Result psql(String parameters) {
    return server
        .postgres()
        .command("psql", "-XwAt", "-d", target(parameters), "-c", "SELECT " + VERSION)
        .env("HOME", file(""))
        .run();
  }
}
