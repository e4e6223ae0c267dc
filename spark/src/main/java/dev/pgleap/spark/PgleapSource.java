package dev.pgleap.spark;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableProvider;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.sources.DataSourceRegister;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/** {@code spark.read.format("pgleap").option("table", "public.orders").load(path)}. */
public final class PgleapSource implements TableProvider, DataSourceRegister {
  /** Spark asks for the schema and then for the table, and the archives are read once for both. */
  private @Nullable DumpTable inferred;

  @Override
  public String shortName() {
    return "pgleap";
  }

  @Override
  public StructType inferSchema(CaseInsensitiveStringMap options) {
    DumpTable table = locate(options);
    inferred = table;
    return table.schema();
  }

  @Override
  public Table getTable(StructType schema, Transform[] partitioning, Map<String, String> options) {
    DumpTable table = inferred;
    inferred = null;
    return table != null ? table : locate(new CaseInsensitiveStringMap(options));
  }

  private static DumpTable locate(CaseInsensitiveStringMap options) {
    try {
      return DumpTable.locate(new SourceOptions(options));
    } catch (IOException e) {
      throw new UncheckedIOException(Hints.withHint(e), e);
    }
  }
}
