package dev.pgleap.refresh;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.testing.Database;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Result;
import dev.pgleap.testing.Scratch;
import dev.pgleap.testing.Server;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AnalyzeTest {
  private static final Database SOURCE =
      Server.shared()
          .newDatabase()
          .execute(
              """
              CREATE TABLE "it's" (id integer) PARTITION BY RANGE (id);
              CREATE TABLE middle PARTITION OF "it's" DEFAULT PARTITION BY RANGE (id);
              CREATE TABLE "le'af" PARTITION OF middle DEFAULT;
              CREATE TABLE parent (id integer);
              CREATE TABLE heir () INHERITS (parent);
              INSERT INTO "it's" VALUES (1), (2);
              INSERT INTO heir VALUES (1), (2);
              CREATE MATERIALIZED VIEW kept AS TABLE heir
              """);
  private static final Path ARCHIVE = SOURCE.dump(Scratch.folder().resolve("analyze.dump"));
  private static final String ANALYZED =
      "SELECT DISTINCT tablename FROM pg_stats WHERE schemaname = 'public' ORDER BY 1";

  private final Database target = Server.shared().newDatabase();

  @ParameterizedTest
  @ValueSource(strings = {"-1", "-j3", "--resume"})
  void everyRestoredRelationIsAnalyzedOnce(String mode) {
    target.execute("CREATE TABLE bystander AS SELECT 1 AS id");
    Pgleap.run("-d", target.conninfo(), "--analyze", mode, ARCHIVE).succeeded();
    assertThat(target.query(ANALYZED))
        .containsExactly("heir", "it's", "kept", "le'af", "middle", "parent");
    assertThat(target.value("SELECT max(analyze_count) FROM pg_stat_user_tables")).isEqualTo("1");
  }

  @Test
  void aScriptSuitsServersWithoutAnalyzeOnly() {
    Result script = Pgleap.run("-f-", "--analyze", ARCHIVE).succeeded();
    assertThat(script.out()).doesNotContain("ANALYZE ONLY");
    target.psql().stdin(script.bytes()).run().succeeded();
    assertThat(target.query(ANALYZED)).hasSize(6);
  }

  @Test
  void parentsAreFoundInTheTargetForAnArchiveOfRowsAlone() {
    assertThat(
            Pgleap.run("-d", target.conninfo(), "--section=pre-data", "--analyze", ARCHIVE)
                .succeeded()
                .err())
        .contains("--analyze does nothing");
    Path rows = SOURCE.dump(Scratch.folder().resolve("rows.dump"), "-a");
    Pgleap.run("-d", target.conninfo(), "--analyze", "-j2", rows).succeeded();
    assertThat(target.query(ANALYZED)).contains("heir", "it's", "le'af", "middle", "parent");
  }
}
