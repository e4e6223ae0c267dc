package dev.pgleap.spark;

import dev.pgleap.api.ColumnType;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.SupportsPushDownRequiredColumns;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.SerializableConfiguration;

/** One query's reading of a table. */
final class DumpScan implements SupportsPushDownRequiredColumns, Scan, Batch {
  private final List<DumpPartition> partitions;
  private final Map<String, ColumnType> types;
  private final Configuration hadoop;
  private StructType wanted;

  DumpScan(
      List<DumpPartition> partitions,
      Map<String, ColumnType> types,
      Configuration hadoop,
      StructType all) {
    this.partitions = partitions;
    this.types = types;
    this.hadoop = hadoop;
    wanted = all;
  }

  @Override
  public void pruneColumns(StructType required) {
    wanted = required;
  }

  @Override
  public Scan build() {
    return this;
  }

  @Override
  public StructType readSchema() {
    return wanted;
  }

  @Override
  public String description() {
    return "pgleap " + wanted.catalogString();
  }

  @Override
  public Batch toBatch() {
    return this;
  }

  @Override
  public InputPartition[] planInputPartitions() {
    return partitions.toArray(InputPartition[]::new);
  }

  @Override
  public PartitionReaderFactory createReaderFactory() {
    return new Readers(
        List.of(wanted.fieldNames()), Map.copyOf(types), new SerializableConfiguration(hadoop));
  }

  private record Readers(
      List<String> wanted, Map<String, ColumnType> types, SerializableConfiguration hadoop)
      implements PartitionReaderFactory {
    @Override
    public PartitionReader<InternalRow> createReader(InputPartition partition) {
      try {
        return new SplitReader((DumpPartition) partition, wanted, types, hadoop.value());
      } catch (IOException e) {
        throw new UncheckedIOException(Hints.withHint(e), e);
      }
    }
  }
}
