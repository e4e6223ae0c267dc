package dev.pgleap.export;

import dev.pgleap.api.Damage;
import dev.pgleap.api.ExtractFormat;
import dev.pgleap.api.ExtractOptions;
import dev.pgleap.api.ExtractResult;
import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.api.PgleapException;
import dev.pgleap.codec.Compressors;
import dev.pgleap.format.Container;
import dev.pgleap.rows.Utf8Text;
import dev.pgleap.sql.Encoding;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;

/** Writes tables in the form that the options ask for. */
final class TableOutput {
  private final Container container;
  private final ExtractOptions options;
  private final boolean asStored;

  record Result(long rows, List<Damage> damage) implements ExtractResult {}

  /** Fails, before anything is read or written, if these tables cannot be written so. */
  TableOutput(
      Container container, List<StoredTable> tables, ExtractOptions options, MessageListener log)
      throws PgleapException {
    this.container = container;
    this.options = options;
    ExtractFormat format = options.format();
    // SQL_ASCII declares no encoding, and COPY text is the one format that can hold any bytes.
    Encoding encoding = container.toc().encoding();
    asStored = format == ExtractFormat.COPY && encoding.name().equals(Encoding.SQL_ASCII.name());
    if (!asStored) {
      Utf8Text.requireConvertible(container.name(), encoding);
    }
    if (format == ExtractFormat.PARQUET) {
      requireParquet();
    }
    for (String column : options.textColumns()) {
      if (tables.stream().noneMatch(table -> table.columns().contains(column))) {
        throw new PgleapException(
            "%s: there is no column \"%s\" to write as text".formatted(container.name(), column),
            "give the name without quotes or table, as pgleap inspect --json shows it");
      }
    }
    List<String> untyped =
        tables.stream().filter(table -> !table.typed()).map(StoredTable::name).toList();
    if (!untyped.isEmpty() && (format == ExtractFormat.JSONL || format == ExtractFormat.PARQUET)) {
      String what =
          tables.size() == 1
              ? "the table's definition"
              : "the definitions of " + String.join(", ", untyped);
      log.report(
          Message.warning(
              "the archive lacks " + what + ", so all values are written as strings", null));
    }
  }

  private static void requireParquet() throws PgleapException {
    try {
      ClassLoader loader = TableOutput.class.getClassLoader();
      Class<?> library =
          Class.forName("org.apache.parquet.hadoop.ColumnChunkPageWriteStore", false, loader);
      // Parquet's jars share packages, so they can only be on the class path.
      TableOutput.class.getModule().addReads(library.getModule());
    } catch (ClassNotFoundException e) {
      throw new PgleapException(
          "writing Parquet needs Apache Parquet's library",
          "put org.apache.parquet:parquet-hadoop on the class path",
          e);
    }
  }

  /** The rows of a table, in the encoding that {@link #write} needs. */
  SessionRows rows(Reading reading, StoredTable table, int job, boolean alone) {
    return new SessionRows(reading, table, asStored, job, alone);
  }

  /** Closes the rows. The stream is flushed and left open. */
  Result write(
      StoredTable stored, SessionRows rows, OutputStream out, int jobs, Misfit.Handler misfits)
      throws IOException {
    StoredTable table = stored.withText(options.textColumns());
    Unclosed target = new Unclosed(out);
    try (TableReader reader = table.reader(container, rows);
        OutputStream sink = Compressors.around(target, options.compression())) {
      long count = 0;
      try {
        RowWriter writer = writer(table, sink, jobs, misfits);
        for (; reader.next(); count++) {
          writer.write(reader);
        }
        writer.flush();
      } catch (IOException | RuntimeException | Error e) {
        target.abandoned = true;
        throw e;
      }
      return new Result(count, rows.damage());
    }
  }

  private RowWriter writer(StoredTable table, OutputStream out, int jobs, Misfit.Handler misfits)
      throws IOException {
    return switch (options.format()) {
      case CSV -> new CsvWriter(out, table, options.spreadsheet());
      case JSONL -> new JsonLinesWriter(out, table);
      case COPY -> new CopyTextWriter(out, table);
      case PARQUET -> new ParquetWriter(out, table, jobs, misfits);
    };
  }

  /** After a failure it drops a compressor's last bytes, which would make the output look whole. */
  private static final class Unclosed extends FilterOutputStream {
    boolean abandoned;

    Unclosed(OutputStream out) {
      super(out);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      if (!abandoned) {
        out.write(bytes, offset, length);
      }
    }

    @Override
    public void close() throws IOException {
      if (!abandoned) {
        flush();
      }
    }
  }
}
