package dev.pgleap.export;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.api.Damage;
import dev.pgleap.api.PgleapException;
import dev.pgleap.api.RowReader;
import dev.pgleap.format.Container;
import dev.pgleap.format.ReadPurpose;
import dev.pgleap.format.ReadSession;
import dev.pgleap.io.EntryData;
import dev.pgleap.progress.Observers;
import dev.pgleap.progress.ProgressMeter;
import dev.pgleap.progress.Stop;
import dev.pgleap.rows.CopyField;
import dev.pgleap.rows.CopyScanner;
import dev.pgleap.rows.FoundDamage;
import dev.pgleap.rows.RowCursor;
import dev.pgleap.rows.Utf8Text;
import dev.pgleap.rows.WholeRows;
import dev.pgleap.sql.Encoding;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Steps through the rows of a table and of its partitions, with columns in the table's order. */
final class TableReader implements RowReader {
  private static final ByteBuffer NULL_TEXT =
      ByteBuffer.wrap(new byte[] {'\\', 'N'}).order(ByteOrder.LITTLE_ENDIAN);

  private final ReadSession session;
  private final StoredTable table;
  private final @Nullable Charset convertFrom;
  private final boolean salvage;
  private final Iterator<StoredTable.Part> parts;
  private final List<Damage> damage = new ArrayList<>();
  private final Stop stop;
  private final ProgressMeter progress;
  private final CopyField absent = new CopyField();

  private @Nullable OpenPart open;
  private RowCursor cursor = new RowCursor(0);

  /** For each column its place in the current part's rows, or -1. */
  private int[] places = new int[0];

  private boolean onRow;

  /** Set by a failure or by closing: going on would pass over rows, and then report a sound end. */
  private boolean broken;

  private record OpenPart(StoredTable.Part part, CopyScanner scanner, WholeRows rows) {}

  /** With a null {@code convertFrom} the bytes are passed on as they are. */
  TableReader(
      Container container,
      StoredTable table,
      @Nullable Charset convertFrom,
      boolean salvage,
      Observers observers)
      throws IOException {
    this.table = table;
    this.convertFrom = convertFrom;
    this.salvage = salvage;
    this.parts = table.parts().iterator();
    List<TocEntry> entries = table.parts().stream().map(StoredTable.Part::data).toList();
    session = container.begin(entries, salvage ? ReadPurpose.SALVAGE : ReadPurpose.OUTPUT);
    stop = new Stop(observers);
    progress = new ProgressMeter(observers, 1, entries.size());
    progress.follow(session, entries);
  }

  @Override
  public List<String> columns() {
    return table.columns();
  }

  @Override
  public boolean next() throws IOException {
    onRow = false;
    onRow = cursor.next() || (nextRun() && cursor.next());
    return onRow;
  }

  /** A field of the current row. Each call reuses the same view. */
  CopyField field(int column) {
    int place = places[column];
    return place < 0 ? absent.view(NULL_TEXT, 0, 2) : cursor.field(place);
  }

  @Override
  public @Nullable String get(int column) {
    if (!onRow) {
      throw new IllegalStateException("there is no current row");
    }
    CopyField value = field(column);
    if (value.isNull()) {
      return null;
    }
    byte[] bytes = new byte[value.storedLength()];
    return new String(bytes, 0, value.read(bytes, 0, bytes.length), UTF_8);
  }

  @Override
  public @Nullable String get(String column) {
    int index = columns().indexOf(column);
    if (index < 0) {
      throw new IllegalArgumentException("no column \"" + column + "\" among " + columns());
    }
    return get(index);
  }

  List<Damage> damage() {
    return List.copyOf(damage);
  }

  @Override
  public void close() throws IOException {
    broken = true;
    onRow = false;
    try (session;
        progress) {
      closePart();
    }
  }

  private void closePart() throws IOException {
    cursor = new RowCursor(0);
    OpenPart closing = open;
    open = null;
    if (closing != null) {
      closing.rows().close();
    }
  }

  private boolean nextRun() throws IOException {
    if (broken) {
      throw new PgleapException("the row reader has failed or is closed", null);
    }
    broken = true;
    boolean found = readRun();
    broken = false;
    return found;
  }

  private boolean readRun() throws IOException {
    while (open != null || parts.hasNext()) {
      stop.check();
      StoredTable.Part part = open != null ? open.part() : parts.next();
      try {
        if (open == null) {
          open = open(part);
        }
        ByteBuffer rows = open.rows().next();
        if (rows != null) {
          cursor.start(rows);
          return true;
        }
      } catch (CorruptArchiveException e) {
        if (!salvage) {
          throw e;
        }
        damage.add(FoundDamage.in(session.toc(), part.data(), e, rowsOfPart()));
      } catch (CharacterCodingException e) {
        throw notConvertible(part, e);
      }
      closePart();
      progress.countDone(1);
    }
    finish();
    return false;
  }

  private void finish() throws IOException {
    try {
      session.finish();
    } catch (CorruptArchiveException e) {
      if (!salvage) {
        throw e;
      }
      if (damage.isEmpty()) {
        damage.add(FoundDamage.outsideData(e));
      }
    }
  }

  private OpenPart open(StoredTable.Part part) throws IOException {
    places = part.places().stream().mapToInt(Integer::intValue).toArray();
    cursor = new RowCursor(part.width());
    progress.show(0, session.toc(), part.data());
    CopyScanner scanner = new CopyScanner(part.width());
    EntryData text = session.openRowsAhead(part.data(), 0);
    EntryData utf8 = convertFrom == null ? text : new Utf8Text(text, convertFrom);
    return new OpenPart(part, scanner, new WholeRows(utf8, scanner));
  }

  private long rowsOfPart() {
    return open == null ? 0 : open.scanner().rows();
  }

  private PgleapException notConvertible(StoredTable.Part part, CharacterCodingException cause) {
    Encoding encoding = session.toc().encoding();
    return new PgleapException(
        "%s: row %s of %s has bytes that cannot be converted from %s to UTF-8"
            .formatted(
                session.container().name(),
                rowsOfPart() + 1,
                session.toc().displayName(part.data()),
                encoding.name()),
        Extraction.RAW_BYTES_HINT,
        cause);
  }
}
