package dev.pgleap.cli;

import static dev.pgleap.testing.ObjectServer.SECRET;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.testing.Certificates;
import dev.pgleap.testing.Command;
import dev.pgleap.testing.Database;
import dev.pgleap.testing.Fixtures;
import dev.pgleap.testing.ObjectServer;
import dev.pgleap.testing.ObjectServer.Exchange;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Result;
import dev.pgleap.testing.Scratch;
import dev.pgleap.testing.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The commands, given a URL in place of a file. */
class RemoteArchiveTest {
  private static final Path SMALL = Fixtures.archive("small-gzip-piped.dump");
  private static final Path FOLDER = Scratch.folder();
  private static final int HAY_ROWS = 12_000;

  private static final Map<String, Consumer<Exchange>> NETWORKS =
      Map.of(
          "sound", sent -> {},
          "no ranges", Exchange::sendWhole,
          "dropping",
              sent -> sent.dropAfter(sent.number == 0 || sent.number == 4 ? 1000 : Long.MAX_VALUE));

  /** Makes archives of 25 MB with a small table between two large ones. */
  @BeforeAll
  static void dump() {
    Database hay = Server.shared().newDatabase();
    hay.execute(
        """
        CREATE TABLE a AS SELECT repeat(md5(n::text), 32) FROM generate_series(1, %d) n;
        CREATE TABLE needle AS SELECT 'found' AS word;
        CREATE TABLE z AS TABLE a"""
            .formatted(HAY_ROWS));
    hay.dump(FOLDER.resolve("offsets"), "-Z0");
    hay.dumpRedirected(FOLDER.resolve("second-toc"), "-Z0");
    hay.dumpPiped(FOLDER.resolve("piped"), "-Z0");
  }

  @ParameterizedTest
  @CsvSource({
    "small-gzip-piped.dump, -l",
    "small-gzip-piped.dump, -f - --restrict-key=k",
    "small-zstd-redirected.dump, -f - --restrict-key=k -t tags",
    "small-lz4-file.dump, extract -t orders",
    "small-none-piped.dump, verify",
    "small-none-piped.dump, inspect --json",
    "small.tar, -f - --restrict-key=k"
  })
  void printsWhatItWouldForTheFile(String name, String command) throws IOException {
    Path file = Fixtures.archive(name);
    List<String> words = List.of(command.split(" "));
    String expected = Pgleap.run(words, file).succeeded().out();
    for (Consumer<Exchange> network : NETWORKS.values()) {
      try (ObjectServer server = new ObjectServer(file).with(network)) {
        Result result = Pgleap.run(words, server.url()).succeeded();
        assertThat(result.out()).isEqualTo(expected.replace(file.toString(), server.name()));
        assertThat(result.err()).doesNotContain(SECRET);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"repack", "index"})
  void writesWhatItWouldForTheFile(String command, @TempDir Path folder) throws IOException {
    Path piped = FOLDER.resolve("piped");
    Pgleap.run(command, piped, "-o", folder.resolve("local")).succeeded();
    try (ObjectServer server = new ObjectServer(piped)) {
      Pgleap.run(command, server.url(), "-o", folder.resolve("remote")).succeeded();
    }
    assertThat(Files.mismatch(folder.resolve("local"), folder.resolve("remote"))).isEqualTo(-1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"offsets", "second-toc", "piped"})
  void aSmallTableTakesUnder4MbInAtMost10Requests(String name, @TempDir Path folder)
      throws IOException {
    Path file = FOLDER.resolve(name);
    List<String> options = List.of();
    if (name.equals("piped")) {
      Pgleap.run("index", file, "-o", folder.resolve("index")).succeeded();
      options = List.of("--offset-index=" + folder.resolve("index"));
    }
    Database target = Server.shared().newDatabase();
    try (ObjectServer server = new ObjectServer(file)) {
      Pgleap.run("-d", target.conninfo(), "-t", "needle", options, server.url()).succeeded();
      assertThat(server.bytesSent()).isLessThan(4_000_000);
      assertThat(server.exchanges()).hasSizeLessThanOrEqualTo(10);
    }
    assertThat(target.value("TABLE needle")).isEqualTo("found");
  }

  @ParameterizedTest
  @CsvSource({
    "offsets, sound, 1",
    "second-toc, dropping, 2",
    "piped, sound, 1",
    "piped, sound, 2",
    "piped, no ranges, 2"
  })
  void aWholeRestoreFetchesEachByteAboutOnce(String name, String network, int jobs)
      throws IOException {
    Path file = FOLDER.resolve(name);
    Database target = Server.shared().newDatabase();
    try (ObjectServer server = new ObjectServer(file).with(NETWORKS.get(network))) {
      Pgleap.run("-d", target.conninfo(), "-j", jobs, server.url()).succeeded();
      assertThat(server.bytesSent()).isLessThan(Files.size(file) * 5 / 4);
    }
    assertThat(target.value("SELECT count(*) FROM a NATURAL JOIN z")).isEqualTo("" + HAY_ROWS);
  }

  @ParameterizedTest
  @ValueSource(strings = {"offsets", "piped"})
  void loadingStartsBeforeTheDownloadEnds(String name) throws IOException {
    Path file = FOLDER.resolve(name);
    Database target = Server.shared().newDatabase();
    long heldByte = Files.size(file) * 9 / 10;
    String size = "pg_database_size(current_database())";
    String emptySize = target.value("SELECT " + size);
    AtomicBoolean first = new AtomicBoolean(true);
    AtomicBoolean sawRows = new AtomicBoolean();
    try (ObjectServer server = new ObjectServer(file)) {
      server.with(
          sent -> {
            if (sent.from() <= heldByte && heldByte < sent.to() && first.getAndSet(false)) {
              target.await(size + " > " + emptySize + " + 1e6");
              sawRows.set(true);
            }
          });
      Pgleap.run("-d", target.conninfo(), "-j2", server.url()).succeeded();
      // A second request would mean that the restore sat waiting for the first.
      assertThat(server.exchanges())
          .filteredOn(sent -> sent.from() <= heldByte && heldByte < sent.to())
          .hasSize(1);
    }
    assertThat(sawRows).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"-j1", "-j2"})
  void aSignatureThatExpiresMidwayFailsAndANewOneResumes(String jobs) throws IOException {
    Path file = FOLDER.resolve("offsets");
    Database target = Server.shared().newDatabase();
    long lastGoodByte = Files.size(file) * 3 / 4;
    try (ObjectServer server = new ObjectServer(file)) {
      server.with(
          sent -> {
            if (sent.from() > lastGoodByte && sent.requestLine.contains(SECRET)) {
              sent.fail(403, "<Code>AccessDenied</Code><Message>Request has expired</Message>");
            }
          });
      List<String> restore = List.of("-v", "--resume", jobs, "-d", target.conninfo());
      assertThat(Pgleap.run(restore, server.url()).exited(1).err())
          .contains("signature has expired", "hint: sign a new URL")
          .doesNotContain(SECRET);
      Pgleap.run(restore, server.name() + "?Signature=new").succeeded();
    }
    assertThat(target.value("SELECT count(*) FROM a NATURAL JOIN z")).isEqualTo("" + HAY_ROWS);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"-l", "verify", "inspect", "index", "bench", "probe", "-l other", "verify other"})
  void noMistakeShowsTheSignature(String command) throws IOException {
    try (ObjectServer server = new ObjectServer(Fixtures.ROOT.resolve("pom.xml"))) {
      Result result = Pgleap.run(List.of(command.split(" ")), server.url()).exited(1);
      assertThat(result.out() + result.err()).contains("error").doesNotContain(SECRET);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"index", "probe"})
  void aUrlPastedWithASpaceIsNotTakenForAPath(String command) throws IOException {
    try (ObjectServer server = new ObjectServer(SMALL)) {
      assertThat(Pgleap.run(command, " " + server.url()).exited(1).err())
          .contains(command + " needs")
          .doesNotContain(SECRET);
    }
  }

  @Test
  void httpsNeedsATrustedCertificateAndNeverFallsBackToHttp() throws Exception {
    String trust =
        "-Djavax.net.ssl.trustStore=%s -Djavax.net.ssl.trustStorePassword=%s"
            .formatted(Certificates.file("server.p12"), Certificates.PASSWORD);
    try (ObjectServer secure = new ObjectServer(SMALL, tlsContext().getServerSocketFactory());
        ObjectServer plain = new ObjectServer(SMALL)) {
      assertThat(Pgleap.run("-l", secure.url()).exited(1).err()).contains("trustStore");

      Command trusting = Pgleap.command("-l", secure.url()).env("JAVA_OPTS", trust);
      assertThat(trusting.run().succeeded().out()).contains("TABLE DATA public orders");

      secure.with(sent -> sent.redirect(plain.url()));
      assertThat(trusting.run().exited(1).err()).contains("refused a redirect from https to http");
      assertThat(plain.exchanges()).isEmpty();
    }
  }

  private static SSLContext tlsContext() throws IOException, GeneralSecurityException {
    char[] password = Certificates.PASSWORD.toCharArray();
    KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
    keys.init(KeyStore.getInstance(Certificates.file("server.p12").toFile(), password), password);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(keys.getKeyManagers(), null, null);
    return context;
  }
}
