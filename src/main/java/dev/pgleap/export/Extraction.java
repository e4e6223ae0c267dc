package dev.pgleap.export;

import dev.pgleap.api.Damage;
import dev.pgleap.api.ExtractFormat;
import dev.pgleap.api.ExtractOptions;
import dev.pgleap.api.ExtractResult;
import dev.pgleap.api.Message;
import dev.pgleap.api.PgleapException;
import dev.pgleap.api.RowReader;
import dev.pgleap.catalog.Catalog;
import dev.pgleap.format.Container;
import dev.pgleap.io.Failures;
import dev.pgleap.io.WholeFile;
import dev.pgleap.progress.Observers;
import dev.pgleap.rows.TocCheck;
import dev.pgleap.sql.Encoding;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gets one table's rows out of an archive, with no server. */
public final class Extraction {
  static final String RAW_BYTES_HINT =
      "a script keeps the bytes as they are: pgleap -a -t TABLE -f FILE ARCHIVE";

  private final Container container;
  private final StoredTable table;
  private final Observers observers;

  private record Result(long rows, List<Damage> damage) implements ExtractResult {}

  /** Fails, saying why, unless the name is that of one table whose rows can be extracted. */
  public Extraction(Container container, Catalog catalog, String tableName, Observers observers)
      throws PgleapException {
    this.container = container;
    this.table = new TableLookup(catalog, container.name(), observers.messages()).find(tableName);
    this.observers = observers;
  }

  public RowReader rows() throws IOException {
    return new TableReader(container, table, charsetToConvert(), false, observers);
  }

  public ExtractResult writeTo(Path file, ExtractOptions options) throws IOException {
    if (Files.exists(file) && !Files.isRegularFile(file)) {
      try (OutputStream device = Files.newOutputStream(file)) {
        return writeTo(device, options);
      } catch (PgleapException e) {
        throw e;
      } catch (IOException e) {
        throw new PgleapException(
            "could not write \"" + file + "\": " + Failures.reason(e), null, e);
      }
    }
    List<ExtractResult> result = new ArrayList<>();
    WholeFile.write(
        file,
        (channel, temporary) -> result.add(writeTo(Channels.newOutputStream(channel), options)));
    return result.get(0);
  }

  public ExtractResult writeTo(OutputStream out, ExtractOptions options) throws IOException {
    // SQL_ASCII declares no encoding, and COPY text is the one format that can hold any bytes.
    boolean asStored = options.format() == ExtractFormat.COPY && hasEncoding(Encoding.SQL_ASCII);
    if (!table.typed() && options.format() == ExtractFormat.JSONL) {
      String text =
          "the archive lacks the table's definition, so all values are written as strings";
      observers.messages().report(Message.warning(text, null));
    }
    Charset charset = asStored ? null : charsetToConvert();
    try (TableReader reader =
        new TableReader(container, table, charset, options.salvage(), observers)) {
      RowWriter writer =
          switch (options.format()) {
            case CSV -> new CsvWriter(out, table, options.spreadsheet());
            case JSONL -> new JsonLinesWriter(out, table);
            case COPY -> new CopyTextWriter(out, table);
          };
      long rows = 0;
      for (; reader.next(); rows++) {
        writer.write(reader);
      }
      writer.flush();
      List<Damage> damage = new ArrayList<>(reader.damage());
      damage.addAll(TocCheck.findings(container));
      return new Result(rows, List.copyOf(damage));
    }
  }

  private @Nullable Charset charsetToConvert() throws PgleapException {
    if (hasEncoding(Encoding.UTF8)) {
      return null;
    }
    Encoding encoding = container.toc().encoding();
    String problem = container.name() + ": cannot convert " + encoding.name() + " to UTF-8";
    return encoding.charset().orElseThrow(() -> new PgleapException(problem, RAW_BYTES_HINT));
  }

  private boolean hasEncoding(Encoding encoding) {
    return container.toc().encoding().name().equals(encoding.name());
  }
}
