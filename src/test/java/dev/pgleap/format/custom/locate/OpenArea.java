package dev.pgleap.format.custom.locate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.api.IoStats;
import dev.pgleap.api.Locator;
import dev.pgleap.api.Message;
import dev.pgleap.api.ReadOptions;
import dev.pgleap.format.Block;
import dev.pgleap.format.ReadPurpose;
import dev.pgleap.format.open.Opener;
import dev.pgleap.io.ByteSource;
import dev.pgleap.io.Cursor;
import dev.pgleap.io.Input;
import dev.pgleap.io.IoContext;
import dev.pgleap.io.MemorySource;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import dev.pgleap.toc.TocReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;

/** A data area under test, whose blocks are addressed by number. */
final class OpenArea implements AutoCloseable {
  final DataArea area;
  final List<TocEntry> entries;
  private final IoContext context;
  private final List<Message> messages = new CopyOnWriteArrayList<>();

  OpenArea(ByteSource source, ReadOptions.Builder options) throws IOException {
    ReadOptions built = options.messages(messages::add).build();
    context =
        source instanceof MemorySource simulated
            ? new Opener(built, simulated::nanoTime).context()
            : new Opener(built).context();
    Input input = context.open(source);
    Cursor cursor = input.cursor(0);
    Toc toc = TocReader.read(cursor.stream(), input.name(), built.messages());
    entries = toc.entries().stream().filter(TocEntry::hasData).toList();
    area = new DataArea(input, cursor, toc, built);
  }

  /** Reads are tiny, and so are the segments of the parallel locator. */
  static OpenArea of(byte[] file, Locator locator) throws IOException {
    return new OpenArea(
        new MemorySource(file, ByteSource.Access.LOCAL),
        ReadOptions.builder().locator(locator).ioCombineLimit(512).ioConcurrency(4));
  }

  OpenArea expect(ReadPurpose purpose, int... blocks) throws IOException {
    area.expect(Arrays.stream(blocks).mapToObj(entries::get).toList(), purpose);
    return this;
  }

  OpenArea expectAll(ReadPurpose purpose) throws IOException {
    area.expect(entries, purpose);
    return this;
  }

  List<byte[]> read(int block) throws IOException {
    try (Block stored = area.open(entries.get(block))) {
      if (entries.get(block).kind() != EntryKind.BLOBS) {
        return List.of(rest(stored));
      }
      List<byte[]> objects = new ArrayList<>();
      while (stored.nextOid() != 0) {
        objects.add(rest(stored));
      }
      return objects;
    }
  }

  void assertReads(int block, HandMadeArchive source) throws IOException {
    assertThat(same(read(block), source.streams(block))).as("block %d is right", block).isTrue();
  }

  static boolean same(List<byte[]> some, List<byte[]> others) {
    return Arrays.deepEquals(some.toArray(), others.toArray());
  }

  static byte[] rest(Block block) throws IOException {
    ByteArrayOutputStream all = new ByteArrayOutputStream();
    for (ByteBuffer run; (run = block.next()) != null; ) {
      byte[] bytes = new byte[run.remaining()];
      assertThat(bytes.length).isPositive();
      run.get(bytes);
      all.writeBytes(bytes);
    }
    return all.toByteArray();
  }

  IoStats stats() {
    return context.stats();
  }

  List<String> warnings() {
    return messages.stream()
        .filter(message -> message.level() == Message.Level.WARNING)
        .map(Message::text)
        .toList();
  }

  List<String> hints() {
    return messages.stream().map(Message::hint).filter(Objects::nonNull).toList();
  }

  @Override
  public void close() throws IOException {
    area.close();
  }
}
