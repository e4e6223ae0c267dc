package dev.pgleap.export;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.pgleap.api.PgleapException;
import java.io.IOException;

/** A value that its column's type cannot hold outside PostgreSQL, such as NaN in a decimal. */
final class Misfit {
  private static final int SHOWN_BYTES = 40;

  /** If it returns, the output goes on but is worthless. */
  interface Handler {
    void found(TableReader row, int column) throws IOException;
  }

  static final Handler STOP =
      (row, column) -> {
        String name = row.columns().get(column);
        String word = name.matches("\\w+") ? name : "'" + name.replace("'", "'\\''") + "'";
        throw new PgleapException(
            describe(row, column, "Parquet"),
            "write the column as text with --text-column=" + word);
      };

  private Misfit() {}

  static String describe(TableReader row, int column, String format) throws IOException {
    byte[] start = row.field(column).readNBytes(SHOWN_BYTES + 1);
    return "%s has %s%s in column \"%s\", which its %s type cannot hold"
        .formatted(
            row.describeRow(),
            new String(start, 0, Math.min(start.length, SHOWN_BYTES), UTF_8),
            start.length > SHOWN_BYTES ? "..." : "",
            row.columns().get(column),
            format);
  }
}
