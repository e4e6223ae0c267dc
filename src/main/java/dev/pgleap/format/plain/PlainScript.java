package dev.pgleap.format.plain;

import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.api.PgleapException;
import dev.pgleap.api.ReadOptions;
import dev.pgleap.codec.Codec;
import dev.pgleap.format.ArchiveFile;
import dev.pgleap.format.Diagnosis;
import dev.pgleap.format.StoredFile;
import dev.pgleap.format.plain.entries.DumpParser;
import dev.pgleap.io.ByteRuns;
import dev.pgleap.io.ByteSource;
import dev.pgleap.io.Cursor;
import dev.pgleap.io.EntryData;
import dev.pgleap.io.FilteredData;
import dev.pgleap.io.Input;
import dev.pgleap.io.RunsStream;
import dev.pgleap.sql.Encoding;
import dev.pgleap.sql.EncodingNames;
import java.io.Closeable;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** An open file or pipe of plain SQL, and as much of it as has been parsed. */
public final class PlainScript implements Closeable {
  final ArchiveFile file;
  final ScriptText text;
  final DumpParser parser;
  final boolean crlf;
  private final ArchiveFile stored;
  private final Codec wrapper;
  private final @Nullable Charset utf16;
  private final boolean confirmed;
  private final Cursor parsed;
  private boolean begun;
  private @Nullable IOException failure;

  /** Takes the file as it is stored, and the same with that compression taken off. */
  public PlainScript(ArchiveFile stored, Codec wrapper, ArchiveFile file, ReadOptions options)
      throws IOException {
    this.stored = stored;
    this.wrapper = wrapper;
    this.file = file;
    String head = file.head(1024);
    crlf = head.indexOf('\r') >= 0;
    utf16 = Diagnosis.utf16Of(head);
    confirmed = options.sourceEncoding().isPresent();
    Encoding known = knownEncoding(options, utf16 != null || head.startsWith(Diagnosis.UTF8_MARK));
    Input input = utf16 == null ? file.input() : asText(file.cursor().stream());
    parsed = utf16 == null ? file.cursor() : input.cursor(0);
    if (stored.input().forwardOnly()) {
      text = new PipedText(input, parsed);
    } else if (input.forwardOnly()) {
      text = new DecodedText(input, parsed, this::decodeAgain);
    } else {
      text = new FileText(input, parsed, RowIndex.read(input, options));
    }
    parser = new DumpParser(parsed, name(), text, known);
  }

  public String name() {
    return stored.input().name();
  }

  /** Whether this is a pipe of which nothing has been parsed, so that it can still be streamed. */
  public synchronized boolean isUnreadPipe() {
    return text instanceof PipedText && !begun;
  }

  public boolean hasEnded() {
    return parser.hasEnded();
  }

  /** The stored bytes, or -1 for a pipe. */
  public long size() {
    return stored.input().size();
  }

  /** How many of the stored bytes the parser has come through; for progress, from any thread. */
  public long position() {
    return stored.cursor().position();
  }

  /**
   * Parses all of the script, once. The data of a pipe goes into a temporary file if it is kept.
   */
  public synchronized void parse(boolean keepData) throws IOException {
    if (!begun) {
      parseInstalment(keepData ? Long.MAX_VALUE : PipedText.NOTHING);
    } else if (failure != null) {
      throw failure;
    }
  }

  /** Gives up the data of a pipe so far, and parses on until about that many bytes of it wait. */
  public synchronized void parseInstalment(long dataBytes) throws IOException {
    begun = true;
    try {
      if (text instanceof PipedText piped) {
        piped.restart(dataBytes);
      }
      parser.parse();
    } catch (IOException e) {
      failure = e;
      throw e;
    }
  }

  /** Says that a pipe has been used up by its instalments, so that nothing reads what is left. */
  public synchronized void endInstalments() {
    if (text instanceof PipedText piped) {
      PgleapException gonePast = piped.giveUp();
      failure = hasEnded() ? failure : gonePast;
    }
  }

  /** What shows that the script is not all there. */
  public @Nullable CorruptArchiveException damage() {
    CorruptArchiveException found = parser.damage();
    return found == null ? file.wrappingDamage() : file.explain(found);
  }

  public void requireIndexable() throws PgleapException {
    if (!isSeekable()) {
      throw new PgleapException(
          name() + " cannot seek, so an index is of no use",
          "save the dump as UTF-8 without compression and index that, or repack it");
    }
  }

  public void writeIndex(Path target) throws IOException {
    RowIndex.write(target, file.input(), ((FileText) text).rowEnds());
  }

  boolean isSeekable() {
    return !file.input().forwardOnly() && utf16 == null;
  }

  @Override
  public void close() throws IOException {
    try (text) {
      file.input().close();
    }
  }

  /** An editor that writes a byte-order mark has converted the text, whatever that declares. */
  private static @Nullable Encoding knownEncoding(ReadOptions options, boolean unicode)
      throws PgleapException {
    String typed = options.sourceEncoding().orElse(null);
    if (typed == null || (unicode && EncodingNames.isUtf16(typed))) {
      return unicode ? Encoding.UTF8 : null;
    }
    String name = EncodingNames.typed(typed);
    if (unicode && !name.equals(Encoding.UTF8.name())) {
      throw new PgleapException(
          "--source-encoding: the file has been saved as Unicode, so it is not in " + name,
          "give UTF8, or dump again with pg_dump -f FILE");
    }
    return new Encoding(name);
  }

  private Input decodeAgain() throws IOException {
    Cursor cursor = stored.input().cursor(0);
    EntryData bytes =
        new FilteredData(new StoredFile(stored.input(), cursor)) {
          @Override
          public @Nullable ByteBuffer next() throws IOException {
            return source.next();
          }

          @Override
          public void close() {
            cursor.close();
          }
        };
    ByteRuns runs = file.decoders().decodeAhead(wrapper, bytes, true, 0);
    return asText(
        new FilterInputStream(new RunsStream(runs)) {
          @Override
          public void close() throws IOException {
            runs.close();
          }
        });
  }

  private Input asText(InputStream bytes) throws IOException {
    InputStream utf8 = utf16 == null ? bytes : Utf16Text.asUtf8(bytes, utf16, name(), confirmed);
    return file.input().context().open(ByteSource.of(utf8, name()));
  }
}
