package dev.pgleap.restore.resume;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.pgleap.api.RestoreFlag;
import dev.pgleap.plan.Plan;
import dev.pgleap.plan.Step;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import dev.pgleap.toc.WallClock;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a journal knows its restore by. The recipes are part of the stored format: see
 * formats/journal.md.
 *
 * @param size the archive's bytes, or -1 for a pipe or a directory
 */
record Fingerprint(String archive, long size, String options) {
  /** The flags that change how a selected entry is restored; the others only select. */
  private static final List<RestoreFlag> DECISIVE =
      List.of(
          RestoreFlag.CLEAN,
          RestoreFlag.IF_EXISTS,
          RestoreFlag.CREATE,
          RestoreFlag.NO_OWNER,
          RestoreFlag.DISABLE_TRIGGERS,
          RestoreFlag.ENABLE_ROW_SECURITY,
          RestoreFlag.NO_DATA_FOR_FAILED_TABLES,
          RestoreFlag.NO_TABLE_ACCESS_METHOD,
          RestoreFlag.NO_TABLESPACES,
          RestoreFlag.USE_SET_SESSION_AUTHORIZATION);

  static Fingerprint of(Plan plan, long archiveSize) {
    return new Fingerprint(ofArchive(plan.toc()), archiveSize, ofOptions(plan));
  }

  private static String ofArchive(Toc toc) {
    Digest digest = new Digest();
    WallClock created = toc.header().created();
    digest.add(created == null ? null : created.time()).add(toc.header().database());
    for (TocEntry entry : toc.entries()) {
      digest
          .add(entry.dumpId())
          .add(entry.description())
          .add(entry.label())
          .add(entry.definition());
    }
    return digest.hex();
  }

  private static String ofOptions(Plan plan) {
    Digest digest = new Digest();
    DECISIVE.forEach(flag -> digest.add(plan.has(flag)));
    digest.add(plan.options().role().orElse(null)).add(plan.options().superuser().orElse(null));
    for (Step step : plan.steps()) {
      // Made-up steps, which create missing roles, are gone once they have run.
      if (!plan.isMadeUp(step.entry())) {
        digest.add(step.entry().dumpId());
      }
    }
    return digest.hex();
  }

  private static final class Digest {
    private final MessageDigest sha256;

    Digest() {
      try {
        sha256 = MessageDigest.getInstance("SHA-256");
      } catch (NoSuchAlgorithmException e) {
        throw new IllegalStateException("every JVM has SHA-256", e);
      }
    }

    Digest add(@Nullable Object field) {
      sha256.update((Objects.toString(field, "") + '\0').getBytes(UTF_8));
      return this;
    }

    String hex() {
      return HexFormat.of().formatHex(sha256.digest());
    }
  }
}
