package dev.pgleap.restore.resume;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.pgleap.plan.step.Plan;
import dev.pgleap.plan.step.RunSettings;
import dev.pgleap.plan.step.Step;
import dev.pgleap.toc.DataLocation;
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
record Fingerprint(String archive, long size, String steps, String version1Options) {
  static Fingerprint of(Plan plan, long archiveSize) {
    RunSettings settings = plan.settings();
    RunSettings.Resumption resumption = Objects.requireNonNull(settings.resumption());
    List<Step.OfEntry> asked = resumption.asked().stream().map(Step.OfEntry.class::cast).toList();
    Digest version1 = new Digest();
    resumption.version1Flags().forEach(version1::add);
    version1.add(settings.identity().role()).add(settings.identity().superuser());
    asked.stream()
        .filter(step -> !(step instanceof Step.Drop))
        .forEach(step -> version1.add(step.entry().dumpId()));
    return new Fingerprint(
        ofArchive(plan.toc()), archiveSize, ofSteps(settings, asked), version1.hex());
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
      // A plain dump has no time of creation to tell it from the next night's.
      if (entry.location() instanceof DataLocation.Range rows && !entry.copyStatement().isEmpty()) {
        digest.add(rows.end() - rows.start());
      }
    }
    return digest.hex();
  }

  private static String ofSteps(RunSettings settings, List<Step.OfEntry> steps) {
    RunSettings.Identity identity = settings.identity();
    Digest digest = new Digest().add(identity.role()).add(identity.superuser());
    digest.add(identity.actsAsOwner()).add(identity.rowSecurity());
    digest.add(settings.loading().disablesTriggers()).add(settings.loading().skipsFailedTables());
    for (Step.OfEntry step : steps) {
      TocEntry entry = step.entry();
      digest.add(Journal.Item.of(step).action()).add(entry.dumpId());
      digest.add(step instanceof Step.Drop drop && drop.ifExists()).add(entry.definition());
      digest.add(entry.owner()).add(entry.tablespace()).add(entry.accessMethod());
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
