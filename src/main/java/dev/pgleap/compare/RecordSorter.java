package dev.pgleap.compare;

import dev.pgleap.progress.Stop;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import org.apache.commons.io.function.IOConsumer;

/** Sorts byte strings in bounded memory, by merging sorted runs from a temporary file. */
final class RecordSorter implements Closeable {
  static final int RUN_BYTES = 32 << 20;
  private static final int CHUNK_BYTES = 64 << 10;
  private static final int MAX_RUNS = 256;
  private static final int BYTES_PER_ARRAY = 24;

  private final RecordFile file = new RecordFile();
  private final List<byte[]> held = new ArrayList<>();
  private final Deque<List<RecordFile.Chunk>> runs = new ArrayDeque<>();
  private final int runBytes;
  private final Stop stop;
  private long heldBytes;

  @SuppressWarnings("ArrayRecordComponent") // It is only ordered, never compared for equality.
  private record Head(byte[] record, RecordFile.Reader rest) {}

  RecordSorter(int runBytes, Stop stop) {
    this.runBytes = runBytes;
    this.stop = stop;
  }

  void add(byte[] record) throws IOException {
    held.add(record);
    heldBytes += record.length + BYTES_PER_ARRAY;
    if (heldBytes >= runBytes) {
      spill();
    }
  }

  /** Gives all records in order, once. */
  void drain(IOConsumer<byte[]> sink) throws IOException {
    if (runs.isEmpty()) {
      drainHeld(sink);
      return;
    }
    spill();
    while (runs.size() > MAX_RUNS) {
      RecordFile.Writer merged = file.writer(CHUNK_BYTES);
      merge(record -> merged.add(record, record.length));
      runs.add(merged.finish());
    }
    merge(sink);
  }

  @Override
  public void close() throws IOException {
    file.close();
  }

  private void spill() throws IOException {
    RecordFile.Writer run = file.writer(CHUNK_BYTES);
    drainHeld(record -> run.add(record, record.length));
    runs.add(run.finish());
  }

  private void drainHeld(IOConsumer<byte[]> sink) throws IOException {
    held.sort(Arrays::compareUnsigned);
    for (byte[] record : held) {
      stop.check();
      sink.accept(record);
    }
    held.clear();
    heldBytes = 0;
  }

  /** Takes the oldest runs, as many as can be read at once. */
  private void merge(IOConsumer<byte[]> sink) throws IOException {
    Queue<Head> heads = new PriorityQueue<>((a, b) -> Arrays.compareUnsigned(a.record, b.record));
    for (int left = Math.min(runs.size(), MAX_RUNS); left > 0; left--) {
      advance(file.reader(runs.remove()), heads);
    }
    for (Head head; (head = heads.poll()) != null; ) {
      stop.check();
      sink.accept(head.record);
      advance(head.rest, heads);
    }
  }

  private static void advance(RecordFile.Reader run, Queue<Head> heads) throws IOException {
    byte[] record = run.next();
    if (record != null) {
      heads.add(new Head(record, run));
    }
  }
}
