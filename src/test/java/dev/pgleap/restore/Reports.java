package dev.pgleap.restore;

import dev.pgleap.testing.Server;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A report file, read by the server's JSON parser. */
record Reports(Path file) {
  String option() {
    return "--report=" + file;
  }

  /** Such as {@code 1 false}: the exit code and data_complete. */
  String verdict() {
    return select("concat_ws(' ', r->'exit_code', r->'data_complete') FROM report").get(0);
  }

  /** Each as name, completeness and rows. */
  List<String> tables() {
    return each("tables", "concat_ws(' ', e->>'name', e->'complete', e->'rows')");
  }

  /** Each as its code and its entry's name, and then the name of the entry that it follows. */
  List<String> findings(String list) {
    return each(list, "concat_ws(' ', e->>'code', e#>>'{entry,name}', e#>>'{follows,name}')");
  }

  /** An expression of {@code e}, for each element of a list. */
  List<String> each(String list, String expression) {
    return select(expression + " FROM report, jsonb_array_elements(r->'" + list + "') e");
  }

  String text() {
    try {
      return Files.readString(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private List<String> select(String rest) {
    return Server.shared()
        .database("postgres")
        .query("WITH report(r) AS (SELECT $json$" + text() + "$json$::jsonb) SELECT " + rest);
  }
}
