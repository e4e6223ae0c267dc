package dev.pgleap.format.plain;

import dev.pgleap.codec.Codec;
import dev.pgleap.format.Block;
import dev.pgleap.format.LayoutFindings;
import dev.pgleap.format.RangeText;
import dev.pgleap.format.ReadSession;
import dev.pgleap.format.StoredEntry;
import dev.pgleap.format.StoredRange;
import dev.pgleap.io.Input;
import dev.pgleap.io.Ranges;
import dev.pgleap.toc.DataLocation.Range;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;

/** Reads the data that the parser has found in a script. */
final class PlainSession extends ReadSession {
  private final PlainScript script;

  PlainSession(PlainDump dump, List<TocEntry> entries) throws IOException {
    super(dump);
    script = dump.script();
    if (script.isSeekable()) {
      Input input = script.file.input();
      Ranges wanted = input.newPlan();
      entries.stream()
          .filter(TocEntry::hasData)
          .map(PlainSession::rangeOf)
          .sorted(Comparator.comparingLong(Range::start))
          .forEach(range -> wanted.add(range.start(), range.end()));
      input.plan(wanted);
    }
  }

  @Override
  protected StoredEntry open(TocEntry entry) throws IOException {
    RangeBlock.Source source = new RangeBlock.Source(script.text, script.name(), consumed);
    Block block =
        entry.copyStatement().isEmpty()
            ? new StatementBlock(source, rangeOf(entry), toc(), entry.kind() != EntryKind.BLOBS)
            : new CopyBlock(source, rangeOf(entry), script.crlf);
    return StoredEntry.inFile(block, script.name(), Codec.NONE);
  }

  @Override
  public List<StoredRange> ranges(TocEntry entry, long maxBytes) throws IOException {
    Range rows = rangeOf(entry);
    if (script.crlf || !rows.whole() || rows.start() == rows.end()) {
      return List.of();
    }
    StoredRange whole =
        new StoredRange(null, script.size(), rows.start(), rows.end(), Codec.NONE, false, false);
    return RangeText.cut(script.file.input(), whole, maxBytes);
  }

  /** The rows that a pipe is still delivering may be any number. */
  @Override
  public long storedSize(TocEntry entry) {
    return script.hasEnded() ? rangeOf(entry).end() - rangeOf(entry).start() : -1;
  }

  @Override
  public long measure(TocEntry entry) {
    return storedSize(entry);
  }

  @Override
  public void checkWrapping() throws IOException {
    // That reads to the end, which the later instalments of a pipe still need.
    if (script.hasEnded()) {
      super.checkWrapping();
    }
  }

  @Override
  protected void addLayoutFindings(LayoutFindings findings) {}

  private static Range rangeOf(TocEntry entry) {
    return (Range) entry.location();
  }
}
