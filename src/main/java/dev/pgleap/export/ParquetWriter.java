package dev.pgleap.export;

import dev.pgleap.api.PgleapException;
import dev.pgleap.rows.value.ArrayText;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnWriteStore;
import org.apache.parquet.column.ColumnWriter;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.hadoop.ColumnChunkPageWriteStore;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/** Writes Parquet, in row groups that fit a share of the heap. */
final class ParquetWriter implements RowWriter {
  private static final long MAX_GROUP_BYTES = 64 << 20;
  private static final int MAX_GROUP_ROWS = 1_000_000;

  /** A row's bytes are held several times over: as text, as a page, and compressed. */
  private static final int COPIES_OF_A_ROW = 6;

  /** The library keeps each group's bounds whole until the footer, so longer values get none. */
  private static final int MAX_BOUND_BYTES = 4 << 10;

  private final ParquetColumn[] columns;
  private final boolean[] bounded;
  private final MessageType schema;
  private final ParquetFile file;
  private final Misfit.Handler misfits;
  private final long groupBytes;
  private final long maxRowBytes;
  private @Nullable Group group;

  /** One of so many jobs, which share the heap. */
  ParquetWriter(OutputStream out, StoredTable table, int jobs, Misfit.Handler misfits)
      throws IOException {
    this.misfits = misfits;
    FieldText fields = new FieldText();
    ArrayText array = new ArrayText();
    columns = new ParquetColumn[table.columns().size()];
    bounded = new boolean[columns.length];
    List<Type> types = new ArrayList<>();
    for (int column = 0; column < columns.length; column++) {
      columns[column] = new ParquetColumn(table.types().get(column), fields, array);
      bounded[column] = columns[column].isOrdered();
      types.add(columns[column].schema(table.columns().get(column)));
    }
    schema = new MessageType("schema", types);
    file = new ParquetFile(out, schema);
    long heap = Runtime.getRuntime().maxMemory();
    groupBytes = Math.min(MAX_GROUP_BYTES, heap / 5 / jobs);
    maxRowBytes = Math.min(heap / COPIES_OF_A_ROW, 1L << 30);
  }

  @Override
  public void write(TableReader row) throws IOException {
    int rowBytes = row.storedLength();
    if (rowBytes > MAX_BOUND_BYTES) {
      prepareForLong(row);
    }
    Group open = group == null ? new Group() : group;
    group = open;
    for (int column = 0; column < columns.length; column++) {
      if (!columns[column].write(row.field(column), open.writers[column])) {
        misfits.found(row, column);
      }
    }
    if (open.endRowAndIsFull(rowBytes)) {
      endGroup();
    }
  }

  @Override
  public void flush() throws IOException {
    endGroup();
    file.end();
  }

  private void prepareForLong(TableReader row) throws IOException {
    if (row.storedLength() > maxRowBytes) {
      long megabytes = (row.storedLength() >> 20) + 1L;
      throw new PgleapException(
          "%s has %s MB, which is too much to write as Parquet in this heap"
              .formatted(row.describeRow(), megabytes),
          "set JAVA_OPTS=-Xmx%sm, or use another format, which takes rows of any size"
              .formatted(megabytes * (COPIES_OF_A_ROW + 1)));
    }
    for (int column = 0; column < columns.length; column++) {
      if (bounded[column] && row.field(column).storedLength() > MAX_BOUND_BYTES) {
        bounded[column] = false;
        endGroup();
      }
    }
    if (row.storedLength() > groupBytes / 4) {
      endGroup();
    }
  }

  private void endGroup() throws IOException {
    Group ending = group;
    group = null;
    if (ending != null) {
      ending.store.flush();
      file.addGroup(ending.pages, ending.rows);
      ending.store.close();
    }
  }

  private ParquetProperties properties() {
    // An entry of a dictionary takes many times its size in the heap.
    long share = groupBytes / columns.length;
    ParquetProperties.Builder properties =
        ParquetProperties.builder()
            .withPageSize((int) Math.max(1 << 10, Math.min(512 << 10, share / 4)))
            .withDictionaryPageSize((int) Math.max(1 << 8, Math.min(256 << 10, share / 16)))
            .withMinRowCountForPageSizeCheck(10)
            .withSizeStatisticsEnabled(false);
    List<ColumnDescriptor> leaves = schema.getColumns();
    for (int column = 0; column < columns.length; column++) {
      if (!bounded[column]) {
        properties.withStatisticsEnabled(String.join(".", leaves.get(column).getPath()), false);
      }
    }
    return properties.build();
  }

  private final class Group {
    final ColumnChunkPageWriteStore pages;
    final ColumnWriteStore store;
    final ColumnWriter[] writers;
    int rows;

    /** Bytes of text since the buffers were last measured. */
    private long unmeasured;

    Group() {
      ParquetProperties properties = properties();
      pages = file.newPages(properties);
      store = properties.newColumnWriteStore(schema, pages);
      writers =
          schema.getColumns().stream().map(store::getColumnWriter).toArray(ColumnWriter[]::new);
    }

    boolean endRowAndIsFull(int rowBytes) {
      store.endRecord();
      unmeasured += rowBytes;
      if (++rows < MAX_GROUP_ROWS && unmeasured < groupBytes / 32) {
        return false;
      }
      boolean hugeRow = unmeasured > groupBytes / 4;
      unmeasured = 0;
      return hugeRow || rows == MAX_GROUP_ROWS || store.getBufferedSize() > groupBytes;
    }
  }
}
