package dev.pgleap.io;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.api.ReadOptions;
import dev.pgleap.api.SkipStrategy;
import dev.pgleap.format.open.Opener;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class ReadAheadBudgetTest {
  private static final int MEGABYTE = 1 << 20;

  private final IoContext context = new Opener(ReadOptions.defaults()).context();
  private final byte[] file = new byte[40 * MEGABYTE];

  @Test
  void eightRemoteFilesShareOneBudgetAndAreEachFetchedOnce() throws IOException {
    List<Input> inputs = new ArrayList<>();
    List<Cursor> cursors = new ArrayList<>();
    Set<ByteBuffer> filled =
        Collections.synchronizedSet(Collections.newSetFromMap(new IdentityHashMap<>()));
    for (int job = 0; job < 8; job++) {
      inputs.add(context.open(noting(filled)));
      cursors.add(inputs.get(job).cursor(0));
    }
    for (long position = MEGABYTE; position <= file.length; position += MEGABYTE) {
      for (Cursor cursor : cursors) {
        cursor.moveTo(position, SkipStrategy.Move.READ);
      }
    }
    assertThat(context.stats().prefetch()).isTrue();
    assertThat(context.stats().bytesRequested()).isEqualTo(8L * file.length);
    // The pool also keeps the smaller buffers of each file's first requests.
    assertThat(filled.stream().mapToLong(ByteBuffer::capacity).sum())
        .isLessThanOrEqualTo(ReadAheadBudget.BYTES + 8 * MEGABYTE);

    for (Input input : inputs) {
      input.close();
    }
    assertThat(context.budget().limitFor(this)).isEqualTo(ReadAheadBudget.BYTES);
  }

  @Test
  void aFileIsReadEvenWhenOthersHoldTheWholeBudget() throws IOException {
    context.budget().hold(this, ReadAheadBudget.BYTES);
    try (Input input = context.open(new MemorySource(file, ByteSource.Access.REMOTE))) {
      input.cursor(0).moveTo(file.length, SkipStrategy.Move.READ);
    }
    assertThat(context.stats().bytesRequested()).isEqualTo(file.length);
    assertThat(context.stats().prefetch()).isFalse();
  }

  /** A remote file that collects the buffers that it is asked to fill. */
  private ByteSource noting(Set<ByteBuffer> filled) {
    return new MemorySource(file, ByteSource.Access.REMOTE) {
      @Override
      public synchronized int read(long position, ByteBuffer into) throws IOException {
        filled.add(into);
        return super.read(position, into);
      }
    };
  }
}
