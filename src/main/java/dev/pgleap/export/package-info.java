/**
 * Tables' rows as CSV, JSON Lines, COPY text, Parquet or a {@link dev.pgleap.api.RowReader}, with
 * no server. Start at {@link dev.pgleap.export.Extraction}.
 */
package dev.pgleap.export;
