package dev.pgleap.spark;

import org.apache.spark.sql.SparkSession;

/** For fixtures/bench/run: reads every value of a table, with a task for each core that it has. */
public final class ScanBenchmark {
  private ScanBenchmark() {}

  /** Takes the table and the archive. */
  public static void main(String[] arguments) {
    SparkSession spark =
        SparkSession.builder()
            .master("local[*]")
            .config("spark.ui.enabled", false)
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.driver.bindAddress", "127.0.0.1")
            .getOrCreate();
    spark
        .read()
        .format("pgleap")
        .option("table", arguments[0])
        .load(arguments[1])
        .write()
        .format("noop")
        .mode("append")
        .save();
    spark.stop();
  }
}
