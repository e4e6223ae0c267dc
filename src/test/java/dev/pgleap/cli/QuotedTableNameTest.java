package dev.pgleap.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Scratch;
import dev.pgleap.testing.Server;
import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QuotedTableNameTest {
  private static final Path ARCHIVE =
      Server.shared()
          .newDatabase()
          .execute(
              """
              CREATE TABLE "Student" AS SELECT 'upper' AS which;
              CREATE TABLE student AS SELECT 'lower' AS which;
              CREATE TABLE "public.student" AS SELECT 'dotted' AS which;
              CREATE TABLE "a""b" AS SELECT 'inner' AS which;
              CREATE TABLE x AS SELECT 'bare' AS which;
              CREATE TABLE "\""x\""" AS SELECT 'literal' AS which;
              """)
          .dump(Scratch.folder().resolve("quoted.dump"), "-Fc");

  @ParameterizedTest
  @CsvSource({
    "\"Student\", upper",
    "Student, upper",
    "\"student\", lower",
    "\"public.student\", dotted",
    "\"a\"\"b\", inner",
    "\"x\", literal"
  })
  void selectsTheSameTableForExtractAndRestore(String typed, String row) {
    assertThat(Pgleap.run("extract", "-t", typed, ARCHIVE).succeeded().out())
        .isEqualTo("which\n" + row + "\n");
    assertThat(Pgleap.run("-a", "-t", typed, "-f", "-", ARCHIVE).succeeded().out())
        .containsOnlyOnce("FROM stdin;")
        .contains("FROM stdin;\n" + row + "\n");
  }
}
