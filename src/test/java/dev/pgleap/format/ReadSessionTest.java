package dev.pgleap.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.pgleap.Archive;
import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.api.CorruptArchiveException.Kind;
import dev.pgleap.api.CorruptArchiveException.Place;
import dev.pgleap.api.Locator;
import dev.pgleap.api.ReadOptions;
import dev.pgleap.api.RestoreOptions;
import dev.pgleap.format.custom.CustomArchive;
import dev.pgleap.sql.Encoding;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One operation on an open archive does not change the outcome of the next. */
class ReadSessionTest {
  private static final ReadOptions WALK = ReadOptions.builder().locator(Locator.WALK).build();

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"none.tar", "none.piped"})
  void aRestoreAfterVerifyDoesNotSalvage(String name) throws IOException {
    Path damaged = withADamagedHeader(name);
    String fresh;
    try (Archive archive = Archive.open(damaged, WALK)) {
      fresh = failureToRestoreCherries(archive);
    }
    try (Archive archive = Archive.open(damaged, WALK)) {
      assertThat(archive.verify().intact()).isFalse();
      assertThat(failureToRestoreCherries(archive)).isEqualTo(fresh);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"none.tar", "none.piped"})
  void salvageAfterAFailedRestoreStillPassesTheDamage(String name) throws IOException {
    try (Archive archive = Archive.open(withADamagedHeader(name), WALK)) {
      failureToRestoreCherries(archive);
      assertThat(archive.verify().damage()).hasSize(1);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"none.tar", "none.piped"})
  void damageOnTheWayCarriesTheEntryThatWasWanted(String name) throws IOException {
    try (Container container = Contents.open(withADamagedHeader(name))) {
      TocEntry cherries = Contents.rowsOf(container, "cherries");
      var damage =
          catchThrowableOfType(
              CorruptArchiveException.class, () -> Contents.read(container, cherries));
      assertThat(damage.place()).contains(new Place(cherries.dumpId(), Kind.FRAMING));
      assertThat(damage.problem()).containsOnlyOnce("public.cherries");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"none.tar", "gzip.file", "gzip.dir"})
  void eachSessionCountsItsOwnBytes(String name) throws IOException {
    try (Container container = Contents.open(TinyArchives.get(name))) {
      List<Long> counts = new ArrayList<>();
      for (int round = 0; round < 2; round++) {
        try (ReadSession session =
            container.begin(Contents.withData(container), ReadPurpose.EXACT)) {
          Contents.readAll(session);
          counts.add(session.storedBytesRead());
        }
      }
      assertThat(counts.get(1)).isPositive().isEqualTo(counts.get(0));
    }
  }

  @Test
  void aPipeKeepsNothingForASessionThatHasEnded() throws IOException {
    try (Container pipe = Contents.pipe(Files.readAllBytes(TinyArchives.get("none.tar")))) {
      pipe.begin(Contents.withData(pipe), ReadPurpose.EXACT).close();
      Contents.read(pipe, Contents.rowsOf(pipe, "cherries"));
      assertThatThrownBy(() -> Contents.read(pipe, Contents.rowsOf(pipe, "apples")))
          .hasMessageContaining("has gone past");
    }
  }

  private static String failureToRestoreCherries(Archive archive) {
    RestoreOptions cherries = RestoreOptions.builder().table("cherries").build();
    var failure =
        catchThrowableOfType(
            CorruptArchiveException.class,
            () -> archive.writeScript(OutputStream.nullOutputStream(), cherries));
    assertThat(failure).as("the failure of the restore").isNotNull();
    return failure.getMessage();
  }

  /** Changes the header of the second table's member or block, which lies before the cherries. */
  private Path withADamagedHeader(String name) throws IOException {
    byte[] bytes = Files.readAllBytes(TinyArchives.get(name));
    try (Container container = Contents.open(TinyArchives.get(name))) {
      TocEntry second = Contents.withData(container).get(1);
      int header =
          container instanceof CustomArchive custom
              ? (int) custom.area().offset(second)
              : new String(bytes, Encoding.RAW).indexOf(second.dumpId() + ".dat\0\0\0\0\0\0\0\0");
      bytes[header] ^= 0x40;
    }
    return Files.write(folder.resolve(name), bytes);
  }
}
