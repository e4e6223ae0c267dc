package dev.pgleap.rows;

import static dev.pgleap.sql.Encoding.RAW;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.format.Container;
import dev.pgleap.format.Contents;
import dev.pgleap.format.ReadPurpose;
import dev.pgleap.format.ReadSession;
import dev.pgleap.format.TinyArchives;
import dev.pgleap.testing.Fixtures;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class SalvagedRowsTest {
  @TempDir Path folder;
  private final List<FoundDamage> damage = new ArrayList<>();

  @ParameterizedTest
  @MethodSource("dev.pgleap.format.TinyArchives#names")
  void passesSoundTablesUnchanged(String name) throws IOException {
    try (Container container = Contents.open(TinyArchives.get(name))) {
      for (TocEntry entry : Contents.withData(container)) {
        if (entry.kind() == EntryKind.TABLE_DATA) {
          SalvagedRows rows = salvage(Contents.session(container), entry);
          assertThat(Contents.text(rows)).isEqualTo(Contents.read(container, entry));
          assertThat(damage).isEmpty();
        }
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"none.dir, '\n', '\\.\n\n\n'", "none.inserts, ';\n', '\n\n'"})
  void keepsExactlyTheWholeRowsBeforeEachCut(String name, String rowEnd, String ending)
      throws IOException {
    Path archive = TinyArchives.copy(name, folder);
    try (Container container = Contents.open(archive)) {
      TocEntry apples = Contents.rowsOf(container, "apples");
      Path member = archive.resolve(apples.dumpId() + ".dat");
      String text = Files.readString(member, RAW);
      for (int length = 0; length <= text.length() - ending.length(); length++) {
        String cut = text.substring(0, length);
        Files.writeString(member, cut, RAW);
        String whole =
            cut.contains(rowEnd) ? cut.substring(0, cut.lastIndexOf(rowEnd) + rowEnd.length()) : "";
        SalvagedRows rows = salvage(Contents.session(container), apples);
        assertThat(Contents.text(rows)).isEqualTo(whole + ending);
        assertThat(damage.remove(0).rowsBefore()).isEqualTo(whole.split(rowEnd, -1).length - 1);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"none", "gzip"})
  void keepsTheRowsBeforeTheEndOfATruncatedPipe(String codec) throws IOException {
    Path archive = Fixtures.archive("small-" + codec + "-piped.dump");
    String all;
    try (Container container = Contents.open(archive)) {
      all = Contents.read(container, Contents.rowsOf(container, "orders"));
    }
    byte[] bytes = Files.readAllBytes(archive);
    try (Container container = Contents.pipe(Arrays.copyOf(bytes, bytes.length - 1000))) {
      ReadSession session = container.begin(Contents.withData(container), ReadPurpose.SALVAGE);
      SalvagedRows orders = salvage(session, Contents.rowsOf(container, "orders"));
      assertThat(all).startsWith(Contents.text(orders).replace("\\.\n\n\n", ""));
      assertThat(damage.remove(0).rowsBefore()).isBetween(150L, 199L);

      SalvagedRows lost = salvage(session, Contents.rowsOf(container, "tags"));
      assertThat(Contents.text(lost)).isEqualTo("\\.\n\n\n");
      assertThat(damage.remove(0).rowsBefore()).isZero();
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 77, 200})
  void endsAfterAsManyRowsAsAskedFor(int most) throws IOException {
    try (Container container = Contents.open(Fixtures.archive("small-gzip-piped.dump"))) {
      TocEntry orders = Contents.rowsOf(container, "orders");
      Stream<String> first = Contents.read(container, orders).lines().limit(most);
      assertThat(
              Contents.text(
                  new SalvagedRows(Contents.session(container), orders, most, damage::add)))
          .isEqualTo(first.map(row -> row + "\n").collect(Collectors.joining()) + "\\.\n\n\n");
      assertThat(damage).isEmpty();
    }
  }

  private SalvagedRows salvage(ReadSession session, TocEntry entry) {
    return new SalvagedRows(session, entry, Long.MAX_VALUE, damage::add);
  }
}
