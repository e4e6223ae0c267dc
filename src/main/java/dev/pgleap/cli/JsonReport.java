package dev.pgleap.cli;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import java.io.IOException;
import java.io.StringWriter;
import java.util.List;

/** Prints the one object that a command's {@code --json} gives. */
final class JsonReport {
  /** Writes the object's fields. */
  @FunctionalInterface
  interface Fields {
    void writeTo(JsonGenerator json) throws IOException;
  }

  private JsonReport() {}

  static void print(Console console, Fields fields) throws IOException {
    StringWriter text = new StringWriter();
    // Some control characters of terminals lie outside ASCII, and JSON would let them through.
    JsonFactory factory = JsonFactory.builder().enable(JsonWriteFeature.ESCAPE_NON_ASCII).build();
    try (JsonGenerator json = factory.createGenerator(text).useDefaultPrettyPrinter()) {
      json.writeStartObject();
      fields.writeTo(json);
      json.writeEndObject();
    }
    console.print(text.toString().replace("\u007f", "\\u007F") + '\n');
  }

  static void writeStrings(JsonGenerator json, String field, List<String> values)
      throws IOException {
    json.writeFieldName(field);
    json.writeArray(values.toArray(String[]::new), 0, values.size());
  }
}
