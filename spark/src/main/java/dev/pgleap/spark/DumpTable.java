package dev.pgleap.spark;

import dev.pgleap.api.ColumnType;
import dev.pgleap.api.TableSplit;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.connector.catalog.MetadataColumn;
import org.apache.spark.sql.connector.catalog.SupportsMetadataColumns;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** One table of one or more archives, whose rows have been located. */
final class DumpTable implements SupportsRead, SupportsMetadataColumns {
  private final String name;
  private final Configuration hadoop;
  private final List<DumpPartition> partitions;

  /** The columns that any of the archives has, each with a type that fits them all. */
  private final Map<String, ColumnType> types = new LinkedHashMap<>();

  private DumpTable(SourceOptions options, Configuration hadoop, List<DumpPartition> partitions) {
    this.name = options.table();
    this.hadoop = hadoop;
    this.partitions = partitions;
    for (DumpPartition partition : partitions) {
      TableSplit split = partition.split();
      for (int column = 0; column < split.columns().size(); column++) {
        ColumnType type = SparkTypes.readable(split.types().get(column));
        types.merge(split.columns().get(column), type, SparkTypes::wider);
      }
    }
    for (String column : options.textColumns()) {
      if (types.replace(column, ColumnType.TEXT) == null) {
        throw new IllegalArgumentException(
            "textColumns names \"%s\", but %s has %s".formatted(column, name, types.keySet()));
      }
    }
  }

  static DumpTable locate(SourceOptions options) throws IOException {
    Configuration hadoop = options.hadoop();
    return new DumpTable(options, hadoop, Dumps.locate(options, hadoop));
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  @SuppressWarnings("deprecation") // Spark 4.0 has no default for it.
  public StructType schema() {
    StructType schema = new StructType();
    for (Map.Entry<String, ColumnType> column : types.entrySet()) {
      schema = schema.add(column.getKey(), SparkTypes.of(column.getValue()));
    }
    return schema;
  }

  @Override
  public Set<TableCapability> capabilities() {
    return Set.of(TableCapability.BATCH_READ);
  }

  @Override
  public MetadataColumn[] metadataColumns() {
    String free = "_file";
    while (types.keySet().stream().anyMatch(free::equalsIgnoreCase)) {
      free = '_' + free;
    }
    return new MetadataColumn[] {new FileColumn(free, DataTypes.StringType)};
  }

  @Override
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
    return new DumpScan(partitions, types, hadoop, schema());
  }

  private record FileColumn(String name, DataType dataType) implements MetadataColumn {}
}
