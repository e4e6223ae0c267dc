package dev.pgleap.check;

import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.api.PgleapException;
import dev.pgleap.format.Container;
import dev.pgleap.format.ReadPurpose;
import dev.pgleap.format.custom.CustomArchive;
import dev.pgleap.format.custom.locate.DataArea;
import dev.pgleap.format.custom.locate.TrailingBytes;
import dev.pgleap.io.Cursor;
import dev.pgleap.io.Input;
import dev.pgleap.io.RangeCopy;
import dev.pgleap.io.RunsStream;
import dev.pgleap.io.WholeFile;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.List;

/**
 * Copies a custom archive with its offsets filled in. An offset takes the same room whether it is
 * known or not, so no block moves, and the copy is the file that {@code pg_dump -f} would have
 * written.
 */
public final class Repacker {
  private static final int OFFSET_IS_SET = 2;

  private final Toc toc;
  private final Input input;
  private final DataArea area;

  private Repacker(Toc toc, CustomArchive storage) {
    this.toc = toc;
    this.input = storage.input();
    this.area = storage.area();
  }

  public static void repack(Container container, Path target, MessageListener messages)
      throws IOException {
    Repacker repacker = new Repacker(container.toc(), CustomArchive.require(container, "repack"));
    repacker.requireRepackable();
    // The copy would end where the shortened table of contents does, and so look sound.
    TocCheck.requireWhole(container);
    repacker.writeTo(target, messages);
  }

  private void writeTo(Path target, MessageListener messages) throws IOException {
    List<TocEntry> entries = toc.entries();
    area.expect(entries, ReadPurpose.EXACT);
    TrailingBytes trailingBytes = area.trailingBytes();
    long[] offsets = new long[entries.size()];
    for (int index = 0; index < offsets.length; index++) {
      offsets[index] = entries.get(index).hasData() ? area.offset(entries.get(index)) : 0;
    }
    int offsetSize = toc.header().offsetSize();
    if (offsetSize < Long.BYTES && trailingBytes.blocksEnd() >> (8 * offsetSize - 1) != 0) {
      throw new PgleapException(
          input.name() + " is too large for its offsets of " + offsetSize + " bytes", null);
    }
    WholeFile.write(
        target,
        (channel, temporary) -> {
          writeToc(offsets, channel);
          long start = toc.layout().end();
          RangeCopy.copy(input, start, trailingBytes.blocksEnd() - start, channel, temporary);
        });
    if (trailingBytes.kind() == TrailingBytes.Kind.ANOTHER_DUMP
        || trailingBytes.kind() == TrailingBytes.Kind.UNKNOWN_BYTES) {
      String what =
          trailingBytes.kind() == TrailingBytes.Kind.ANOTHER_DUMP ? "more dumps" : "stray bytes";
      messages.report(
          Message.warning(
              "%s has %s from byte %s on, which the copy leaves out"
                  .formatted(input.name(), what, trailingBytes.offset()),
              null));
    }
  }

  private void requireRepackable() throws PgleapException {
    if (input.forwardOnly()) {
      throw new PgleapException(
          input.name() + " cannot seek, so it cannot be repacked",
          "save the archive to a file, without outer compression, and repack that");
    }
    if (!toc.header().version().since(7)) {
      throw new PgleapException(
          input.name() + " is from before PostgreSQL 7.3, and cannot be repacked",
          "restore it and dump it again");
    }
  }

  /** Each entry ends in its offset: a state byte, then the number, little-endian. */
  private void writeToc(long[] offsets, FileChannel channel) throws IOException {
    int offsetSize = toc.header().offsetSize();
    OutputStream out = new BufferedOutputStream(Channels.newOutputStream(channel), 256 << 10);
    try (Cursor cursor = input.cursor(0)) {
      for (int index = 0; index < offsets.length; index++) {
        if (offsets[index] != 0) {
          long end = toc.layout().entryEnd(index);
          copyUpTo(end - 1 - offsetSize, cursor, out);
          out.write(OFFSET_IS_SET);
          for (int shift = 0; shift < 8 * offsetSize; shift += 8) {
            out.write(shift < Long.SIZE ? (int) (offsets[index] >>> shift) : 0);
          }
          cursor.moveTo(end);
        }
      }
      copyUpTo(toc.layout().end(), cursor, out);
    }
    out.flush();
  }

  private static void copyUpTo(long end, Cursor cursor, OutputStream out) throws IOException {
    new RunsStream(cursor.runs(end - cursor.position())).transferTo(out);
  }
}
