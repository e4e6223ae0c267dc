package dev.pgleap.toc;

import static dev.pgleap.sql.Encoding.RAW;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.api.MessageListener;
import dev.pgleap.format.TinyArchives;
import dev.pgleap.testing.Fixtures;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.util.Arrays;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The limits and sanity checks on a table of contents. */
class TocReaderTest {
  private byte[] bytes;
  private Toc sound;

  @BeforeEach
  void readFixture() throws IOException {
    bytes = Files.readAllBytes(Fixtures.archive("small-none-file.dump"));
    sound = read();
  }

  @Test
  void refusesTwoEntriesWithOneId() {
    int id = sound.entries().get(0).dumpId();
    putInt(sound.layout().entryEnd(4), id);
    assertDamaged("two entries have the ID " + id);
  }

  @Test
  void refusesAnImpossibleNumberOfEntries() {
    putInt(sound.layout().start(), Integer.MAX_VALUE);
    assertDamaged("and the limit is 100000000");
  }

  @Test
  void refusesANameAboveTheLimit() {
    putInt(find("ENCODING") - 5, 2 << 20);
    assertDamaged("and the limit is 1048576");
  }

  @Test
  void noticesAWrongLengthWithoutReadingThatFar() {
    putInt(find("CREATE TABLE") - 5, 1 << 30);
    ByteArrayInputStream in = new ByteArrayInputStream(Arrays.copyOf(bytes, 1 << 20));
    assertThatThrownBy(() -> TocReader.read(in, "dump", MessageListener.NONE))
        .hasMessageContaining("a string holds a NUL byte");
    assertThat(in.available()).isGreaterThan(900_000);
  }

  @Test
  void refusesAnUnknownEncoding() {
    bytes[find("'UTF8'") + 1] = ';';
    assertDamaged("invalid ENCODING item");
  }

  @Test
  void refusesARevisionThatPgRestoreReadsAsNegative() throws IOException {
    int revision = "PGDMP".length() + 2;
    bytes[revision] = 127;
    assertThat(read().entries()).hasSameSizeAs(sound.entries());
    bytes[revision] = (byte) 128;
    assertDamaged("cannot have the revision 128");
  }

  @Test
  void refusesAnEntryWithoutItsOidsMark() {
    putInt(find("false") - 5, -1);
    assertDamaged("an entry has no WITH OIDS mark");
  }

  @Test
  void refusesAnEntryOfADirectoryWithoutAFileName() throws IOException {
    bytes = Files.readAllBytes(TinyArchives.get("none.dir").resolve("toc.dat"));
    putInt(read().layout().entryEnd(0) - 5, -1);
    assertDamaged("an entry has no file name");
  }

  @Test
  void passesAnUnknownKindOfEntryThrough() throws IOException {
    bytes[find("FK CONSTRAINT")] = 'X';
    assertThat(read().entries())
        .filteredOn(entry -> entry.kind() == EntryKind.OTHER)
        .extracting(TocEntry::description)
        .contains("XK CONSTRAINT");
  }

  private Toc read() throws IOException {
    return TocReader.read(new ByteArrayInputStream(bytes), "dump", MessageListener.NONE);
  }

  private int find(String text) {
    return new String(bytes, RAW).indexOf(text);
  }

  /** Overwrites the magnitude of the integer whose sign byte is at an offset. */
  private void putInt(long offset, int value) {
    ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).putInt((int) offset + 1, value);
  }

  private void assertDamaged(String problem) {
    assertThatThrownBy(this::read)
        .isInstanceOf(CorruptArchiveException.class)
        .hasMessageContaining(problem);
  }
}
