package dev.pgleap.api;

/** The forms in which a table's rows can be extracted. */
public enum ExtractFormat {
  /** What the server's {@code COPY ... (FORMAT csv, HEADER)} writes. */
  CSV,
  /** A JSON object per line, with numbers, booleans, JSON values and NULL typed. */
  JSONL,
  /** COPY's text format, without the end marker. */
  COPY,
  /** Typed columns, compressed with zstd. Needs org.apache.parquet:parquet-hadoop. */
  PARQUET
}
