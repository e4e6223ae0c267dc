package dev.pgleap.cli;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import dev.pgleap.api.Message;
import java.io.IOException;
import java.io.StringWriter;
import java.io.Writer;
import java.util.List;
import java.util.function.Supplier;
import org.apache.commons.io.function.IOConsumer;
import picocli.CommandLine.Option;

/** A command's {@code --json} option, and the one object that it prints, on failure too. */
final class JsonReport {

  @Option(names = "--json", description = "Print one JSON object.")
  private boolean wanted;

  private boolean printed;

  /** For {@link Action#failed}: prints the error, unless the command has given its object. */
  void printFailure(Message error, Console console, IOConsumer<JsonGenerator> more)
      throws IOException {
    if (wanted && !printed) {
      printJson(
          console,
          json -> {
            more.accept(json);
            json.writeStringField("error", error.text());
            json.writeStringField("hint", error.hint());
          });
    }
  }

  /** Prints a command's result: as JSON if that was asked for, and else as text. */
  void print(Console console, IOConsumer<JsonGenerator> fields, Supplier<String> text)
      throws IOException {
    if (wanted) {
      printJson(console, fields);
    } else {
      console.print(text.get());
    }
  }

  private void printJson(Console console, IOConsumer<JsonGenerator> fields) throws IOException {
    StringWriter text = new StringWriter();
    write(text, fields);
    console.print(text.toString().replace("\u007f", "\\u007F") + '\n');
  }

  boolean isWanted() {
    return wanted;
  }

  /** For an object that may not fit the heap. */
  void write(Writer text, IOConsumer<JsonGenerator> fields) throws IOException {
    printed = true;
    // Some control characters of terminals lie outside ASCII, and JSON would let them through.
    JsonFactory factory = JsonFactory.builder().enable(JsonWriteFeature.ESCAPE_NON_ASCII).build();
    try (JsonGenerator json = factory.createGenerator(text).useDefaultPrettyPrinter()) {
      json.writeStartObject();
      fields.accept(json);
      json.writeEndObject();
    }
  }

  static void writeStrings(JsonGenerator json, String field, List<String> values)
      throws IOException {
    json.writeFieldName(field);
    json.writeArray(values.toArray(String[]::new), 0, values.size());
  }
}
