package dev.pgleap.format.directory;

import dev.pgleap.api.ArchiveFormat;
import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.api.CorruptArchiveException.Kind;
import dev.pgleap.api.PgleapException;
import dev.pgleap.codec.Codec;
import dev.pgleap.format.ArchiveFile;
import dev.pgleap.format.Block;
import dev.pgleap.format.Container;
import dev.pgleap.format.LayoutFindings;
import dev.pgleap.format.MemberNames;
import dev.pgleap.format.RangeText;
import dev.pgleap.format.ReadPurpose;
import dev.pgleap.format.ReadSession;
import dev.pgleap.format.StoredEntry;
import dev.pgleap.format.StoredFile;
import dev.pgleap.format.StoredRange;
import dev.pgleap.io.ByteSource;
import dev.pgleap.io.Input;
import dev.pgleap.sql.Encoding;
import dev.pgleap.store.Store;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The files of a directory archive or of an unpacked tar: see formats/directory.md. */
public final class DirectoryArchive extends Container {
  private static final int HEAD_BYTES = 1024;

  private final Store folder;

  private DirectoryArchive(ArchiveFile tocFile, Toc toc, boolean tocEnded, Store folder) {
    super(ArchiveFormat.DIRECTORY, tocFile, toc, () -> tocEnded);
    this.folder = folder;
  }

  /** The cursor of toc.dat has just read the table of contents. */
  public static Container open(ArchiveFile tocFile, Toc toc, @Nullable Store folder)
      throws IOException {
    if (folder == null) {
      throw new PgleapException(
          tocFile.input().name() + " is the toc.dat of a directory archive, without its data files",
          "name the archive's folder, by its path or s3://; a pipe or an https URL holds one file");
    }
    boolean ended = tocFile.cursor().read() < 0;
    tocFile.checkWrapping();
    tocFile.cursor().close();
    // The compression of toc.dat covers no data.
    var checked = new ArchiveFile(tocFile.input(), tocFile.cursor(), tocFile.decoders(), null);
    return new DirectoryArchive(checked, toc, ended, folder);
  }

  @Override
  public String name() {
    return folder.name();
  }

  @Override
  public long size() {
    return -1;
  }

  @Override
  public boolean forwardOnly() {
    return false;
  }

  @Override
  public ReadSession begin(List<TocEntry> entries, ReadPurpose purpose) throws IOException {
    return new DirectorySession(entries);
  }

  private Member memberOf(TocEntry entry) throws IOException {
    requirePlain(MemberNames.recorded(entry), entry);
    return require(MemberNames.of(toc, entry), entry);
  }

  private Member require(String name, TocEntry entry) throws IOException {
    requirePlain(name, entry);
    Member member = Member.find(folder, name);
    if (member == null) {
      throw new CorruptArchiveException(
              folder.nameOf(name),
              0,
              "could not open input file for %s: it is missing, also as .gz, .lz4 and .zst"
                  .formatted(toc.describeData(entry)),
              "copy the whole folder again, or use --salvage to get the other tables")
          .in(entry.dumpId(), Kind.FRAMING);
    }
    return member;
  }

  private void requirePlain(String name, TocEntry entry) throws CorruptArchiveException {
    if (!MemberNames.isPlain(name)) {
      throw new CorruptArchiveException(
              name(),
              0,
              "\"%s\", named for %s, is not a plain file name inside the archive's folder"
                  .formatted(toc.encoding().display(name), toc.describeData(entry)),
              "pg_dump writes no such name, so find out who changed the archive before you use it")
          .in(entry.dumpId(), Kind.FRAMING);
    }
  }

  private StoredFile read(Member member) throws IOException {
    return read(folder.open(member.name()));
  }

  private StoredFile read(ByteSource source) throws IOException {
    Input input = file.input().context().open(source);
    if (input.remote()) {
      input.plan(input.newPlan().add(0, input.size()));
    }
    return new StoredFile(input, input.cursor(0));
  }

  private LargeObjectList list(TocEntry entry, Member member) throws IOException {
    StoredFile stored = read(member);
    return new LargeObjectList(
        file.decoders().decode(codecOfText(member, stored), stored), toc.describeData(entry));
  }

  /**
   * A download may undo the gzip and keep the name. Damaged gzip data is not taken for text, since
   * it has zero bytes. Closes the file if it cannot be read.
   */
  private static Codec codecOfText(Member member, StoredFile stored) throws IOException {
    if (member.codec() != Codec.GZIP) {
      return member.codec();
    }
    try {
      byte[] head = stored.cursor().peek(HEAD_BYTES);
      boolean text = head.length > 2 && new String(head, Encoding.RAW).indexOf(0) < 0;
      return text && Codec.ofFile(head) != Codec.GZIP ? Codec.NONE : Codec.GZIP;
    } catch (IOException e) {
      stored.close();
      throw e;
    }
  }

  /**
   * Any bytes can be a large object, and so can damaged gzip data. Therefore a .gz file counts as
   * plain only if the first table's .gz file is plain too.
   */
  private Codec codecOfObject(Member member, StoredFile stored) throws IOException {
    if (member.codec() != Codec.GZIP
        || Codec.ofFile(stored.cursor().peek(HEAD_BYTES)) == Codec.GZIP) {
      return member.codec();
    }
    for (TocEntry entry : toc.entries()) {
      if (entry.hasData() && entry.kind() == EntryKind.TABLE_DATA) {
        Member table = memberOf(entry);
        try (StoredFile rows = read(table)) {
          return table.codec() == Codec.GZIP ? codecOfText(table, rows) : Codec.GZIP;
        }
      }
    }
    return Codec.GZIP;
  }

  private final class DirectorySession extends ReadSession {
    private final MembersAhead ahead;

    DirectorySession(List<TocEntry> entries) throws IOException {
      super(DirectoryArchive.this);
      ahead = new MembersAhead(folder, file.input().context());
      ahead.expectTables(toc, entries);
    }

    @Override
    public void close() {
      ahead.close();
    }

    @Override
    protected StoredEntry open(TocEntry entry) throws IOException {
      MemberReader reader = new MemberReader(entry, consumed, ahead);
      return new StoredEntry(reader, () -> folder.nameOf(reader.member.name()), () -> reader.codec);
    }

    @Override
    public long storedSize(TocEntry entry) throws IOException {
      Member member = memberOf(entry);
      if (entry.kind() != EntryKind.BLOBS) {
        return member.size();
      }
      long size = 0;
      try (LargeObjectList list = list(entry, member)) {
        for (LargeObjectList.Line line; (line = list.next()) != null; ) {
          size += require(line.fileName(), entry).size();
        }
      }
      return size;
    }

    @Override
    public List<StoredRange> ranges(TocEntry entry, long maxBytes) throws IOException {
      Member member = memberOf(entry);
      try (StoredFile stored = read(member)) {
        long size = member.size();
        Codec codec = codecOfText(member, stored);
        return RangeText.cut(
            stored.input(),
            new StoredRange(member.name(), size, 0, size, codec, false, true),
            maxBytes);
      }
    }

    @Override
    protected void addLayoutFindings(LayoutFindings findings) {
      for (TocEntry entry : toc.entries()) {
        if (entry.hasData() && MemberNames.misnamesList(toc, entry)) {
          String recorded = toc.encoding().display(MemberNames.recorded(entry));
          findings.add(
              new CorruptArchiveException(
                  folder.nameOf(MemberNames.TOC),
                  toc.layout().entryEnd(toc.indexOf(entry.dumpId())),
                  "the table of contents names \"%s\" in place of %s"
                      .formatted(recorded, MemberNames.of(toc, entry)),
                  "pg_restore cannot find these large objects; restore them with pgleap"));
        }
      }
    }
  }

  /** Reads a table's file, or the files of a list of large objects one after another. */
  private final class MemberReader implements Block {
    private final TocEntry entry;
    private final AtomicLong consumed;
    private final MembersAhead ahead;
    private final Member first;
    private final @Nullable LargeObjectList list;
    private final MembersAhead.@Nullable Lines lines;
    private Member member;
    private Codec codec;
    private @Nullable StoredFile stored;

    MemberReader(TocEntry entry, AtomicLong consumed, MembersAhead ahead) throws IOException {
      this.ahead = ahead;
      this.entry = entry;
      this.consumed = consumed;
      first = memberOf(entry);
      member = first;
      list = entry.kind() == EntryKind.BLOBS ? list(entry, first) : null;
      lines = list == null ? null : ahead.linesOf(list);
      stored = list == null ? read(ahead.open(first)) : null;
      codec = stored == null ? first.codec() : codecOfText(first, stored);
    }

    @Override
    public long nextOid() throws IOException {
      closeFile();
      member = first;
      LargeObjectList.Line line = lines == null ? null : lines.next();
      if (line == null) {
        return 0;
      }
      member = require(line.fileName(), entry);
      stored = read(ahead.open(member));
      codec = codecOfObject(member, stored);
      return line.oid();
    }

    @Override
    public @Nullable ByteBuffer next() throws IOException {
      ByteBuffer run = stored == null ? null : stored.next();
      consumed.addAndGet(run == null ? 0 : run.remaining());
      return run;
    }

    @Override
    public long position() {
      return stored == null ? 0 : stored.cursor().position();
    }

    @Override
    public void close() throws IOException {
      try (list) {
        closeFile();
      }
    }

    private void closeFile() throws IOException {
      StoredFile open = stored;
      stored = null;
      if (open != null) {
        open.close();
      }
    }
  }
}
