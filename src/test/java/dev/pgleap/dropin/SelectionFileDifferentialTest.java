package dev.pgleap.dropin;

import static dev.pgleap.dropin.Judge.SCRIPT;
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
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The files of -L and --filter select what they do in pg_restore, however they were saved. */
class SelectionFileDifferentialTest {
  private static final Path RICH = Fixtures.archive("rich-18.dump");
  private static final String FILTER =
      """
      include table orders
      # a comment
      INCLUDE Table   größe_日本
      include function has_key( jsonb,text )
      include index orders_by_time # another
      include trigger orders touch
      exclude schema Odd Schema
      """;

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"rich-18.dump", "rich-16.dump", "rich-13.dir", "rich-9.5.dump"})
  void aShuffledAndThinnedList(String name) throws IOException {
    Path archive = Fixtures.archive(name);
    List<String> entries = entries(archive);
    Collections.shuffle(entries, new Random(name.hashCode()));
    Path list = Files.write(folder.resolve("list"), entries.subList(0, entries.size() * 2 / 3));
    for (String options : List.of("-l", "-l -v", "-c", "-C -O", "--section=data", "-n sales")) {
      Judge.assertSameRun(SCRIPT, "-L", list, OptionSets.words(options), archive).succeeded();
    }
  }

  @Test
  void aListPutsATarsDataInAnOrderThatPgRestoreCannotRead() throws IOException {
    Path tar = Fixtures.archive("small.tar");
    List<String> entries = entries(tar);
    Collections.reverse(entries);
    Path list = Files.write(folder.resolve("list"), entries);

    Postgres.pgRestore(SCRIPT, "-L", list, tar).exited(1);
    Judge.assertSameOutput(
        Postgres.pgRestore(SCRIPT, "-L", list, Fixtures.archive("small-none.dir")).succeeded(),
        Pgleap.run(SCRIPT, "-L", list, tar));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "words\n", "0\n", "-5\n", "99999999\n", "1\n", "%1$s\n%1$s\n"})
  void aListWithLinesThatNameNothing(String lines) throws IOException {
    assertSameVerdict("-L", lines.formatted(entries(RICH).get(0)));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        FILTER,
        "",
        "include schema sales\n",
        "exclude schema sales\nexclude schema public\n",
        "include table Mixed   Case\n",
        "keep table orders\n",
        "include\n",
        "include view paid\n",
        "\n\ninclude table\n",
        "include table \"open\n",
        "exclude table orders\n",
        "include table_data orders\n",
        "include extension citext\n",
      })
  void aFilter(String lines) throws IOException {
    assertSameVerdict("--filter", lines);
  }

  /** pg_restore takes the quotes for a part of the name, and selects nothing. */
  @Test
  void aFilterFindsAQuotedName() {
    byte[] filter = "include table \"Mixed Case\"\n".getBytes(UTF_8);
    Judge.assertSameOutput(
        Postgres.current()
            .command("pg_restore", SCRIPT, "-t", "Mixed Case", RICH)
            .run()
            .succeeded(),
        Pgleap.runWith(Map.of(), filter, SCRIPT, "--filter=-", RICH));
  }

  @Test
  void aFilterOnStandardInput() {
    byte[] filter = FILTER.getBytes(UTF_8);
    List<Object> arguments = List.of(SCRIPT, "--filter=-", "-t", "select", RICH);
    Judge.assertSameOutput(
        Postgres.current().command("pg_restore", arguments).stdin(filter).run().succeeded(),
        Pgleap.runWith(Map.of(), filter, arguments));
  }

  @ParameterizedTest
  @ValueSource(strings = {"-L", "--filter"})
  void aMissingFile(String option) {
    Path absent = folder.resolve("absent");
    Judge.assertSameRun(SCRIPT, option, absent, RICH).exited(1);
    assertThat(Pgleap.run(SCRIPT, option, absent, RICH).err()).contains(absent.toString());
  }

  static Stream<Named<UnaryOperator<String>>> waysToSave() {
    return Stream.of(
        Named.of("CRLF", text -> text.replace("\n", "\r\n")),
        Named.of("byte-order mark", text -> "\uFEFF" + text),
        Named.of("blank lines", text -> "\n" + text.replace("\n", "\n \n\n")),
        Named.of("trailing spaces", text -> text.replace("\n", " \t \n")),
        Named.of("no final newline", String::stripTrailing));
  }

  @ParameterizedTest
  @MethodSource("waysToSave")
  void aFileAsPeopleSaveItWorksLikeACleanOne(UnaryOperator<String> save) throws IOException {
    String list = String.join("\n", entries(RICH).subList(0, 40)) + "\n";
    for (Map.Entry<String, String> file : Map.of("-L", list, "--filter", FILTER).entrySet()) {
      Path clean = Files.writeString(folder.resolve("clean"), file.getValue());
      Path saved = Files.writeString(folder.resolve("saved"), save.apply(file.getValue()));
      Result ours = Pgleap.run(SCRIPT, file.getKey(), saved, RICH);

      Judge.assertSameOutput(
          Postgres.pgRestore(SCRIPT, file.getKey(), clean, RICH).succeeded(), ours);
      assertThat(ours.err()).isEmpty();
    }
  }

  private void assertSameVerdict(String option, String contents) throws IOException {
    Path file = Files.writeString(folder.resolve("selection"), contents);
    Result theirs = Postgres.pgRestore(SCRIPT, option, file, RICH);
    Result ours = Pgleap.run(SCRIPT, option, file, RICH);
    Judge.assertSameOutput(theirs, ours);
    assertThat(Judge.complaints(ours)).containsAll(Judge.complaints(theirs));
  }

  private static List<String> entries(Path archive) {
    Stream<String> lines = Postgres.pgRestore("-l", archive).succeeded().out().lines();
    return new ArrayList<>(lines.filter(line -> !line.startsWith(";")).toList());
  }
}
