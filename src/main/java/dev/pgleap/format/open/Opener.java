package dev.pgleap.format.open;

import dev.pgleap.api.ArchiveFormat;
import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.api.ReadOptions;
import dev.pgleap.codec.Codec;
import dev.pgleap.codec.Decoders;
import dev.pgleap.codec.Unwrapped;
import dev.pgleap.format.ArchiveFile;
import dev.pgleap.format.Container;
import dev.pgleap.format.Diagnosis;
import dev.pgleap.format.MemberNames;
import dev.pgleap.format.StoredFile;
import dev.pgleap.format.custom.CustomArchive;
import dev.pgleap.format.directory.DirectoryArchive;
import dev.pgleap.format.directory.Member;
import dev.pgleap.format.plain.PlainDump;
import dev.pgleap.format.plain.PlainScript;
import dev.pgleap.format.tar.TarFormat;
import dev.pgleap.io.ByteSource;
import dev.pgleap.io.Input;
import dev.pgleap.io.IoContext;
import dev.pgleap.io.IoSettings;
import dev.pgleap.store.LocalFolder;
import dev.pgleap.store.Location;
import dev.pgleap.store.Store;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.LongSupplier;
import org.apache.commons.io.function.IOSupplier;
import org.jspecify.annotations.Nullable;

/** Recognises an archive by its contents, whatever its name, and reads its table of contents. */
public final class Opener {
  private static final String MAGIC = "PGDMP";

  /** Holds a header and the first entry; a pipe is not asked for more before they are read. */
  private static final int HEAD_BYTES = 1024;

  /** How far to look into a file that is not an archive, to tell what it is. */
  private static final int DIAGNOSIS_BYTES = 64 << 10;

  private final ReadOptions options;
  private final IoContext context;

  public Opener(ReadOptions options) {
    this(options, System::nanoTime);
  }

  /** Takes the clock, in nanoseconds, by which the storage is measured. */
  public Opener(ReadOptions options, LongSupplier clock) {
    this.options = options;
    IoSettings settings =
        new IoSettings(
            options.prefetch(),
            options.directIo(),
            options.ioConcurrency(),
            options.ioCombineLimit(),
            options.probeCache());
    context = new IoContext(settings, clock, options.cancellation());
    options.skip().ifPresent(skip -> context.counters().usedSkip(skip.name()));
  }

  /** What the files that this opens share. */
  public IoContext context() {
    return context;
  }

  /** Opens a folder, a file or a named pipe. */
  public Container open(Path path) throws IOException {
    if (Files.isDirectory(path)) {
      return open(new LocalFolder(path));
    }
    Store folder = Files.isRegularFile(path) ? new LocalFolder(path.resolveSibling("")) : null;
    return open(ByteSource.open(path), folder);
  }

  public Container open(Location location) throws IOException {
    Store folder = location.folder();
    return location.file() == null ? open(folder) : open(folder.open(location.file()), folder);
  }

  public Container open(Store folder) throws IOException {
    Member toc = Member.find(folder, MemberNames.TOC);
    if (toc == null) {
      throw Diagnosis.ofFolder(folder);
    }
    return open(folder.openInOrder(toc.name()), folder);
  }

  /**
   * Takes charge of the source, also when it fails.
   *
   * @param folder where the data files are, should the source be a directory's toc.dat
   */
  public Container open(ByteSource source, @Nullable Store folder) throws IOException {
    Input input = context.open(source);
    ArchiveFile file = new ArchiveFile(input, input.cursor(0), new Decoders(context), null);
    Container container = null;
    try {
      ArchiveFile stored = file;
      Codec wrapper = wrapperOf(stored);
      file = wrapper == Codec.NONE ? stored : unwrapped(stored, wrapper);
      ArchiveFile unwrapped = file;
      container =
          recognise(file, folder, () -> new PlainScript(stored, wrapper, unwrapped, options));
      return checkedForDatabase(container);
    } catch (CorruptArchiveException e) {
      throw file.explain(e);
    } finally {
      if (container == null) {
        file.input().close();
        file.decoders().close();
      }
    }
  }

  /** An archive has one database, which may be named, as where it is compared with a cluster's. */
  private Container checkedForDatabase(Container container) throws IOException {
    String wanted = options.fromDatabase().orElse(null);
    if (wanted == null || container instanceof PlainDump) {
      return container;
    }
    Toc toc = container.toc();
    if (!toc.encoding().raw(wanted).equals(Optional.ofNullable(toc.header().database()))) {
      container.close();
      throw PlainDump.noSuchDatabase(container.name(), wanted, List.of());
    }
    return container;
  }

  private static Codec wrapperOf(ArchiveFile file) throws IOException {
    return TarFormat.recognises(file.head(HEAD_BYTES))
        ? Codec.NONE
        : Codec.ofFile(file.cursor().peek(HEAD_BYTES));
  }

  private static ArchiveFile unwrapped(ArchiveFile file, Codec codec) throws IOException {
    StoredFile stored = new StoredFile(file.input(), file.cursor());
    Unwrapped wrapping =
        new Unwrapped(file.input(), file.decoders().decodeAhead(codec, stored, true, 0));
    Input inner = file.input().context().open(wrapping);
    return new ArchiveFile(inner, inner.cursor(0), file.decoders(), wrapping);
  }

  private Container recognise(
      ArchiveFile file, @Nullable Store folder, IOSupplier<PlainScript> script) throws IOException {
    String name = file.input().name();
    String head = file.head(HEAD_BYTES);
    ArchiveFormat insisted = options.format().orElse(null);
    if (head.startsWith(MAGIC)) {
      Diagnosis.refuseConvertedLineEnds(name, head);
      Toc toc = TocReader.read(file.cursor().stream(), name, options.messages());
      boolean custom = toc.header().custom();
      Diagnosis.requireFormat(
          name, insisted, custom ? ArchiveFormat.CUSTOM : ArchiveFormat.DIRECTORY);
      return custom
          ? CustomArchive.open(file, toc, options)
          : DirectoryArchive.open(file, toc, folder);
    }
    if (TarFormat.recognises(head)) {
      Diagnosis.refuseConvertedLineEnds(name, head);
      Diagnosis.requireFormat(name, insisted, ArchiveFormat.TAR);
      return TarFormat.open(file, options.messages());
    }
    head = file.head(DIAGNOSIS_BYTES);
    if (Diagnosis.isScript(head)) {
      Diagnosis.requireFormat(name, insisted, ArchiveFormat.PLAIN);
      return new PlainDump(script.get(), options.fromDatabase().orElse(null));
    }
    throw Objects.requireNonNullElse(
        file.wrappingDamage(), Diagnosis.ofFile(name, head, insisted == ArchiveFormat.CUSTOM));
  }
}
