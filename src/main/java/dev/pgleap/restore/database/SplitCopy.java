package dev.pgleap.restore.database;

import dev.pgleap.restore.session.Link;
import dev.pgleap.restore.DataReader;
import dev.pgleap.restore.Stop;
import dev.pgleap.api.PgleapException;
import dev.pgleap.db.Session;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * One table loaded by several connections, each with a COPY and a transaction of its own. Jobs may
 * join for as long as rows are left. No piece commits until the data has passed its end checks and
 * the server has accepted every piece.
 */
final class SplitCopy {
  private final TocEntry data;
  private final Stop stop;
  private final RowSlices slices;
  private volatile @Nullable Exception failure;
  private int pieces = 1;
  private int accepted;
  private int ended;
  private boolean committing;
  private boolean decoderEnded;

  SplitCopy(TocEntry data, Stop stop) {
    this.data = data;
    this.stop = stop;
    slices = new RowSlices(stop, () -> failure != null);
  }

  TocEntry data() {
    return data;
  }

  /** Loads the table as its first piece, and returns when all have ended. Closes the reader. */
  void load(Link link, Crew crew, byte[] head, DataReader reader) throws IOException {
    stop.spawn("decoder", () -> decode(head, reader));
    crew.invite(this);
    crew.settled(data);
    loadPiece(link);
    synchronized (this) {
      while (ended < pieces || !decoderEnded) {
        stop.await(this);
      }
    }
    Stop.rethrow(failure);
  }

  /** Reserves a piece for the caller, who must then load it; false if it is too late. */
  synchronized boolean join() {
    boolean open = failure == null && !slices.isDrained();
    pieces += open ? 1 : 0;
    return open;
  }

  /** A refusal is kept for the first piece to report, once; a lost connection stops the restore. */
  void loadPiece(Link link) {
    try {
      link.atomically(
          () -> {
            Session.Copy copy = link.session().copy(data.copyStatement());
            Copies.complete(copy, () -> feed(copy));
            awaitOthers();
          });
    } catch (IOException | RuntimeException e) {
      fail(e);
    } finally {
      pieceEnded();
    }
  }

  private void decode(byte[] head, DataReader reader) {
    try (reader) {
      slices.deal(head, reader);
    } catch (IOException | RuntimeException e) {
      fail(e);
    } finally {
      synchronized (this) {
        decoderEnded = true;
        notifyAll();
      }
    }
  }

  private void feed(Session.Copy copy) throws IOException {
    for (RowSlices.Slice slice = null; (slice = slices.take(slice)) != null; ) {
      stop.check();
      copy.write(slice.bytes, 0, slice.length);
    }
    Stop.rethrow(failure);
  }

  private synchronized void awaitOthers() throws IOException {
    accepted++;
    notifyAll();
    while (failure == null && (accepted < pieces || !decoderEnded)) {
      stop.await(this);
    }
    if (!committing) {
      Stop.rethrow(failure);
    }
    committing = true;
  }

  private synchronized void fail(Exception cause) {
    if (committing && pieces > 1) {
      failure =
          new PgleapException(
              "a piece of table \"%s\" did not commit, so the table may hold only some of its rows: %s"
                  .formatted(data.label(), cause.getMessage()),
              "empty the table and restore it again",
              cause);
    } else if (failure == null) {
      failure = cause;
    }
    notifyAll();
  }

  private synchronized void pieceEnded() {
    ended++;
    notifyAll();
  }
}
