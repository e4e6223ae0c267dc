package dev.pgleap.basebackup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.testing.Command;
import dev.pgleap.testing.Result;
import dev.pgleap.testing.S3Server;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
class BackupsInS3Test {
  private final Cluster cluster = Cluster.shared();

  @TempDir Path output;

  @ParameterizedTest
  @ValueSource(strings = {"plain", "zstd tar plain", "tar plain gzip"})
  void giveWhatLocalOnesDo(String forms) throws IOException {
    try (S3Server s3 = new S3Server()) {
      List<String> names = new ArrayList<>();
      for (Path backup : cluster.chain(forms.split(" "))) {
        Command.of("cp", "-rL", backup, s3.bucket()).run().succeeded();
        names.add("s3://bucket/" + backup.getFileName());
      }
      List<String> mappings = new ArrayList<>();
      String outside = cluster.tablespace.toString().replace("=", "\\=");
      mappings.add("-T" + outside + '=' + output.resolve("space"));
      if (forms.endsWith("plain")) {
        // No map names the in-place tablespace, and a bucket cannot show that it is one.
        mappings.add("-T/pg_tblspc/16385=" + output.resolve("inplace"));
      }
      s3.pgleap("combine", "-N", "-o", output.resolve("data"), mappings, names).run().succeeded();
      Result differences =
          Command.of("diff", "-rq", "-xbackup_manifest", "-xtablespace_map", "-xsummaries")
              .with(cluster.reference().resolve("data"), output.resolve("data"))
              .run();
      assertThat(differences.out() + differences.err()).isEmpty();
      cluster.stock("pg_verifybackup", output.resolve("data")).succeeded();
      s3.pgleap("verify", names.get(0)).run().succeeded();
      assertThat(s3.pgleap("inspect", names).run().succeeded().out()).contains(names);
    }
  }
}
