package dev.pgleap.compare;

import dev.pgleap.api.Comparison;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.commons.codec.digest.MurmurHash3;
import org.jspecify.annotations.Nullable;

/**
 * One side's rows of a table: their count, their digest, and if wanted the rows themselves. The
 * digest is the sum of the rows' 128-bit hashes, so order does not count but repetition does.
 */
final class RowSet {
  private static final int CHUNK_BYTES = 256 << 10;

  private final @Nullable RecordFile kept;
  private final List<RecordFile.Chunk> chunks = new ArrayList<>();
  private long count;
  private long high;
  private long low;

  /** With a null file, no rows are kept. */
  RowSet(@Nullable RecordFile kept) {
    this.kept = kept;
  }

  /** Each thread that adds rows has its own. */
  Writer writer() {
    return new Writer();
  }

  synchronized Comparison.Rows summary() {
    return new Comparison.Rows(count, "%016x%016x".formatted(high, low));
  }

  /** The kept rows, in no order. */
  synchronized RecordFile.Reader reader() {
    return Objects.requireNonNull(kept).reader(chunks);
  }

  /** Adds rows, which count once it is finished. */
  final class Writer {
    private final RecordFile.@Nullable Writer records =
        kept == null ? null : kept.writer(CHUNK_BYTES);
    private long rows;
    private long sumOfHigh;
    private long sumOfLow;

    void add(byte[] row, int length) throws IOException {
      // With a seed of 0, an empty row would hash to 0.
      long[] hash = MurmurHash3.hash128x64(row, 0, length, 1);
      sumOfHigh += hash[0];
      sumOfLow += hash[1];
      rows++;
      if (records != null) {
        records.add(row, length);
      }
    }

    void finish() throws IOException {
      List<RecordFile.Chunk> written = records == null ? List.of() : records.finish();
      synchronized (RowSet.this) {
        chunks.addAll(written);
        count += rows;
        high += sumOfHigh;
        low += sumOfLow;
      }
    }
  }
}
