package dev.pgleap.export;

import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.api.Damage;
import dev.pgleap.api.MessageListener;
import dev.pgleap.format.Container;
import dev.pgleap.format.ReadPurpose;
import dev.pgleap.format.ReadSession;
import dev.pgleap.progress.Observers;
import dev.pgleap.progress.ProgressMeter;
import dev.pgleap.progress.Stop;
import dev.pgleap.rows.FoundDamage;
import dev.pgleap.toc.TocEntry;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;

/** What the jobs of one extraction share. */
record Reading(
    ReadSession session,
    Stop stop,
    ProgressMeter progress,
    MessageListener messages,
    boolean salvage,
    int jobs)
    implements Closeable {
  static Reading begin(
      Container container, List<TocEntry> data, boolean salvage, int jobs, Observers observers)
      throws IOException {
    ReadSession session = container.begin(data, salvage ? ReadPurpose.SALVAGE : ReadPurpose.OUTPUT);
    // A second reader of a pipe would only push the first one's data into a temporary file.
    int useful = session.forwardOnly() ? 1 : jobs;
    ProgressMeter progress = new ProgressMeter(observers, useful, data.size());
    progress.follow(session, data);
    return new Reading(
        session, new Stop(observers), progress, observers.messages(), salvage, useful);
  }

  /** Makes the last check, whose finding a salvage adds unless there is damage that explains it. */
  void finish(List<Damage> damage) throws IOException {
    try {
      session.finish();
    } catch (CorruptArchiveException e) {
      if (!salvage) {
        throw e;
      }
      if (damage.isEmpty()) {
        damage.add(FoundDamage.outsideData(e));
      }
    }
  }

  @Override
  public void close() throws IOException {
    try (session;
        stop) {
      progress.close();
    }
  }
}
