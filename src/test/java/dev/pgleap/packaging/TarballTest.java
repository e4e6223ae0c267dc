package dev.pgleap.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.testing.Command;
import java.io.IOException;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The packages that {@code mvn package} makes. Slow, but CI runs it all the same. */
@Tag("slow")
@Tag("ci")
class TarballTest {
  @TempDir static Path folder;
  private static Checkout checkout;
  private static Path unpacked;

  @BeforeAll
  static void buildAndUnpack() throws IOException {
    Checkout original = Checkout.into(folder.resolve("checkout"));
    Checkout.assertBuilds(Checkout.maven(original.folder(), "package"));
    checkout = original.movedAway();
    unpacked = Files.createDirectory(folder.resolve("un packed"));
    Command.of("tar", "-xzf", checkout.tarball(), "-C", unpacked, "--strip-components=1")
        .run()
        .succeeded();
  }

  @Test
  void restoresATableWithTheCheckoutMovedAway() {
    Checkout.assertRestoresATable(unpacked);
  }

  @Test
  void hasManPages() {
    Path pages = unpacked.resolve("share/man/man1");
    assertThat(pages.resolve("pgleap.1")).content().contains(".TH ", "with\\-dependents");
    assertThat(pages.resolve("pgleap-extract.1")).content().contains("spreadsheet");
  }

  @Test
  void completesOptionsInBash() {
    String pressTab =
        """
        set +eu
        source "$1"
        COMP_LINE='pgleap --with-d' COMP_WORDS=(pgleap --with-d) COMP_CWORD=1
        _complete_pgleap
        echo "${COMPREPLY[@]}"
        """;
    Path script = unpacked.resolve("share/bash-completion/completions/pgleap");
    assertThat(Command.bash(pressTab, script).run().out()).isEqualTo("--with-dependents\n");
  }

  @Test
  void namesTheLicenceOfEveryJar() throws IOException {
    Path docs = unpacked.resolve("share/doc/pgleap");
    List<String> libraries;
    try (Stream<Path> jars = Files.list(unpacked.resolve("lib/pgleap/lib"))) {
      libraries =
          jars.map(jar -> jar.getFileName().toString().replaceAll("^(.*?)-\\d.*", "`$1`")).toList();
    }
    assertThat(docs.resolve("THIRD-PARTY.md")).content().contains(libraries);
    assertThat(docs.resolve("licenses/commons-io/META-INF/LICENSE.txt")).isNotEmptyFile();
    assertThat(docs.resolve("LICENSE")).isNotEmptyFile();
  }

  @Test
  void theLibraryExportsTwoPackagesAndShadesNothing() {
    ModuleDescriptor module =
        ModuleFinder.of(checkout.built("pgleap.jar")).find("dev.pgleap").orElseThrow().descriptor();
    assertThat(module.exports())
        .map(Object::toString)
        .containsExactlyInAnyOrder("dev.pgleap", "dev.pgleap.api");
    assertThat(module.packages()).allMatch(name -> name.startsWith("dev.pgleap"));
    assertThat(contents("pgleap.jar") + contents("pgleap-sources.jar")).doesNotContain("Rehearsal");
  }

  @Test
  void theLibraryComesWithSourcesAndJavadoc() {
    assertThat(contents("pgleap-sources.jar")).contains("dev/pgleap/Archive.java");
    assertThat(contents("pgleap-javadoc.jar"))
        .contains("dev/pgleap/Archive.html", "dev/pgleap/api/RestoreOptions.html")
        .doesNotContain("dev/pgleap/toc");
  }

  private static String contents(String jar) {
    Path program = Path.of(System.getProperty("java.home"), "bin/jar");
    return Command.of(program, "tf", checkout.built(jar)).run().succeeded().out();
  }
}
