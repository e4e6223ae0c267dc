package dev.pgleap.spark;

import dev.pgleap.api.ColumnType;
import dev.pgleap.api.PgleapException;
import dev.pgleap.api.RowReader;
import dev.pgleap.api.TableSplit;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.unsafe.types.UTF8String;

/** A task's work: the rows of one split, of which only the wanted columns are parsed. */
final class SplitReader implements PartitionReader<InternalRow> {
  private static final int SHOWN_CHARS = 40;

  private final String archive;
  private final RowReader rows;
  private final ColumnType[] types;

  /** For each wanted column its place in the split; -1 if its value never changes. */
  private final int[] places;

  private final GenericInternalRow row;

  /** A wanted column that the table lacks is the one for the file. */
  SplitReader(
      DumpPartition partition,
      List<String> wanted,
      Map<String, ColumnType> ofTable,
      Configuration hadoop)
      throws IOException {
    archive = partition.archive();
    TableSplit split = partition.split();
    types = split.columns().stream().map(ofTable::get).toArray(ColumnType[]::new);
    places = wanted.stream().mapToInt(split.columns()::indexOf).toArray();
    row = new GenericInternalRow(places.length);
    for (int column = 0; column < places.length; column++) {
      if (!ofTable.containsKey(wanted.get(column))) {
        row.update(column, UTF8String.fromString(archive));
      }
    }
    HadoopFile file = HadoopFile.at(new Path(partition.file()), hadoop);
    if (file.modified() != partition.modified()) {
      throw new PgleapException(archive + " has changed since it was loaded", "load it again");
    }
    rows = split.open(file, List.of(types));
  }

  @Override
  public boolean next() throws IOException {
    if (!rows.next()) {
      return false;
    }
    for (int column = 0; column < places.length; column++) {
      int place = places[column];
      if (place >= 0) {
        convert(place, column);
      }
    }
    return true;
  }

  private void convert(int place, int column) throws PgleapException {
    try {
      Object value = rows.value(place);
      row.update(column, value == null ? null : SparkTypes.internal(value, types[place]));
    } catch (IOException | ArithmeticException e) {
      String text = String.valueOf(rows.get(place));
      String name = rows.columns().get(place);
      throw new PgleapException(
          "%s: column \"%s\" has %s, which %s cannot hold; read it with .option(\"textColumns\", \"%s\")"
              .formatted(
                  archive,
                  name,
                  text.length() > SHOWN_CHARS ? text.substring(0, SHOWN_CHARS) + "..." : text,
                  SparkTypes.of(types[place]).sql(),
                  name),
          null,
          e);
    }
  }

  @Override
  public InternalRow get() {
    return row;
  }

  @Override
  public void close() throws IOException {
    rows.close();
  }
}
