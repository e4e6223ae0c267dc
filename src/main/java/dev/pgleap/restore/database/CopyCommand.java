package dev.pgleap.restore.database;

import dev.pgleap.db.Session;
import dev.pgleap.restore.Work;
import java.io.IOException;

/** The one way that a COPY ends. */
final class CopyCommand {
  private CopyCommand() {}

  /** Ends the COPY well only if all of {@code sending} worked; otherwise none of its rows stay. */
  static void complete(Session.Copy copy, Work sending) throws IOException {
    try {
      sending.run();
      copy.finish();
    } catch (IOException | RuntimeException e) {
      try {
        copy.abort();
      } catch (IOException lost) {
        e.addSuppressed(lost);
      }
      throw e;
    }
  }
}
