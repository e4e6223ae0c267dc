package dev.pgleap.format;

import dev.pgleap.api.PgleapException;
import dev.pgleap.io.BufferPool;
import dev.pgleap.io.Spool;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.commons.io.function.IOSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The parts of a pipe's blocks that had to leave it before their readers wanted them. They wait in
 * a spool as items, each a run, the end of a stream, or an OID:
 *
 * <pre>
 * item  long archive position, long value (a run's length, 0, or the OID), the run's bytes
 * </pre>
 *
 * Blocks are kept, drained and opened only inside {@link #advance}, which holds the lock.
 */
public final class PipeBacklog implements Closeable {
  private static final int ITEM_HEADER_BYTES = 2 * Long.BYTES;

  /** A block as it comes out of the pipe. It is closed once it has ended. */
  public interface Live extends Block {
    /** Whether {@link #next} comes next, rather than {@link #nextOid}. */
    boolean inStream();

    boolean ended();
  }

  private final String name;
  private final BufferPool buffers;
  private final AtomicLong consumed;
  private final ByteBuffer itemHeader = ByteBuffer.allocate(ITEM_HEADER_BYTES);

  /** Fair, so that a thread draining a large block does not starve that block's reader. */
  private final ReentrantLock lock = new ReentrantLock(true);

  private final Map<Integer, Stored> kept = new HashMap<>();
  private volatile @Nullable Spool spool;
  private @Nullable Stored atHead;
  private int blocksInSpool;

  public PipeBacklog(String name, BufferPool buffers, AtomicLong consumed) {
    this.name = name;
    this.buffers = buffers;
    this.consumed = consumed;
  }

  /** Takes steps until one gives false, and then acts. Other threads get a turn between steps. */
  public <T> T advance(IOSupplier<Boolean> step, IOSupplier<T> action) throws IOException {
    while (true) {
      lock.lock();
      try {
        if (!step.get()) {
          return action.get();
        }
      } finally {
        lock.unlock();
      }
    }
  }

  /** Starts keeping the block that has come to the head of the pipe. */
  public void keep(int id, Live pipe) {
    atHead = new Stored(pipe);
    kept.put(id, atHead);
  }

  /** A reader of a kept block. For rereading, all it reads goes through the spool and stays. */
  public Optional<Block> open(int id, boolean rereading) {
    Stored block = rereading ? kept.get(id) : kept.remove(id);
    return block == null ? Optional.empty() : Optional.of(new BacklogReader(block, rereading));
  }

  /** The failure for a block that was not kept. */
  public PgleapException gonePast(String subject) {
    return new PgleapException(
        name + " cannot seek, and has gone past " + subject,
        "save the archive to a file and read that");
  }

  /** Takes one item of the block at the head out of the pipe; false if none is left. */
  public boolean drainOneRun() throws IOException {
    return atHead != null && atHead.drainOne();
  }

  @Override
  public void close() throws IOException {
    Spool open = spool;
    if (open != null) {
      open.close();
    }
  }

  private Spool spool() throws IOException {
    Spool open = spool;
    if (open == null) {
      open = new Spool(name);
      spool = open;
    }
    return open;
  }

  private void readFully(long position, ByteBuffer into) throws IOException {
    while (into.hasRemaining()) {
      if (spool().read(position + into.position(), into) < 0) {
        throw new EOFException("the temporary copy of " + name + " was cut short");
      }
    }
    into.flip();
  }

  /** One block: first its items in the spool, then whatever the pipe still holds of it. */
  private final class Stored {
    private final Live pipe;
    private final long start;
    private final boolean startsInStream;
    private long spoolStart;
    private long spooledBytes;
    private boolean abandoned;
    private @Nullable IOException failure;

    private Stored(Live pipe) {
      this.pipe = pipe;
      start = pipe.position();
      startsInStream = pipe.inStream();
    }

    private boolean drainOne() throws IOException {
      if (failure == null && pipe.ended()) {
        pipe.close();
        return false;
      }
      Item item = pull();
      if (!abandoned) {
        try {
          store(item);
        } catch (IOException e) {
          failure = e;
          throw e;
        }
      }
      return true;
    }

    private Item pull() throws IOException {
      if (failure != null) {
        throw failure;
      }
      try {
        if (!pipe.inStream()) {
          long oid = pipe.nextOid();
          return new Item(pipe.position(), oid, null);
        }
        ByteBuffer run = pipe.next();
        return new Item(pipe.position(), run == null ? 0 : run.remaining(), run);
      } catch (IOException e) {
        failure = e;
        throw e;
      }
    }

    private void store(Item item) throws IOException {
      Spool file = spool();
      if (spooledBytes == 0) {
        spoolStart = file.size();
        blocksInSpool++;
      }
      file.append(itemHeader.clear().putLong(item.position()).putLong(item.value()).flip());
      if (item.run() != null) {
        file.append(item.run());
      }
      spooledBytes = file.size() - spoolStart;
    }

    private void abandon() throws IOException {
      abandoned = true;
      if (spooledBytes > 0 && --blocksInSpool == 0) {
        spool().clear();
      }
    }
  }

  private record Item(long position, long value, @Nullable ByteBuffer run) {}

  private final class BacklogReader implements Block {
    private final Stored block;
    private final boolean keep;
    private @Nullable ByteBuffer buffer;
    private long spoolOffset;
    private long position;
    private boolean inStream;
    private boolean ended;
    private boolean closed;

    BacklogReader(Stored block, boolean keep) {
      this.block = block;
      this.keep = keep;
      position = block.start;
      inStream = block.startsInStream;
    }

    @Override
    public @Nullable ByteBuffer next() throws IOException {
      ByteBuffer run = inStream ? take().run() : null;
      inStream = run != null;
      ended |= !inStream && block.startsInStream;
      return run;
    }

    @Override
    public long nextOid() throws IOException {
      while (inStream) {
        next();
      }
      long oid = ended ? 0 : take().value();
      ended = oid == 0;
      inStream = !ended;
      return oid;
    }

    @Override
    public long position() {
      return position;
    }

    @Override
    public void close() throws IOException {
      if (closed) {
        return;
      }
      closed = true;
      ended = true;
      inStream = false;
      if (buffer != null) {
        buffers.give(buffer);
      }
      if (!keep) {
        lock.lock();
        try {
          block.abandon();
        } finally {
          lock.unlock();
        }
      }
    }

    private Item take() throws IOException {
      lock.lock();
      try {
        if (keep && spoolOffset == block.spooledBytes) {
          block.drainOne();
        }
        Item item = spoolOffset < block.spooledBytes ? fromSpool() : fromPipe();
        consumed.addAndGet(item.position() - position);
        position = item.position();
        return item;
      } finally {
        lock.unlock();
      }
    }

    /** Copies the run, since another thread may move the pipe on while this one uses it. */
    private Item fromPipe() throws IOException {
      Item item = block.pull();
      ByteBuffer run = item.run();
      return run == null
          ? item
          : new Item(item.position(), item.value(), room(run.remaining()).put(run).flip());
    }

    private Item fromSpool() throws IOException {
      readFully(block.spoolStart + spoolOffset, itemHeader.clear());
      spoolOffset += ITEM_HEADER_BYTES;
      long reached = itemHeader.getLong();
      long value = itemHeader.getLong();
      if (!inStream || value == 0) {
        return new Item(reached, value, null);
      }
      ByteBuffer run = room((int) value);
      readFully(block.spoolStart + spoolOffset, run);
      spoolOffset += value;
      return new Item(reached, value, run);
    }

    private ByteBuffer room(int bytes) {
      if (buffer == null) {
        buffer = buffers.take();
      }
      if (buffer.capacity() < bytes) {
        buffers.give(buffer);
        buffer = buffers.take(bytes);
      }
      return buffer.clear().limit(bytes);
    }
  }
}
