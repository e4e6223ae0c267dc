package dev.pgleap.format;

import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.codec.Codec;
import dev.pgleap.codec.Decoders;
import dev.pgleap.format.custom.locate.Purpose;
import dev.pgleap.io.ByteSource;
import dev.pgleap.io.Input;
import dev.pgleap.io.IoContext;
import dev.pgleap.sql.Encoding;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The files of a directory archive or of an unpacked tar: see formats/directory.md. */
final class DirectoryStorage implements Storage {
  private static final List<Codec> SEARCH_ORDER =
      List.of(Codec.NONE, Codec.GZIP, Codec.LZ4, Codec.ZSTD);

  private final Path folder;
  private final Toc toc;
  private final IoContext context;
  private final Decoders decoders;
  private final AtomicLong consumed = new AtomicLong();

  /** A file that exists. Its suffix decides the codec, whatever the header says. */
  record Member(Path path, Codec codec) {}

  DirectoryStorage(Path folder, Toc toc, IoContext context, Decoders decoders) {
    this.folder = folder;
    this.toc = toc;
    this.context = context;
    this.decoders = decoders;
  }

  static @Nullable Member find(Path folder, String name) {
    for (Codec codec : SEARCH_ORDER) {
      Path path = folder.resolve(name + codec.suffix);
      if (Files.exists(path)) {
        return new Member(path, codec);
      }
    }
    return null;
  }

  @Override
  public boolean forwardOnly() {
    return false;
  }

  @Override
  public void expect(List<TocEntry> entries, Purpose purpose) {}

  @Override
  public void allowRereading() {}

  @Override
  public StoredEntry open(TocEntry entry) throws IOException {
    Member member = memberOf(entry);
    return new Reader(entry, member, entry.kind() == EntryKind.BLOBS ? list(entry, member) : null);
  }

  @Override
  public long storedSize(TocEntry entry) throws IOException {
    Member member = memberOf(entry);
    if (entry.kind() != EntryKind.BLOBS) {
      return Files.size(member.path());
    }
    long size = 0;
    try (ObjectList list = list(entry, member)) {
      while (list.next()) {
        size += Files.size(require(list.fileName(), entry).path());
      }
    }
    return size;
  }

  @Override
  public long storedBytesRead() {
    return consumed.get();
  }

  @Override
  public void checkLayout(List<CorruptArchiveException> damage, List<String> warnings) {
    for (TocEntry entry : toc.entries()) {
      if (entry.hasData() && MemberNames.misnamesList(toc, entry)) {
        damage.add(
            new CorruptArchiveException(
                folder.resolve(MemberNames.TOC).toString(),
                toc.layout().entryEnd(toc.indexOf(entry.dumpId())),
                "the table of contents names \"%s\" in place of %s"
                    .formatted(
                        toc.encoding().display(MemberNames.recorded(entry)),
                        MemberNames.of(toc, entry)),
                "pg_restore cannot find these large objects; restore them with pgleap"));
      }
    }
  }

  @Override
  public void close() {}

  private Member memberOf(TocEntry entry) throws CorruptArchiveException {
    requirePlain(MemberNames.recorded(entry), entry);
    return require(MemberNames.of(toc, entry), entry);
  }

  private Member require(String name, TocEntry entry) throws CorruptArchiveException {
    requirePlain(name, entry);
    Member member = find(folder, name);
    if (member == null) {
      throw new CorruptArchiveException(
          folder.resolve(name).toString(),
          0,
          "could not open input file for %s: it is missing, also as .gz, .lz4 and .zst"
              .formatted(toc.describeData(entry)),
          "copy the whole folder again, or use --salvage to get the other tables");
    }
    return member;
  }

  private void requirePlain(String name, TocEntry entry) throws CorruptArchiveException {
    if (!MemberNames.isPlain(name)) {
      throw new CorruptArchiveException(
          folder.toString(),
          0,
          "\"%s\", named for %s, is not a plain file name inside the archive's folder"
              .formatted(toc.encoding().display(name), toc.describeData(entry)),
          "pg_dump writes no such name, so find out who changed the archive before you use it");
    }
  }

  private ObjectList list(TocEntry entry, Member member) throws IOException {
    StoredFile file = read(member);
    return new ObjectList(
        decoders.decode(codecOfText(member, file), file), toc.describeData(entry));
  }

  /**
   * A download may undo the gzip and keep the name. Damaged gzip data is not taken for text, since
   * it has zero bytes. Closes the file if it cannot be read.
   */
  private static Codec codecOfText(Member member, StoredFile file) throws IOException {
    if (member.codec() != Codec.GZIP) {
      return member.codec();
    }
    try {
      byte[] head = file.head();
      boolean text = head.length > 2 && new String(head, Encoding.RAW).indexOf(0) < 0;
      return text && Codec.ofFile(head) != Codec.GZIP ? Codec.NONE : Codec.GZIP;
    } catch (IOException e) {
      file.close();
      throw e;
    }
  }

  /**
   * Any bytes can be a large object, and so can damaged gzip data. Therefore a .gz file counts as
   * plain only if the first table's .gz file is plain too.
   */
  private Codec codecOfObject(Member member, StoredFile file) throws IOException {
    if (member.codec() != Codec.GZIP || Codec.ofFile(file.head()) == Codec.GZIP) {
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

  private StoredFile read(Member member) throws IOException {
    Input input = context.open(ByteSource.open(member.path()));
    return new StoredFile(input, input.cursor(0));
  }

  /** Reads a table's file, or the files of a list of large objects one after another. */
  private final class Reader implements StoredEntry {
    private final TocEntry entry;
    private final Member first;
    private final @Nullable ObjectList list;
    private Member member;
    private Codec codec;
    private @Nullable StoredFile file;

    Reader(TocEntry entry, Member first, @Nullable ObjectList list) throws IOException {
      this.entry = entry;
      this.first = first;
      this.list = list;
      member = first;
      file = list == null ? read(first) : null;
      codec = file == null ? first.codec() : codecOfText(first, file);
    }

    @Override
    public long nextOid() throws IOException {
      closeFile();
      member = first;
      if (list == null || !list.next()) {
        return 0;
      }
      member = require(list.fileName(), entry);
      file = read(member);
      codec = codecOfObject(member, file);
      return list.oid();
    }

    @Override
    public @Nullable ByteBuffer next() throws IOException {
      ByteBuffer run = file == null ? null : file.next();
      consumed.addAndGet(run == null ? 0 : run.remaining());
      return run;
    }

    @Override
    public long position() {
      return file == null ? 0 : file.position();
    }

    @Override
    public String file() {
      return member.path().toString();
    }

    @Override
    public Codec codec() {
      return codec;
    }

    @Override
    public void close() throws IOException {
      try (list) {
        closeFile();
      }
    }

    private void closeFile() throws IOException {
      StoredFile open = file;
      file = null;
      if (open != null) {
        open.close();
      }
    }
  }
}
