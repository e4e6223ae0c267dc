package dev.pgleap.export;

import dev.pgleap.api.Damage;
import dev.pgleap.api.ExtractFormat;
import dev.pgleap.api.ExtractOptions;
import dev.pgleap.api.ExtractResult;
import dev.pgleap.api.PgleapException;
import dev.pgleap.api.RowReader;
import dev.pgleap.api.TableSplit;
import dev.pgleap.catalog.Catalog;
import dev.pgleap.format.Container;
import dev.pgleap.io.Failures;
import dev.pgleap.io.WholeFile;
import dev.pgleap.progress.Observers;
import dev.pgleap.rows.TocCheck;
import dev.pgleap.rows.Utf8Text;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Gets one table's rows out of an archive, with no server. */
public final class Extraction {
  private final Container container;
  private final StoredTable table;
  private final Observers observers;

  /** Fails, saying why, unless the name is that of one table whose rows can be extracted. */
  public Extraction(Container container, Catalog catalog, String tableName, Observers observers)
      throws IOException {
    this.container = container;
    this.table = new TableLookup(catalog, container, observers.messages()).find(tableName);
    this.observers = observers;
  }

  public RowReader rows() throws IOException {
    Utf8Text.requireConvertible(container.name(), container.toc().encoding());
    return table.reader(container, new SessionRows(begin(false), table, false, 0, true));
  }

  public List<TableSplit> splits(long maxBytes) throws IOException {
    if (maxBytes < 1) {
      throw new IllegalArgumentException("a split needs a size above 0");
    }
    Utf8Text.requireConvertible(container.name(), container.toc().encoding());
    return Splits.of(container, table, maxBytes);
  }

  public ExtractResult writeTo(Path file, ExtractOptions given) throws IOException {
    ExtractOptions options = given.forFile(file);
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
    if (options.format() == ExtractFormat.PARQUET && table.columns().isEmpty()) {
      throw new PgleapException(
          "%s: %s has no stored columns, and a Parquet file needs one"
              .formatted(container.name(), table.name()),
          "use another format");
    }
    TableOutput output = new TableOutput(container, List.of(table), options, observers.messages());
    SessionRows rows = output.rows(begin(options.salvage()), table, 0, true);
    ExtractResult written = output.write(table, rows, out, 1, Misfit.STOP);
    List<Damage> damage = new ArrayList<>(written.damage());
    damage.addAll(TocCheck.findings(container));
    return new TableOutput.Result(written.rows(), List.copyOf(damage));
  }

  private Reading begin(boolean salvage) throws IOException {
    return Reading.begin(container, table.data(), salvage, 1, observers);
  }
}
