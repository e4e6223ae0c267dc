/** A Spark data source for pg_dump archives. Start at {@link dev.pgleap.spark.PgleapSource}. */
package dev.pgleap.spark;
