package dev.pgleap.compare;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.pgleap.api.PgleapException;
import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.Column;
import dev.pgleap.format.Container;
import dev.pgleap.format.LargeObjects;
import dev.pgleap.format.ReadPurpose;
import dev.pgleap.format.ReadSession;
import dev.pgleap.io.ByteRuns;
import dev.pgleap.io.EntryData;
import dev.pgleap.progress.ProgressMeter;
import dev.pgleap.progress.Stop;
import dev.pgleap.rows.CopyScanner;
import dev.pgleap.rows.InsertRows;
import dev.pgleap.rows.TocCheck;
import dev.pgleap.rows.Utf8Text;
import dev.pgleap.rows.WholeRows;
import dev.pgleap.sql.ColumnList;
import dev.pgleap.sql.Encoding;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** An archive as one side. */
final class ArchiveSide implements Side {
  private final Container container;
  private final @Nullable Charset convertFrom;
  private final Catalog catalog;
  private final Stop stop;
  private @Nullable ReadSession session;

  /** Gives its text in UTF-8 if {@code recoded} is set, and else as it is stored. */
  ArchiveSide(Container container, boolean recoded, Stop stop) throws IOException {
    TocCheck.requireWhole(container);
    this.container = container;
    this.stop = stop;
    Toc toc = container.toc();
    Encoding encoding = toc.encoding();
    if (recoded && !encoding.name().equals(Encoding.UTF8.name())) {
      convertFrom = encoding.charset().orElseThrow(this::notConvertible);
      toc = new Toc(toc.header(), toc.entries().stream().map(this::inUtf8).toList(), toc.layout());
    } else {
      convertFrom = null;
    }
    catalog = Catalog.onDemand(toc).get();
  }

  @Override
  public Catalog catalog() {
    return catalog;
  }

  @Override
  public boolean hasDefinitions() {
    return true;
  }

  @Override
  public boolean hasLongFloats() {
    String version = container.toc().header().serverVersion();
    return version != null && version.matches("(?s)([789]|1[01])(\\D.*)?");
  }

  @Override
  public int begin(List<TocEntry> data, int jobs, ProgressMeter progress) throws IOException {
    List<TocEntry> stored = data.stream().map(this::stored).toList();
    session = container.begin(stored, ReadPurpose.OUTPUT);
    progress.followToo(session, stored);
    return session.forwardOnly() ? 1 : jobs;
  }

  @Override
  public @Nullable List<String> fields(TocEntry data) {
    List<String> listed = ColumnList.ofCopy(data.copyStatement(), catalog.toc().encoding());
    TocEntry table = catalog.whole(data);
    if (listed.isEmpty() && table != null) {
      return catalog.columns(table).stream()
          .filter(it -> !it.generated())
          .map(Column::name)
          .toList();
    }
    return data.copyStatement().isEmpty() ? null : listed;
  }

  @Override
  public Text open(TocEntry data, List<String> expected, int job) throws IOException {
    EntryData text = session().openRowsAhead(stored(data), 0);
    List<String> fields = expected;
    if (data.copyStatement().isEmpty()) {
      InsertRows inserts = new InsertRows(text, container.toc());
      text = inserts;
      try {
        fields = fieldsOf(inserts, expected);
      } catch (IOException e) {
        inserts.close();
        throw e;
      }
    }
    EntryData converted = convertFrom == null ? text : new Utf8Text(text, convertFrom);
    return new Text(new WholeRows(converted, new CopyScanner(fields.size())), fields);
  }

  private List<String> fieldsOf(InsertRows inserts, List<String> expected) throws IOException {
    if (!inserts.columns().isEmpty()) {
      return inserts.columns().stream()
          .map(name -> convertFrom == null ? name : inUtf8(name))
          .toList();
    }
    return inserts.width() == 0 || inserts.width() == expected.size()
        ? expected
        : IntStream.rangeClosed(1, inserts.width()).mapToObj(String::valueOf).toList();
  }

  @Override
  public void largeObjects(TocEntry data, int job, RowSet.Writer rows) throws IOException {
    try (LargeObjects objects = session().openLargeObjects(stored(data))) {
      for (long oid; (oid = objects.nextOid()) != 0; ) {
        ContentsDigest digest = new ContentsDigest();
        try (ByteRuns contents = objects.contents()) {
          for (ByteBuffer run; (run = contents.next()) != null; ) {
            stop.check();
            digest.add(run);
          }
        }
        digest.writeRow(oid, rows);
      }
    }
  }

  @Override
  public List<String> sequenceValues(List<TocEntry> entries) {
    return entries.stream().map(TocEntry::definition).toList();
  }

  @Override
  public void finish() throws IOException {
    session().finish();
    session().checkWrapping();
  }

  @Override
  public void close() throws IOException {
    if (session != null) {
      session.close();
    }
  }

  private ReadSession session() {
    return Objects.requireNonNull(session);
  }

  private TocEntry stored(TocEntry entry) {
    return Objects.requireNonNull(container.toc().find(entry.dumpId()));
  }

  private TocEntry inUtf8(TocEntry entry) {
    return entry.with(
        to -> {
          to.tag = inUtf8(to.tag);
          to.definition =
              entry.kind() == EntryKind.ENCODING
                  ? "SET client_encoding = 'UTF8';\n"
                  : inUtf8(to.definition);
          to.copyStatement = inUtf8(to.copyStatement);
          to.schema = to.schema == null ? null : inUtf8(to.schema);
          to.tablespace = to.tablespace == null ? null : inUtf8(to.tablespace);
          to.owner = to.owner == null ? null : inUtf8(to.owner);
        });
  }

  private String inUtf8(String raw) {
    return new String(container.toc().encoding().display(raw).getBytes(UTF_8), Encoding.RAW);
  }

  private PgleapException notConvertible() {
    return new PgleapException(
        "%s: cannot convert %s to UTF-8"
            .formatted(container.name(), container.toc().encoding().name()),
        "dump both sides in one encoding, with pg_dump -E");
  }
}
