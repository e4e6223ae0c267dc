package dev.pgleap;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.library.GeneralCodingRules;
import dev.pgleap.api.RestoreFlag;
import dev.pgleap.api.RestoreOptions;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Holds the package rules of docs/architecture.md. */
class ArchitectureTest {
  private static final String CLI = "dev.pgleap.cli";

  /** A package may use only those after it. */
  private static final List<String> ORDER =
      Stream.of(
              ".cli",
              ".tune",
              "",
              ".restore.script",
              ".restore.trial",
              ".restore.merge",
              ".restore.database",
              ".restore.adapt",
              ".restore.resume",
              ".restore.session",
              ".restore",
              ".export",
              ".check",
              ".compare",
              ".basebackup",
              ".db",
              ".db.transport",
              ".db.settings",
              ".plan",
              ".plan.forecast",
              ".plan.table",
              ".plan.fit",
              ".plan.adapt",
              ".plan.select",
              ".plan.schedule",
              ".plan.step",
              ".plan.target",
              ".catalog",
              ".rows",
              ".progress",
              ".format.open",
              ".format.plain",
              ".format.plain.entries",
              ".format.plain.script",
              ".format.tar",
              ".format.directory",
              ".format.custom",
              ".format.custom.locate",
              ".format",
              ".codec",
              ".rows.binary",
              ".rows.value",
              ".toc",
              ".sql",
              ".store.open",
              ".store.s3",
              ".store.http",
              ".store",
              ".io",
              ".api")
          .map(suffix -> "dev.pgleap" + suffix)
          .toList();

  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .importPackages("dev.pgleap");

  @Test
  void everyPackageHasItsPlaceInTheOrder() {
    classes().should().resideInAnyPackage(ORDER.toArray(String[]::new)).check(PRODUCT);
  }

  @Test
  void importsPointDownTheOrder() {
    for (int place = 1; place < ORDER.size(); place++) {
      noClasses()
          .that()
          .resideInAPackage(ORDER.get(place))
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage(ORDER.subList(0, place).toArray(String[]::new))
          .check(PRODUCT);
    }
  }

  @Test
  void theCommandLineGoesThroughTheFrontDoor() {
    List<String> internal = ORDER.subList(ORDER.indexOf("dev.pgleap") + 1, ORDER.size() - 1);
    noClasses()
        .that()
        .resideInAPackage(CLI)
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(internal.toArray(String[]::new))
        .check(PRODUCT);
  }

  @Test
  void restoreExportAndCheckDoNotUseOneAnother() {
    noClasses()
        .that()
        .resideInAnyPackage("dev.pgleap.restore..", "dev.pgleap.export")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("dev.pgleap.check")
        .check(PRODUCT);
    noClasses()
        .that()
        .resideInAPackage("dev.pgleap.restore..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("dev.pgleap.export")
        .check(PRODUCT);
  }

  @Test
  void compareStandsAloneToo() {
    noClasses()
        .that()
        .resideInAnyPackage("dev.pgleap.restore..", "dev.pgleap.export..", "dev.pgleap.check")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("dev.pgleap.compare")
        .check(PRODUCT);
  }

  @ParameterizedTest
  @CsvSource({
    "picocli.., dev.pgleap.cli",
    "org.postgresql.., dev.pgleap.db",
    "com.ongres.., dev.pgleap.db",
    "org.bouncycastle.., dev.pgleap.db.transport",
    "org.apache.parquet.., dev.pgleap.export",
    "com.sun.jna.., dev.pgleap.io",
    "software.amazon.., dev.pgleap.store.s3",
    "com.github.luben.zstd.., dev.pgleap.codec",
  })
  void aLibraryStaysInItsPackage(String library, String owner) {
    noClasses()
        .that()
        .resideOutsideOfPackage(owner)
        .should()
        .dependOnClassesThat()
        .resideInAPackage(library)
        .check(PRODUCT);
  }

  @Test
  void planningDoesNoInputOrOutput() {
    noClasses()
        .that()
        .resideInAnyPackage("dev.pgleap.plan..", "dev.pgleap.catalog")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("java.nio.file..", "java.nio.channels..", "java.net..", "java.sql..")
        .check(PRODUCT);
  }

  @Test
  void everyPackageSaysWhatItIsFor() {
    for (String name : ORDER) {
      assertThat(Path.of("src/main/java", name.replace('.', '/'), "package-info.java")).exists();
    }
  }

  @Test
  void optionsStopAtThePlanner() {
    noClasses()
        .that()
        .resideInAnyPackage(
            "dev.pgleap.restore..", "dev.pgleap.plan.step", "dev.pgleap.plan.schedule")
        .should()
        .dependOnClassesThat()
        .belongToAnyOf(RestoreOptions.class, RestoreFlag.class)
        .check(PRODUCT);
  }

  @Test
  void theLibraryNeverPrintsOrExits() {
    noClasses()
        .that()
        .resideOutsideOfPackage(CLI)
        .should(GeneralCodingRules.ACCESS_STANDARD_STREAMS)
        .orShould()
        .callMethod(System.class, "exit", int.class)
        .check(PRODUCT);
  }
}
