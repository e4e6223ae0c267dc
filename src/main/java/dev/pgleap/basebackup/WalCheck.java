package dev.pgleap.basebackup;

import dev.pgleap.basebackup.Manifest.WalRange;
import dev.pgleap.io.ByteSource;
import dev.pgleap.io.Cursor;
import dev.pgleap.io.Input;
import dev.pgleap.io.IoContext;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Walks the WAL that recovery needs, as its segments are offered, and stops at the first fault. For
 * one thread at a time.
 */
final class WalCheck {
  private static final Map<Integer, Integer> VERSION_BY_MAGIC =
      Map.of(0xD106, 13, 0xD10D, 14, 0xD110, 15, 0xD113, 16, 0xD116, 17, 0xD118, 18);
  private static final int CONTINUES = 1;
  private static final int LONG_HEADER = 2;
  private static final int ABANDONS = 8;
  private static final int ALL_FLAGS = 15;
  private static final int SHORT_HEADER_BYTES = 24;
  private static final int LONG_HEADER_BYTES = 40;

  /** Finds segments by name. */
  @FunctionalInterface
  interface Segments {
    @Nullable ByteSource open(String name) throws IOException;
  }

  private final ControlFile control;
  private final BackupLabel label;
  private final List<WalRange> ranges;
  private final long start;
  private final long end;
  private final long checkpoint;
  private final Set<Names.Page> unexcused;
  private final ByteBuffer page;
  private final WalRecord record = new WalRecord();

  /** Where the page that is being collected starts. */
  private long address;

  /** Nothing before this is looked at, but for the header of a segment. */
  private long resumeAt;

  private long recordStart;
  private long previousStart;
  private int serverVersion;
  private long records;
  private boolean sawCheckpoint;
  private boolean sawBackupEnd;
  private boolean ended;
  private String segment = "";
  private @Nullable String fault;

  /** Takes out of {@code unexcused} each page that replay would write anew. */
  WalCheck(ControlFile control, BackupLabel label, Manifest manifest, Set<Names.Page> unexcused)
      throws Malformed {
    this.control = control;
    this.label = label;
    this.unexcused = unexcused;
    ranges = manifest.walRanges();
    start = label.start().lsn();
    end = manifest.endLsn();
    checkpoint = WalPosition.parseLsn(label.field("CHECKPOINT LOCATION"));
    Malformed.unless(
        start > 0
            && start % Long.BYTES == 0
            && ranges.stream().anyMatch(range -> range.start().equals(label.start())),
        "the manifest has no WAL range from " + label.start() + ", where the backup starts");
    page = ByteBuffer.allocate(control.walPageBytes()).order(ByteOrder.LITTLE_ENDIAN);
    address = start - start % control.walSegmentBytes();
    resumeAt = start;
  }

  /** The major version whose WAL starts with these bytes, or 0. */
  static int serverVersion(byte[] head) {
    int magic = head.length < 2 ? 0 : (head[0] & 0xff) | (head[1] & 0xff) << 8;
    return VERSION_BY_MAGIC.getOrDefault(magic, 0);
  }

  /** The name of the segment that must come next; null if no more is needed. */
  @Nullable String wanted() {
    long number = address / control.walSegmentBytes();
    long perName = (1L << 32) / control.walSegmentBytes();
    return ended ? null : "%08X%08X%08X".formatted(timeline(), number / perName, number % perName);
  }

  /** Reads the wanted segments, for as long as they are to be had. */
  void readFrom(IoContext io, Segments segments) throws IOException {
    ByteSource source;
    for (String name; (name = wanted()) != null && (source = segments.open(name)) != null; ) {
      try (Input input = io.open(source);
          Cursor cursor = input.cursor(0)) {
        read(cursor, input.size());
      }
    }
  }

  /** Reads as much as is needed of the wanted segment, at whose start the cursor stands. */
  void read(Cursor cursor, long size) throws IOException {
    enter(size);
    for (long limit = cursor.position() + size; !ended && cursor.position() < limit; ) {
      ByteBuffer bytes = cursor.nextRun(limit - cursor.position());
      if (bytes == null) {
        fail("it is cut short");
      } else {
        accept(bytes);
      }
    }
  }

  /** Announces the wanted segment, all of whose bytes then go to {@link #accept}. */
  void enter(long size) {
    segment = String.valueOf(wanted());
    if (size != control.walSegmentBytes()) {
      fail("it has %d bytes, but a WAL segment has %d".formatted(size, control.walSegmentBytes()));
    }
  }

  /** Leaves the buffer's position alone. */
  void accept(ByteBuffer bytes) {
    for (int at = bytes.position(); at < bytes.limit() && !ended; ) {
      int count = Math.min(bytes.limit() - at, page.remaining());
      page.put(bytes.slice(at, count));
      at += count;
      if (!page.hasRemaining()) {
        try {
          walkPage();
        } catch (Malformed e) {
          fail(e.problem() + " at " + WalPosition.format(Math.max(address, recordStart)));
        }
        page.clear();
        address += page.capacity();
      }
    }
  }

  /** The segment that was last entered. */
  String segment() {
    return segment;
  }

  @Nullable String fault() {
    return fault;
  }

  long records() {
    return records;
  }

  /** As in recovery, a segment in which a timeline begins is taken from the newer one. */
  private long timeline() {
    long segmentEnd = nextSegment();
    return ranges.stream()
        .filter(range -> range.start().lsn() < segmentEnd)
        .mapToLong(range -> range.start().timeline())
        .max()
        .orElseThrow();
  }

  private long nextSegment() {
    return address - address % control.walSegmentBytes() + control.walSegmentBytes();
  }

  private void walkPage() throws Malformed {
    boolean first = address % control.walSegmentBytes() == 0;
    boolean needed = address + page.capacity() > resumeAt;
    if (first || needed) {
      checkHeader(first);
    }
    if (!needed) {
      return;
    }
    int at = first ? LONG_HEADER_BYTES : SHORT_HEADER_BYTES;
    if (resumeAt > address + at) {
      at = (int) (resumeAt - address);
    } else {
      checkContinuation();
    }
    while (at < page.capacity() && resumeAt <= address + at && !ended) {
      if (record.missing() == 0) {
        recordStart = address + at;
        Malformed.unless(page.getInt(at) >= WalRecord.HEADER_BYTES, "invalid record length");
        record.begin(page.getInt(at));
      }
      int count = Math.min(record.missing(), page.capacity() - at);
      record.add(page.array(), at, count);
      at = (at + count + 7) & -8;
      if (record.missing() == 0) {
        endRecord(address + at);
      }
    }
  }

  private void checkHeader(boolean first) throws Malformed {
    serverVersion = serverVersion(page.array());
    int controlVersion = serverVersion >= 17 ? serverVersion * 100 : 1300;
    Malformed.unless(
        serverVersion != 0 && controlVersion == control.version(), "invalid WAL page magic");
    int flags = page.getChar(2);
    Malformed.unless(
        (flags & ~ALL_FLAGS) == 0 && first == ((flags & LONG_HEADER) != 0),
        "invalid WAL page flags");
    Malformed.unless(page.getLong(8) == address, "a WAL page from another position");
    long timeline = Integer.toUnsignedLong(page.getInt(4));
    Malformed.unless(timeline > 0 && timeline <= timeline(), "a WAL page from another timeline");
    Malformed.unless(
        !first
            || (page.getLong(24) == control.systemIdentifier()
                && page.getInt(32) == control.walSegmentBytes()
                && page.getInt(36) == page.capacity()),
        "WAL from another database system");
  }

  private void checkContinuation() throws Malformed {
    int flags = page.getChar(2);
    if ((flags & ABANDONS) != 0) {
      record.begin(0);
    }
    int announced = (flags & CONTINUES) == 0 ? 0 : page.getInt(16);
    Malformed.unless(announced == record.missing(), "a WAL page does not continue the last one");
  }

  private void endRecord(long after) throws Malformed {
    Malformed.unless(record.passesCrc(), "incorrect checksum in the WAL record");
    Malformed.unless(
        records == 0 || record.previous() == previousStart, "incorrect link in the WAL record");
    previousStart = recordStart;
    records++;
    int kind = record.kind();
    sawCheckpoint |=
        recordStart == checkpoint
            && (kind == WalRecord.CHECKPOINT || kind == WalRecord.SHUTDOWN_CHECKPOINT);
    sawBackupEnd |= record.endsBackupFrom(start);
    if (!unexcused.isEmpty()) {
      record.forEachReplacedPage(serverVersion >= 15 ? 0x1c : 0x02, unexcused::remove);
    }
    resumeAt = kind == WalRecord.SWITCH ? nextSegment() : after;
    // A standby's backup can end before the checkpoint that recovery starts by reading.
    if (resumeAt >= end && resumeAt > checkpoint) {
      Malformed.unless(sawCheckpoint, "the label's checkpoint is not in the WAL that ends");
      Malformed.unless(
          sawBackupEnd || label.field("BACKUP FROM").equals("standby"),
          "the end of the backup is not in the WAL that ends");
      ended = true;
    }
  }

  private void fail(String problem) {
    fault = problem;
    ended = true;
  }
}
