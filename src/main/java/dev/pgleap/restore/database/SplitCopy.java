package dev.pgleap.restore.database;

import dev.pgleap.api.Message;
import dev.pgleap.db.Session;
import dev.pgleap.db.SqlError;
import dev.pgleap.io.Failures;
import dev.pgleap.progress.Stop;
import dev.pgleap.progress.Work;
import dev.pgleap.restore.DataReader;
import dev.pgleap.restore.session.JobConnection;
import dev.pgleap.sql.Quoting;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * One table loaded by several connections, each with a COPY and a transaction of its own. Jobs may
 * join for as long as rows are left. No piece commits until the data has passed its end checks and
 * the server has accepted every piece.
 */
final class SplitCopy {
  private final RestoreContext context;
  private final TocEntry data;
  private final CopyCommand command;
  private final Stop stop;
  private final RowSlices slices;
  private volatile @Nullable Exception failure;
  private int pieces = 1;

  /** The pieces that no other has to wait for: their COPY has succeeded, or they withdrew. */
  private int accepted;

  private int ended;

  /** Whether a job failed to lock the table, after which no more may join. */
  private boolean contended;

  private boolean committing;
  private boolean decoderEnded;

  SplitCopy(RestoreContext context, TocEntry data, CopyCommand command) {
    this.context = context;
    this.data = data;
    this.command = command;
    stop = context.stop();
    slices = new RowSlices(stop, () -> failure != null);
  }

  TocEntry data() {
    return data;
  }

  /** Loads the table as its first piece, and returns when all have ended. Closes the reader. */
  void load(
      JobConnection connection, boolean binary, OtherJobs otherJobs, byte[] head, DataReader reader)
      throws IOException {
    stop.spawn("decoder", () -> decode(head, reader));
    loadPiece(
        connection,
        () -> {
          if (binary) {
            command.preferBinary(connection, context.plan().toc());
          }
          Session.Copy copy = command.start(connection.session());
          otherJobs.invite(this); // Only now, with the table's lock held: see tryLock.
          otherJobs.settled(data);
          send(copy);
        });
    synchronized (this) {
      while (ended < pieces || !decoderEnded) {
        stop.await(this);
      }
    }
    Failures.rethrow(failure);
  }

  /** Reserves a piece for the caller, who must then {@link #help}; false if it is too late. */
  synchronized boolean join() {
    boolean open = failure == null && !contended && !slices.isDrained();
    pieces += open ? 1 : 0;
    return open;
  }

  void help(JobConnection connection) {
    loadPiece(
        connection,
        () -> {
          if (tryLock(connection)) {
            send(command.start(connection.session()));
          } else {
            withdraw();
          }
        });
  }

  /**
   * Queuing behind an outsider who waits for the other pieces would be a deadlock that the server
   * cannot see, since those wait for this one here.
   */
  private boolean tryLock(JobConnection connection) throws IOException {
    String table = Quoting.qualified(data.schema(), data.tag());
    try {
      connection.atomically(
          () -> connection.execute("LOCK ONLY " + table + " IN ROW EXCLUSIVE MODE NOWAIT"));
      return true;
    } catch (SqlError taken) {
      return false;
    }
  }

  private synchronized void withdraw() {
    contended = true;
    accepted++;
    notifyAll();
  }

  /** A failure is kept for the first piece to report, once. */
  private void loadPiece(JobConnection connection, Work piece) {
    try {
      connection.atomically(piece);
    } catch (IOException | RuntimeException e) {
      fail(e);
    } finally {
      pieceEnded();
    }
  }

  private void send(Session.Copy copy) throws IOException {
    command.complete(copy, () -> feed(copy));
    awaitOthers();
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
    Failures.rethrow(failure);
  }

  /** Decides for all pieces at once: after one has gone on to commit, not even a stop holds any. */
  private synchronized void awaitOthers() throws IOException {
    accepted++;
    notifyAll();
    while (failure == null && (accepted < pieces || !decoderEnded)) {
      try {
        stop.await(this);
      } catch (IOException stopped) {
        failure = committing || failure != null ? failure : stopped;
      }
    }
    if (!committing) {
      Failures.rethrow(failure);
    }
    committing = true;
  }

  private synchronized void fail(Exception cause) {
    if (failure == null && committing && pieces > 1) {
      // Reported here, since the restore may already have another reason to stop.
      context
          .messages()
          .report(
              Message.error(
                  "a part of table %s did not commit, so it may hold only some of its rows"
                      .formatted(context.plan().toc().displayName(data)),
                  "empty the table and restore it again"));
    }
    failure = failure == null ? cause : failure;
    notifyAll();
  }

  private synchronized void pieceEnded() {
    ended++;
    notifyAll();
  }
}
