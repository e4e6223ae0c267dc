package dev.pgleap.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.testing.Fixtures;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Postgres;
import dev.pgleap.testing.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** List and filter files give one result, however they were saved. */
class TypedFilesTest {
  private static final Path ARCHIVE = Fixtures.archive("small-gzip-file.dump");
  private static final String FILTER = "# two tables\ninclude table orders\ninclude table tags\n";

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"crlf", "cr", "bom", "utf-16", "padded", "nbsp", "no final newline"})
  void savedInAnyWay(String way) throws IOException {
    List<String> entries =
        new ArrayList<>(
            Pgleap.run("-l", ARCHIVE)
                .out()
                .lines()
                .filter(line -> line.contains(" TABLE "))
                .toList());
    Collections.reverse(entries);
    for (Map.Entry<String, String> file :
        Map.of("-L", String.join("\n", entries) + "\n", "--filter", FILTER).entrySet()) {
      Path clean = Files.writeString(folder.resolve("clean"), file.getValue());
      Path saved = Files.write(folder.resolve("saved"), save(file.getValue(), way));
      Result ours =
          Pgleap.run(file.getKey(), saved, "--restrict-key=k", "-f-", ARCHIVE).succeeded();
      assertThat(ours.err()).isEmpty();
      assertThat(ours.raw())
          .contains("CREATE TABLE")
          .isEqualTo(
              Postgres.pgRestore(file.getKey(), clean, "--restrict-key=k", "-f-", ARCHIVE).raw());
    }
  }

  @Test
  void aFilterInAnotherEncodingIsRefusedByLine() throws IOException {
    Path filter = Files.write(folder.resolve("f"), "\ninclude table café\n".getBytes(ISO_8859_1));
    assertThat(Pgleap.run("--filter", filter, "-l", ARCHIVE).exited(1).err())
        .contains("line 2", "save the file as UTF-8");
  }

  @Test
  void seededListsAgreeWithPgRestore() throws IOException {
    List<String> pieces =
        new ArrayList<>(
            List.of("", " ", ";", "x", "-", "+", "0", "99999999999999999999", "7", "\t"));
    Pgleap.run("-l", ARCHIVE).out().lines().forEach(line -> pieces.add(line + "\n"));
    assertAgreement("-L", pieces, 12);
  }

  @Test
  void seededFiltersAgreeWithPgRestore() throws IOException {
    assertAgreement(
        "--filter",
        List.of(
            "include table ",
            "include table orders\n",
            "INCLUDE Index orders_by_customer \n",
            "exclude schema ",
            "exclude table ",
            "include ",
            "public\n",
            "tags",
            " ",
            "\n",
            "\n# note\n",
            "\"",
            "table_data "),
        3);
  }

  private void assertAgreement(String option, List<String> pieces, int length) throws IOException {
    Random random = new Random(1);
    for (int round = 0; round < 100; round++) {
      StringBuilder text = new StringBuilder();
      random.ints(length, 0, pieces.size()).forEach(index -> text.append(pieces.get(index)));
      Path file = Files.writeString(folder.resolve("seeded"), text + "\n");
      Result theirs = Postgres.pgRestore(option, file, "-l", ARCHIVE);
      Result ours = Pgleap.run(option, file, "-l", ARCHIVE);
      assertThat(ours.exitCode()).as("%s\n%s", text, ours).isEqualTo(theirs.exitCode());
      assertThat(ours.raw()).as(text.toString()).isEqualTo(theirs.raw());
    }
  }

  private static byte[] save(String text, String way) {
    return switch (way) {
      case "crlf" -> text.replace("\n", "\r\n").getBytes(UTF_8);
      case "cr" -> text.replace("\n", "\r").getBytes(UTF_8);
      case "bom" -> ("\ufeff" + text).getBytes(UTF_8);
      case "utf-16" -> ("\ufeff" + text.replace("\n", "\r\n")).getBytes(UTF_16LE);
      case "padded" -> text.replace("\n", " \t\n\n  ").getBytes(UTF_8);
      case "nbsp" -> text.replace(' ', '\u00a0').getBytes(UTF_8);
      default -> text.strip().getBytes(UTF_8);
    };
  }
}
