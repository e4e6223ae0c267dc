package dev.pgleap.format;

import dev.pgleap.api.ArchiveFormat;
import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.api.PgleapException;
import dev.pgleap.codec.Codec;
import dev.pgleap.codec.Decoders;
import dev.pgleap.codec.Unwrapped;
import dev.pgleap.format.custom.locate.DataArea;
import dev.pgleap.io.ByteRuns;
import dev.pgleap.io.ByteSource;
import dev.pgleap.io.Cursor;
import dev.pgleap.io.Input;
import dev.pgleap.io.IoContext;
import dev.pgleap.io.RunsStream;
import dev.pgleap.sql.Encoding;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocReader;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Recognises an archive by its contents, whatever its name, and reads its table of contents. */
public final class Opener {
  private static final String MAGIC = "PGDMP";

  /** Holds a header and the first entry; a pipe is not asked for more before they are read. */
  private static final int HEAD_BYTES = 1024;

  /** How far to look into a file that is not an archive, to tell what it is. */
  private static final int DIAGNOSIS_BYTES = 64 << 10;

  private final IoContext context;
  private final Decoders decoders;
  private final @Nullable ArchiveFormat insisted;

  /** Where the data files are, should the input turn out to be a directory's toc.dat. */
  private final @Nullable Path folder;

  private Input input;
  private Cursor cursor;
  private @Nullable Unwrapped wrapping;

  private Opener(IoContext context, ByteSource source, @Nullable Path folder) {
    this.context = context;
    this.folder = folder;
    decoders = new Decoders(context);
    insisted = context.options().format().orElse(null);
    input = context.open(source);
    cursor = input.cursor(0);
  }

  /** Opens a folder, a file or a named pipe. */
  public static Container open(IoContext context, Path path) throws IOException {
    if (!Files.isDirectory(path)) {
      Path folder = Files.isRegularFile(path) ? path.resolveSibling("") : null;
      return new Opener(context, ByteSource.open(path), folder).openOrClose();
    }
    DirectoryStorage.Member toc = DirectoryStorage.find(path, MemberNames.TOC);
    if (toc == null) {
      throw Diagnosis.ofFolder(path);
    }
    return new Opener(context, ByteSource.open(toc.path()), path).openOrClose();
  }

  /** Takes charge of the source, also when it fails. */
  public static Container open(IoContext context, ByteSource source) throws IOException {
    return new Opener(context, source, null).openOrClose();
  }

  private Container openOrClose() throws IOException {
    boolean opened = false;
    try {
      Container container = open();
      opened = true;
      return container;
    } catch (CorruptArchiveException e) {
      throw wrapping == null ? e : wrapping.explain(e);
    } finally {
      if (!opened) {
        input.close();
        decoders.close();
      }
    }
  }

  private Container open() throws IOException {
    String head = head(HEAD_BYTES);
    if (!head.startsWith(MAGIC) && !TarMembers.startsTar(head)) {
      unwrap();
      head = head(HEAD_BYTES);
    }
    boolean tar = !head.startsWith(MAGIC) && TarMembers.startsTar(head);
    if (!head.startsWith(MAGIC) && !tar) {
      throw notAnArchive();
    }
    Diagnosis.refuseConvertedLineEnds(input.name(), head);
    if (tar) {
      return openTar();
    }
    Toc toc = readToc(cursor.stream(), input.name());
    return toc.header().custom() ? openCustom(toc) : openDirectory(toc);
  }

  private void unwrap() throws IOException {
    Codec codec = Codec.ofFile(cursor.peek(HEAD_BYTES));
    if (codec != Codec.NONE) {
      wrapping = new Unwrapped(input, decoders.decode(codec, new StoredFile(input, cursor)));
      input = context.open(wrapping);
      cursor = input.cursor(0);
    }
  }

  private PgleapException notAnArchive() throws IOException {
    String head = head(DIAGNOSIS_BYTES);
    CorruptArchiveException damage = wrapping == null ? null : wrapping.damage();
    return damage != null
        ? damage
        : Diagnosis.ofFile(input.name(), head, insisted == ArchiveFormat.CUSTOM);
  }

  private Container openCustom(Toc toc) throws IOException {
    require(ArchiveFormat.CUSTOM);
    DataArea area = DataArea.open(input, cursor, toc);
    Storage storage = new CustomStorage(input, toc, area);
    return new DecodingContainer(
        input.name(), ArchiveFormat.CUSTOM, toc, area::followsToc, storage, decoders, wrapping);
  }

  private Container openDirectory(Toc toc) throws IOException {
    require(ArchiveFormat.DIRECTORY);
    if (folder == null) {
      throw new PgleapException(
          input.name() + " is the toc.dat of a directory archive, without its data files",
          "name the archive's folder; a directory archive cannot be read from a pipe or a URL");
    }
    boolean ended = cursor.read() < 0;
    if (wrapping != null) {
      wrapping.finish();
    }
    cursor.close();
    input.close();
    Storage storage = new DirectoryStorage(folder, toc, context, decoders);
    String name = folder.toString().isEmpty() ? "." : folder.toString();
    return new DecodingContainer(
        name, ArchiveFormat.DIRECTORY, toc, () -> ended, storage, decoders, null);
  }

  private Container openTar() throws IOException {
    require(ArchiveFormat.TAR);
    TarMembers members = new TarMembers(input.name(), cursor);
    enterToc(members);
    ByteRuns text =
        new ByteRuns() {
          @Override
          public @Nullable ByteBuffer next() throws IOException {
            return members.read("the table of contents");
          }

          @Override
          public void close() {}
        };
    InputStream member = new RunsStream(text);
    Toc toc = readToc(member, input.name() + " (toc.dat)");
    boolean ended = member.read() < 0;
    if (toc.header().custom()) {
      throw members.damaged("expected format (3) differs from format found in file (1)");
    }
    Storage storage =
        input.forwardOnly()
            ? new PipedTar(input, members, toc)
            : new SeekableTar(input, cursor, toc);
    return new DecodingContainer(
        input.name(), ArchiveFormat.TAR, toc, () -> ended, storage, decoders, wrapping);
  }

  private void enterToc(TarMembers members) throws IOException {
    for (TarMembers.Member member; (member = members.peek()) != null; members.skip(member)) {
      if (member.name().equals(MemberNames.TOC)) {
        members.enter(member);
        return;
      }
      Diagnosis.refuseForeignTar(input.name(), member.name(), input.forwardOnly());
    }
    throw Diagnosis.ofTarWithoutToc(input.name());
  }

  private Toc readToc(InputStream in, String file) throws IOException {
    return TocReader.read(in, file, context.options().messages());
  }

  private void require(ArchiveFormat found) throws PgleapException {
    if (insisted != null && insisted != found) {
      throw Diagnosis.ofOtherFormat(input.name(), insisted, found);
    }
  }

  private String head(int bytes) throws IOException {
    return new String(cursor.peek(bytes), Encoding.RAW);
  }
}
