package dev.pgleap.cli;

import static dev.pgleap.cli.VerifyCommand.count;

import dev.pgleap.api.Comparison;
import dev.pgleap.api.Comparison.Change;
import dev.pgleap.api.Comparison.Difference;
import dev.pgleap.api.Comparison.Value;
import java.io.IOException;
import java.io.Writer;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** What {@code diff} prints for people. */
final class DiffText {
  private final Writer out;
  private long largeObjects;

  DiffText(Writer out) {
    this.out = out;
  }

  void write(Comparison found, boolean withDatabase) throws IOException {
    for (Difference object : found.objects()) {
      writeObject(object);
    }
    for (Difference sequence : found.sequences()) {
      writeObject(sequence);
    }
    found.largeObjects(
        object -> {
          largeObjects++;
          writeObject(object);
        });
    List<Comparison.Table> tables = found.tables();
    for (Comparison.Table table : tables) {
      writeTable(table);
      found.rows(table, this::writeRow);
    }
    if (found.equal()) {
      out.write("No differences.\n");
    } else {
      out.write(
          "Differences: %s, %s, %s, and the rows of %s of %s.\n"
              .formatted(
                  count(found.objects().size(), "object"),
                  count(found.sequences().size(), "sequence"),
                  count(largeObjects, "large object"),
                  tables.stream().filter(table -> !table.equal()).count(),
                  count(tables.size(), "table")));
    }
    if (withDatabase) {
      out.write("Of definitions, only the presence of objects and tables' columns are compared.\n");
    }
  }

  private void writeObject(Difference object) throws IOException {
    out.write(label(object.change()) + object.type() + ' ' + oneLine(object.name()) + '\n');
    for (Value value : object.values()) {
      if (value.name().equals("definition")) {
        writeLines(String.valueOf(value.first()), String.valueOf(value.second()));
      } else {
        out.write(
            "    %s: %s -> %s\n"
                .formatted(
                    value.name(),
                    Objects.toString(value.first(), "none"),
                    Objects.toString(value.second(), "none")));
      }
    }
  }

  /** The lines that only one text has; all of both if they differ only in order. */
  private void writeLines(String first, String second) throws IOException {
    List<String> removed = linesBeyond(first, second);
    List<String> added = linesBeyond(second, first);
    boolean reordered = removed.isEmpty() && added.isEmpty();
    for (String line : reordered ? first.lines().toList() : removed) {
      out.write("    - " + line + '\n');
    }
    for (String line : reordered ? second.lines().toList() : added) {
      out.write("    + " + line + '\n');
    }
  }

  /** A new last item of a list gives the one before it a comma, which is no news. */
  private static List<String> linesBeyond(String text, String other) {
    Map<String, Integer> left = new HashMap<>();
    other.lines().forEach(line -> left.merge(line.replaceFirst(",$", ""), 1, Integer::sum));
    return text.lines()
        .filter(line -> left.merge(line.replaceFirst(",$", ""), -1, Integer::sum) < 0)
        .toList();
  }

  private void writeTable(Comparison.Table table) throws IOException {
    out.write((table.equal() ? "equal    " : "differs  ") + oneLine(table.name()) + ": ");
    out.write(rows(table.first()));
    if (!Objects.equals(table.first(), table.second())) {
      out.write(" -> " + rows(table.second()));
    }
    if (!table.unsharedColumns().isEmpty()) {
      out.write(", without the unshared " + oneLine(String.join(", ", table.unsharedColumns())));
    }
    out.write('\n');
  }

  private static String rows(Comparison.@Nullable Rows rows) {
    return rows == null ? "no data" : count(rows.count(), "row") + " (" + rows.digest() + ')';
  }

  private void writeRow(Difference row) throws IOException {
    StringJoiner values = new StringJoiner(", ");
    for (Value value : row.values()) {
      String text =
          switch (row.change()) {
            case ADDED -> literal(value.second());
            case REMOVED -> literal(value.first());
            case CHANGED -> literal(value.first()) + " -> " + literal(value.second());
          };
      values.add(value.name() + ' ' + text);
    }
    String key = row.name().isEmpty() ? "" : row.name() + ": ";
    out.write("    " + label(row.change()) + oneLine(key + values) + '\n');
  }

  private static String literal(@Nullable String value) {
    return value == null ? "NULL" : '\'' + value.replace("'", "''") + '\'';
  }

  private static String oneLine(String text) {
    return text.replace("\n", "\\n").replace("\t", "\\t");
  }

  private static String label(Change change) {
    return "%-9s".formatted(change.name().toLowerCase(Locale.ROOT));
  }
}
