package dev.pgleap;

import dev.pgleap.api.ArchiveFormat;
import dev.pgleap.api.ArchiveInfo;
import dev.pgleap.api.Compression;
import dev.pgleap.plan.step.Roles;
import dev.pgleap.toc.DataLocation;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import dev.pgleap.toc.Version;
import dev.pgleap.toc.WallClock;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A header and table of contents as the public API shows them. */
record ArchiveSummary(ArchiveFormat format, Toc toc, List<String> databases)
    implements ArchiveInfo {
  @Override
  public String formatVersion() {
    Version version = toc.header().version();
    return format == ArchiveFormat.PLAIN ? "" : version.major() + "." + version.minor();
  }

  @Override
  public Compression compression() {
    return toc.header().compression();
  }

  @Override
  public String encoding() {
    return toc.encoding().name();
  }

  @Override
  public Optional<String> database() {
    return decoded(toc.header().database());
  }

  @Override
  public Optional<String> serverVersion() {
    return decoded(toc.header().serverVersion());
  }

  @Override
  public Optional<String> dumpVersion() {
    return decoded(toc.header().dumpVersion());
  }

  @Override
  public Optional<LocalDateTime> created() {
    return Optional.ofNullable(toc.header().created()).map(WallClock::time);
  }

  @Override
  public boolean hasOffsets() {
    return toc.entries().stream().noneMatch(e -> e.location() instanceof DataLocation.Unknown);
  }

  @Override
  public List<String> roles() {
    return sorted(Roles.needed(toc, toc.entries()).stream());
  }

  @Override
  public List<String> extensions() {
    return sorted(
        toc.entries().stream().filter(e -> e.kind() == EntryKind.EXTENSION).map(TocEntry::tag));
  }

  private Optional<String> decoded(@Nullable String raw) {
    return Optional.ofNullable(raw).map(toc.encoding()::display);
  }

  private List<String> sorted(Stream<String> rawNames) {
    return rawNames.map(toc.encoding()::display).sorted().toList();
  }
}
