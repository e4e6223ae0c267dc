package dev.pgleap.cli;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.pgleap.api.Comparison;
import dev.pgleap.api.Comparison.Difference;
import dev.pgleap.api.Comparison.Value;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** What {@code diff --json} prints. */
final class DiffJson {
  private DiffJson() {}

  static void write(Comparison found, JsonGenerator json) throws IOException {
    // Of the control characters, this one alone would pass into the output.
    json.setHighestNonEscapedChar(126);
    json.writeBooleanField("equal", found.equal());
    write("objects", found.objects(), json);
    write("sequences", found.sequences(), json);
    json.writeArrayFieldStart("large_objects");
    found.largeObjects(object -> write(object, json));
    json.writeEndArray();
    json.writeArrayFieldStart("tables");
    for (Comparison.Table table : found.tables()) {
      json.writeStartObject();
      json.writeStringField("name", table.name());
      json.writeBooleanField("equal", table.equal());
      write("first", table.first(), json);
      write("second", table.second(), json);
      JsonReport.writeStrings(json, "unshared_columns", table.unsharedColumns());
      json.writeArrayFieldStart("differences");
      found.rows(table, row -> write(row, json));
      json.writeEndArray();
      json.writeEndObject();
    }
    json.writeEndArray();
  }

  private static void write(String field, List<Difference> differences, JsonGenerator json)
      throws IOException {
    json.writeArrayFieldStart(field);
    for (Difference difference : differences) {
      write(difference, json);
    }
    json.writeEndArray();
  }

  private static void write(Difference difference, JsonGenerator json) throws IOException {
    json.writeStartObject();
    json.writeStringField("change", difference.change().name().toLowerCase(Locale.ROOT));
    json.writeStringField("type", difference.type());
    json.writeStringField("name", difference.name());
    json.writeArrayFieldStart("values");
    for (Value value : difference.values()) {
      json.writeStartObject();
      json.writeStringField("name", value.name());
      json.writeStringField("first", value.first());
      json.writeStringField("second", value.second());
      json.writeEndObject();
    }
    json.writeEndArray();
    json.writeEndObject();
  }

  private static void write(String field, Comparison.@Nullable Rows rows, JsonGenerator json)
      throws IOException {
    if (rows == null) {
      json.writeNullField(field);
      return;
    }
    json.writeObjectFieldStart(field);
    json.writeNumberField("rows", rows.count());
    json.writeStringField("digest", rows.digest());
    json.writeEndObject();
  }
}
