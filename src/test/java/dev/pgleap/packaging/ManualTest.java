package dev.pgleap.packaging;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.testing.Command;
import dev.pgleap.testing.Database;
import dev.pgleap.testing.Fixtures;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Postgres;
import dev.pgleap.testing.Result;
import dev.pgleap.testing.Scratch;
import dev.pgleap.testing.Server;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The manual's examples run as they are printed, and its links and lists are whole. */
class ManualTest {
  private static final String PROGRAM =
      """
      import dev.pgleap.*;
      import dev.pgleap.api.*;
      import java.nio.file.*;

      class Example {
        public static void main(String[] arguments) throws Exception {
          String url = arguments[0];
          var dataSource = new org.postgresql.ds.PGSimpleDataSource();
          dataSource.setUrl(url);
          %s
        }
      }
      """;

  private final Path clone = Scratch.folder();

  @BeforeEach
  void lookLikeAClone() throws IOException {
    for (String name : List.of("bin", "fixtures")) {
      Files.createSymbolicLink(clone.resolve(name), Fixtures.ROOT.resolve(name));
    }
  }

  @Test
  void theCommandsOfTheReadme() throws IOException {
    String script = String.join("\n", blocks("README.md", "sh")).replaceAll("(?m)^bin/test.*", "");
    try (Server server = Server.builder().start()) {
      Database shop = server.database("shop");
      Result result =
          Pgleap.isolated(Command.bash("PATH=$1:$PATH\n" + script, Postgres.current().bin()))
              .directory(clone)
              .env(shop.environment())
              .run()
              .succeeded();

      assertThat(result.out()).contains("COPY public.customers", "id,name,city\n1,Corner Café,");
      assertThat(shop.query("TABLE tags")).containsExactly("gift", "urgent");
      assertThat(shop.query("TABLE orders_last_night"))
          .hasSize(200)
          .isEqualTo(shop.query("TABLE orders"));
    }
  }

  @Test
  void theCommandsForPlainDumps() throws IOException {
    String script = String.join("\n", blocks("docs/plain.md", "sh"));
    try (Server server = Server.builder().start()) {
      Database shop = server.database("shop");
      Result result =
          Pgleap.isolated(Command.bash("PATH=$1:$PATH\n" + script, Postgres.current().bin()))
              .directory(clone)
              .env(shop.environment())
              .run()
              .succeeded();

      assertThat(result.out()).startsWith("id,name,city\n1,Corner Café,");
      assertThat(server.database("shop_again").snapshot()).isEqualTo(shop.snapshot());
      assertThat(Postgres.pgRestore("-l", clone.resolve("shop.dump")).out())
          .contains("TABLE DATA public orders");
    }
  }

  @Test
  void theJavaOfTheReadme() throws IOException {
    assertThat(runJava("README.md").out()).isEmpty();
  }

  @Test
  void theJavaOfTheLibraryPage() throws IOException {
    assertThat(runJava("docs/library.md").out())
        .contains("TABLE DATA public.orders\n", "Corner Caf", " entries done\n");
    assertThat(clone.resolve("small.sql")).content().contains("COPY public.orders");
    assertThat(blocks("docs/library.md", "xml").get(0))
        .contains("<version>" + System.getProperty("pgleap.version") + "</version>");
  }

  @Test
  void theCommandLinePageHasEveryOption() throws IOException {
    String option = "(?<![\\w-])(--[a-z][a-z-]+)";
    assertThat(find(option, Files.readString(Fixtures.ROOT.resolve("docs/command-line.md"))))
        .containsAll(find(option, Pgleap.run("--help").succeeded().out()))
        .contains("--clean");
  }

  static List<Path> pages() throws IOException {
    List<Path> pages = new ArrayList<>();
    for (String folder : List.of("", "docs", "formats", "fixtures")) {
      try (Stream<Path> files = Files.list(Fixtures.ROOT.resolve(folder))) {
        files.filter(file -> file.toString().endsWith(".md")).sorted().forEach(pages::add);
      }
    }
    return pages;
  }

  @ParameterizedTest
  @MethodSource("pages")
  void linksLeadSomewhere(Path page) throws IOException {
    for (String link : find("\\]\\((?!https?:)([^)\\s]+)\\)", Files.readString(page))) {
      String[] parts = link.split("#", 2);
      Path target = parts[0].isEmpty() ? page : page.resolveSibling(parts[0]);
      assertThat(target).as("%s links to %s", page, link).exists();
      if (parts.length == 2) {
        assertThat(anchors(target)).as("%s links to %s", page, link).contains(parts[1]);
      }
    }
  }

  /** Runs a page's examples one after the other; they must leave the sample restored. */
  private Result runJava(String page) throws IOException {
    String body = blocks(page, "java").stream().map("{\n%s}\n"::formatted).collect(joining());
    Path source = Files.writeString(clone.resolve("Example.java"), PROGRAM.formatted(body));
    Path target = Fixtures.ROOT.resolve("target");
    String classPath = target.resolve("pgleap.jar") + File.pathSeparator + target.resolve("lib/*");
    Path java = Path.of(System.getProperty("java.home"), "bin/java");
    Database database = Server.shared().newDatabase();

    Result result =
        Command.of(java, "-cp", classPath, source, database.jdbcUrl()).directory(clone).run();

    result.succeeded();
    assertThat(database.value("SELECT count(*) FROM orders")).isEqualTo("200");
    return result;
  }

  static List<String> blocks(String page, String language) throws IOException {
    return find(
        "(?ms)^```" + language + "\n(.*?)^```", Files.readString(Fixtures.ROOT.resolve(page)));
  }

  private static List<String> anchors(Path page) throws IOException {
    return find("(?m)^#+ (.*)", Files.readString(page)).stream()
        .map(title -> title.toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", "").replace(' ', '-'))
        .toList();
  }

  private static List<String> find(String regex, String text) {
    return Pattern.compile(regex).matcher(text).results().map(match -> match.group(1)).toList();
  }
}
