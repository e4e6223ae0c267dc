package dev.pgleap.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.testing.Database;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Result;
import dev.pgleap.testing.S3Server;
import dev.pgleap.testing.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Presigned URLs against rclone's S3 server, which checks their signatures. */
@Tag("slow")
class S3Test {
  private static final String KEY = "back ups/é+1.dump";

  private static S3Server s3;

  @BeforeAll
  static void start() throws IOException {
    s3 = new S3Server();
    Path object = s3.bucket().resolve(KEY);
    Files.createDirectories(object.getParent());
    Server.shared()
        .newDatabase()
        .execute(
            """
            CREATE TABLE a AS SELECT md5(n::text) FROM generate_series(1, 200000) n;
            CREATE TABLE wanted AS TABLE a LIMIT 50000""")
        .dumpRedirected(object);
  }

  @AfterAll
  static void stop() {
    s3.close();
  }

  @Test
  void restoresATable() {
    Database target = Server.shared().newDatabase();
    Result result =
        Pgleap.run("-v", "-d", target.conninfo(), "-t", "wanted", s3.presign(KEY, "1h"));
    assertThat(result.succeeded().err()).doesNotContain("X-Amz", "one pass");
    assertThat(target.value("SELECT count(DISTINCT md5) FROM wanted")).isEqualTo("50000");
  }

  @Test
  void saysWhatIsWrongWithASignature() throws InterruptedException {
    String altered = s3.presign(KEY, "1h").replace("Expires=3600", "Expires=3601");
    assertThat(Pgleap.run("-l", altered).exited(1).err())
        .contains("403 (SignatureDoesNotMatch)")
        .doesNotContain("X-Amz");

    String brief = s3.presign(KEY, "1s");
    Thread.sleep(2100);
    assertThat(Pgleap.run("-l", brief).exited(1).err()).contains("signature has expired");
  }
}
