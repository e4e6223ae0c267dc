package dev.pgleap.format.custom.locate;

import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.api.SkipStrategy;
import dev.pgleap.io.Cursor;
import dev.pgleap.io.Input;
import dev.pgleap.toc.DataLocation;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.FieldReader;
import dev.pgleap.toc.Header;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Optional;

/**
 * The trailer locator. When its output is in append mode, pg_dump's second table of contents, the
 * one with offsets, lands after the last block. It equals the first but for the offsets, and for
 * the definition field of statistics, which is left out.
 */
final class SecondToc {
  private static final byte[] MAGIC = "PGDMP".getBytes(StandardCharsets.US_ASCII);

  private SecondToc() {}

  /** The start of each block and the end of the last, if the file ends in a fitting copy. */
  static Optional<long[]> find(Input input, Framing framing) throws IOException {
    Toc toc = framing.toc();
    long start = input.size() - Framing.INT_BYTES;
    for (int index = 0; index < toc.entries().size(); index++) {
      start -= entryLength(toc, index);
    }
    if (!supported(framing) || start < toc.layout().end()) {
      return Optional.empty();
    }
    try (Cursor cursor = input.cursor(start)) {
      cursor.wantUpTo(start + Framing.INT_BYTES);
      return startsAt(cursor, framing) ? read(cursor, framing) : Optional.empty();
    }
  }

  /** Describes what lies at a cursor that is just past the last block. */
  static TrailingBytes trailingBytes(Cursor cursor, Framing framing) throws IOException {
    long end = cursor.position();
    boolean present = supported(framing) && startsAt(cursor, framing);
    if (present && read(cursor, framing).isEmpty()) {
      return new TrailingBytes(end, false, end, TrailingBytes.Kind.DAMAGED_SECOND_TOC);
    }
    byte[] next = cursor.peek(MAGIC.length);
    TrailingBytes.Kind kind =
        Arrays.equals(next, MAGIC)
            ? TrailingBytes.Kind.ANOTHER_DUMP
            : TrailingBytes.Kind.UNKNOWN_BYTES;
    return new TrailingBytes(
        end, present, cursor.position(), next.length == 0 ? TrailingBytes.Kind.NOTHING : kind);
  }

  private static boolean supported(Framing framing) {
    return framing.standard() && framing.toc().header().version().since(8);
  }

  private static boolean startsAt(Cursor cursor, Framing framing) throws IOException {
    byte[] count = new byte[Framing.INT_BYTES];
    Framing.littleEndian(count).putInt(1, framing.toc().entries().size());
    return Arrays.equals(cursor.peek(count.length), count);
  }

  private static Optional<long[]> read(Cursor cursor, Framing framing) throws IOException {
    Toc toc = framing.toc();
    Header header = toc.header();
    long[] starts = new long[framing.count() + 1];
    starts[framing.count()] = cursor.position();
    FieldReader fields = new FieldReader(cursor.stream(), "", 0, header.version(), 4);
    try {
      fields.readInt();
      for (int index = 0; index < toc.entries().size(); index++) {
        TocEntry entry = toc.entries().get(index);
        long location = cursor.position() + entryLength(toc, index) - 1 - header.offsetSize();
        if (!sameIdentity(fields, entry)) {
          return Optional.empty();
        }
        cursor.moveTo(location, SkipStrategy.Move.READ);
        DataLocation found = fields.readOffset(header.offsetSize());
        int block = framing.blockWithId(entry.dumpId());
        if (block != Framing.NO_BLOCK && found instanceof DataLocation.At at) {
          starts[block] = at.offset();
        }
      }
    } catch (CorruptArchiveException notACopy) {
      return Optional.empty();
    }
    return framing.plausible(starts) ? Optional.of(starts) : Optional.empty();
  }

  private static boolean sameIdentity(FieldReader fields, TocEntry entry) throws IOException {
    return fields.readInt() == entry.dumpId()
        && (fields.readInt() != 0) == entry.hasData()
        && nextIs(fields, Integer.toUnsignedString(entry.tableOid()))
        && nextIs(fields, Integer.toUnsignedString(entry.oid()))
        && nextIs(fields, entry.tag())
        && nextIs(fields, entry.description());
  }

  private static boolean nextIs(FieldReader fields, String expected) throws IOException {
    return expected.equals(fields.readString(expected.length()));
  }

  private static long entryLength(Toc toc, int index) {
    Toc.Layout layout = toc.layout();
    long start = index == 0 ? layout.start() + Framing.INT_BYTES : layout.entryEnd(index - 1);
    TocEntry entry = toc.entries().get(index);
    boolean shortened = entry.kind() == EntryKind.STATISTICS_DATA;
    return layout.entryEnd(index)
        - start
        - (shortened ? Framing.INT_BYTES + entry.definition().length() : 0);
  }
}
