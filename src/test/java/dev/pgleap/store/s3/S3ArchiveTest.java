package dev.pgleap.store.s3;

import static dev.pgleap.testing.S3Server.refuse;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.testing.Command;
import dev.pgleap.testing.Database;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Result;
import dev.pgleap.testing.S3Server;
import dev.pgleap.testing.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class S3ArchiveTest {
  private static final String ODD = "back ups/é+%20&?#=*~'.dir";

  private static S3Server s3;
  private static Database source;
  private static Path folder;

  @BeforeAll
  static void start() throws IOException {
    s3 = new S3Server();
    source =
        Server.shared()
            .newDatabase()
            .execute(
                """
                CREATE TABLE large AS SELECT md5(n::text) FROM generate_series(1, 150000) n;
                DO $$ BEGIN FOR n IN 1..12 LOOP
                  EXECUTE format('CREATE TABLE t%s AS SELECT %1$s AS n', n);
                  PERFORM lo_from_bytea(0, int4send(n));
                END LOOP; END $$; SELECT lo_create(0)""");
    folder = s3.bucket().resolve(ODD);
    Files.createDirectories(folder.getParent());
    source.dump(folder, "-Fd");
    // These come first in a listing, and fill its first page.
    for (int file = 0; file < 1100; file++) {
      Files.createFile(folder.resolve("0-" + file));
    }
  }

  @AfterAll
  static void stop() {
    s3.close();
  }

  @BeforeEach
  void forgetFaults() {
    s3.reset(exchange -> false);
  }

  private static Command extract() {
    return s3.pgleap("extract", "s3://bucket/" + ODD, "-t", "t7");
  }

  @Test
  void restoresAFolderThroughThrottlingAndKeysThatExpire() throws IOException {
    Path keys = Files.createDirectories(s3.home().resolve(".aws")).resolve("credentials");
    String profile = "[nightly]\naws_secret_access_key=" + S3Server.SECRET + "\naws_access_key_id=";
    Files.writeString(keys, profile + "first\n");
    AtomicInteger count = new AtomicInteger();
    s3.reset(
        exchange -> {
          int number = count.incrementAndGet();
          if (number == 8) {
            Files.writeString(keys, profile + "second\n");
          }
          if (number >= 8
              && exchange.getRequestHeaders().getFirst("Authorization").contains("first")) {
            return refuse(exchange, 400, "ExpiredToken");
          }
          return number % 9 == 2 && refuse(exchange, 503, "SlowDown");
        });
    Database target = Server.shared().newDatabase();
    Result result =
        s3.pgleap("-v", "-j2", "-d", target.conninfo(), "s3://bucket/" + ODD)
            .withoutEnv("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")
            .env("AWS_PROFILE", "nightly")
            .run();
    assertThat(result.succeeded().err())
        .contains("SlowDown", "ExpiredToken")
        .doesNotContain(S3Server.SECRET);
    assertThat(s3.requests()).anyMatch(request -> request.contains("continuation-token"));
    Pgleap.run("diff", folder, "-d", target.conninfo()).succeeded();
  }

  @Test
  void oneTableTakesFewRequests() {
    Result result = extract().run().succeeded();
    assertThat(result.out()).isEqualTo("n\n7\n");
    assertThat(result.err()).isEmpty();
    assertThat(s3.requests()).hasSizeBetween(1, 10);
  }

  @Test
  @Tag("slow")
  void findsAnIndexBesideAFile() {
    Path dump = source.dumpPiped(s3.bucket().resolve("piped.dump"));
    Command script = s3.pgleap("-f", "-", "-t", "t7", "--io-stats=json", "s3://bucket/piped.dump");
    assertThat(script.run().succeeded().err()).doesNotContain("index");
    Pgleap.run("index", dump).succeeded();
    Result indexed = script.run().succeeded();
    assertThat(indexed.out()).contains("\n7\n");
    assertThat(indexed.err()).contains("\"index\"");
  }

  @Test
  @Tag("slow")
  void needsNoRightToList() {
    s3.reset(
        exchange -> {
          Path file = s3.bucket().resolveSibling(exchange.getRequestURI().getPath().substring(1));
          return !Files.isRegularFile(file) && refuse(exchange, 403, "AccessDenied");
        });
    assertThat(s3.pgleap("diff", folder, "s3://bucket/" + ODD).run().succeeded().out())
        .contains("No differences");
    assertThat(s3.pgleap("-l", "s3://bucket/absent").run().exited(1).err())
        .contains("s3://bucket/absent", "s3:GetObject");
  }

  @Test
  @Tag("slow")
  void followsTheBucketToItsRegion() {
    s3.reset(
        exchange -> {
          exchange.getResponseHeaders().set("x-amz-bucket-region", "eu-north-1");
          return !exchange.getRequestHeaders().getFirst("Authorization").contains("/eu-north-1/")
              && refuse(exchange, 301, "PermanentRedirect");
        });
    assertThat(extract().run().succeeded().out()).isEqualTo("n\n7\n");
  }

  @Test
  @Tag("slow")
  void assumesAProfilesRole() throws IOException {
    Path config =
        Files.writeString(
            s3.home().resolve("role.config"),
            """
            [profile base]
            aws_access_key_id=base
            aws_secret_access_key=base
            [profile role]
            role_arn=arn:aws:iam::123456789012:role/restore
            source_profile=base
            """);
    String granted =
        """
        <AssumeRoleResponse><AssumeRoleResult><Credentials><AccessKeyId>second</AccessKeyId>
        <SecretAccessKey>%s</SecretAccessKey><SessionToken>token</SessionToken>
        <Expiration>2999-01-01T00:00:00Z</Expiration></Credentials><AssumedRoleUser>
        <Arn>arn:aws:sts::123456789012:assumed-role/restore/x</Arn></AssumedRoleUser>
        </AssumeRoleResult></AssumeRoleResponse>""";
    s3.reset(
        exchange ->
            exchange.getRequestMethod().equals("POST")
                && S3Server.send(exchange, 200, granted.formatted(S3Server.SECRET)));
    Command command =
        extract()
            .withoutEnv("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")
            .env(Map.of("AWS_CONFIG_FILE", config.toString(), "AWS_PROFILE", "role"))
            .env("AWS_ENDPOINT_URL_STS", s3.proxy().replace(Server.HOST, "localhost"))
            .env("no_proxy", "localhost");
    assertThat(command.run().succeeded().out()).isEqualTo("n\n7\n");
  }

  @Test
  @Tag("slow")
  void stopsIfAFileIsReplacedAfterItWasListed() {
    Path changing = source.dump(s3.bucket().resolve("changing"), "-Fd", "-Z0", "-t", "t7");
    s3.reset(
        exchange -> {
          String file = exchange.getRequestURI().getPath().replace("/bucket/changing/", "");
          if (file.matches("\\d+\\.dat")) {
            Files.writeString(changing.resolve(file), "8\n\\.\n\n\n");
          }
          return false;
        });
    assertThat(s3.pgleap("extract", "s3://bucket/changing", "-t", "t7").run().exited(1).err())
        .contains("the object changed");
  }

  @Test
  @Tag("slow")
  void saysWhatIsWrongAndShowsNoSecret() {
    assertThat(failure(s3.pgleap("-l", "s3://bucket/absent")))
        .contains("s3://bucket/absent", "404");
    assertThat(failure(s3.pgleap("-l", "s3://bucket/back ups/")))
        .contains("\"toc.dat\" does not exist");
    assertThat(failure(s3.pgleap("-l", "s3://first:" + S3Server.SECRET + "@bucket/a")))
        .contains("invalid s3:// name");
    assertThat(failure(extract().env("AWS_SECRET_ACCESS_KEY", S3Server.SECRET + "x")))
        .contains("check the AWS keys");
    s3.reset(exchange -> refuse(exchange, 400, "ExpiredToken"));
    assertThat(failure(extract().env("AWS_SESSION_TOKEN", S3Server.SECRET)))
        .contains("credentials have expired");
    s3.reset(exchange -> refuse(exchange, 407, "Proxy"));
    assertThat(failure(extract())).contains("http_proxy");
    extract().env("no_proxy", "example.org, 127.0.0.0/8").run().succeeded();
  }

  private static String failure(Command command) {
    String err = command.run().exited(1).err();
    assertThat(err).doesNotContain(S3Server.SECRET);
    return err;
  }

  @Test
  void addressesAwsByHostUnlessTheNameHasDots() {
    Aws aws =
        new Aws(
            null,
            "eu-west-1",
            () ->
                () -> {
                  throw new AssertionError("nothing is signed");
                });
    assertThat(new Bucket("backups", aws).root("eu-west-1"))
        .isEqualTo("https://backups.s3.eu-west-1.amazonaws.com");
    assertThat(new Bucket("a.b", aws).root("cn-north-1"))
        .isEqualTo("https://s3.cn-north-1.amazonaws.com.cn/a.b");
  }
}
