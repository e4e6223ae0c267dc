package dev.pgleap.check;

import dev.pgleap.api.Message;
import dev.pgleap.api.PgleapException;
import dev.pgleap.format.Container;
import dev.pgleap.format.ReadPurpose;
import dev.pgleap.format.custom.CustomArchive;
import dev.pgleap.format.custom.locate.DataArea;
import dev.pgleap.format.custom.locate.TrailingBytes;
import dev.pgleap.format.plain.PlainDump;
import dev.pgleap.io.Counters;
import dev.pgleap.io.Cursor;
import dev.pgleap.io.Input;
import dev.pgleap.io.RangeCopy;
import dev.pgleap.io.WholeFile;
import dev.pgleap.progress.Observers;
import dev.pgleap.progress.ProgressMeter;
import dev.pgleap.progress.Stop;
import dev.pgleap.rows.TocCheck;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.commons.io.function.IOConsumer;

/**
 * Gives a custom archive its offsets: in an index, or filled into a copy. An offset takes the same
 * room whether it is known or not, so no block moves, and the copy is the file that {@code pg_dump
 * -f} would have written.
 */
public final class Repacker {
  private static final int OFFSET_IS_SET = 2;

  /** A copy inside the kernel can be followed and cancelled only between two calls. */
  private static final long COPY_STEP = 64 << 20;

  private final Toc toc;
  private final Input input;
  private final DataArea area;
  private final Observers observers;

  private Repacker(CustomArchive archive, Observers observers) {
    toc = archive.toc();
    input = archive.input();
    area = archive.area();
    this.observers = observers;
  }

  public static void repack(Container container, Path target, Observers observers)
      throws IOException {
    if (container instanceof PlainDump dump) {
      dump.requireOneDatabase();
      TocCheck.requireWhole(dump);
      CustomCopy.write(dump, target, observers);
      return;
    }
    Repacker repacker = new Repacker(CustomArchive.require(container, "repack"), observers);
    repacker.requireRepackable();
    // The copy would end where the shortened table of contents does, and so look sound.
    TocCheck.requireWhole(container);
    repacker.withProgress(progress -> repacker.writeCopy(target, progress));
  }

  public static void index(Container container, Path target, Observers observers)
      throws IOException {
    if (container instanceof PlainDump dump) {
      dump.script().requireIndexable();
      TocCheck.requireWhole(dump);
      dump.script().writeIndex(target);
      return;
    }
    Repacker repacker = new Repacker(CustomArchive.require(container, "index"), observers);
    repacker.withProgress(
        progress -> {
          repacker.followWalk(progress);
          repacker.area.writeIndex(target);
        });
  }

  private void withProgress(IOConsumer<ProgressMeter> task) throws IOException {
    int entries = (int) toc.entries().stream().filter(TocEntry::hasData).count();
    try (ProgressMeter progress = new ProgressMeter(observers, 1, entries)) {
      task.accept(progress);
      progress.countDone(entries);
    }
  }

  private void followWalk(ProgressMeter progress) {
    Counters counters = input.context().counters();
    long before = counters.bytesWalked();
    progress.show(0, () -> "finding the blocks");
    progress.follow(
        () -> counters.bytesWalked() - before,
        OptionalLong.of(Math.max(0, input.size() - toc.layout().end())));
  }

  private void writeCopy(Path target, ProgressMeter progress) throws IOException {
    List<TocEntry> entries = toc.entries();
    followWalk(progress);
    area.expect(entries, ReadPurpose.EXACT);
    TrailingBytes trailing = area.trailingBytes();
    long[] offsets = new long[entries.size()];
    for (int index = 0; index < offsets.length; index++) {
      offsets[index] = entries.get(index).hasData() ? area.offset(entries.get(index)) : 0;
    }
    int offsetSize = toc.header().offsetSize();
    if (offsetSize < Long.BYTES && trailing.blocksEnd() >> (8 * offsetSize - 1) != 0) {
      throw new PgleapException(
          input.name() + " is too large for its offsets of " + offsetSize + " bytes", null);
    }
    WholeFile.write(
        target,
        (channel, temporary) -> {
          writeToc(offsets, channel);
          copyBlocks(trailing.blocksEnd(), channel, temporary, progress);
        });
    boolean moreDumps = trailing.kind() == TrailingBytes.Kind.ANOTHER_DUMP;
    if (moreDumps || trailing.kind() == TrailingBytes.Kind.UNKNOWN_BYTES) {
      String text =
          "%s has %s from byte %s on, which the copy leaves out"
              .formatted(input.name(), moreDumps ? "more dumps" : "stray bytes", trailing.offset());
      observers.messages().report(Message.warning(text, null));
    }
  }

  private void copyBlocks(long end, FileChannel channel, Path file, ProgressMeter progress)
      throws IOException {
    long start = toc.layout().end();
    AtomicLong reached = new AtomicLong(start);
    Stop stop = new Stop(observers);
    progress.show(0, () -> "copying the blocks");
    progress.follow(() -> reached.get() - start, OptionalLong.of(end - start));
    for (long from = start; from < end; from = reached.get()) {
      long to = Math.min(end, from - from % COPY_STEP + COPY_STEP);
      RangeCopy.copy(input, from, to - from, channel, file);
      reached.set(to);
      stop.check();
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
    WritableByteChannel buffered = Channels.newChannel(out);
    try (Cursor cursor = input.cursor(0)) {
      for (int index = 0; index < offsets.length; index++) {
        if (offsets[index] != 0) {
          long end = toc.layout().entryEnd(index);
          cursor.copyUpTo(end - 1 - offsetSize, buffered);
          out.write(OFFSET_IS_SET);
          for (int shift = 0; shift < 8 * offsetSize; shift += 8) {
            out.write(shift < Long.SIZE ? (int) (offsets[index] >>> shift) : 0);
          }
          cursor.moveTo(end);
        }
      }
      cursor.copyUpTo(toc.layout().end(), buffered);
    }
    out.flush();
  }
}
