package dev.pgleap.cli;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import dev.pgleap.api.IoStats;
import java.io.IOException;
import java.io.StringWriter;
import java.util.Locale;
import java.util.OptionalLong;

/** The two forms of the line that {@code --io-stats} prints. */
final class IoStatsLine {
  private IoStatsLine() {}

  static String text(IoStats io) {
    return String.format(
        Locale.ROOT,
        "locator=%s skip=%s prefetch=%s direct_io=%s reads=%d seeks=%d bytes_walked=%d"
            + " bytes_requested=%d bytes_from_storage=%s seconds=%.3f decoder=%s",
        io.locator(),
        io.skip(),
        io.prefetch() ? "on" : "off",
        io.directIo() ? "on" : "off",
        io.reads(),
        io.seeks(),
        io.bytesWalked(),
        io.bytesRequested(),
        io.bytesFromStorage().isPresent() ? io.bytesFromStorage().getAsLong() : "unknown",
        io.elapsed().toMillis() / 1000.0,
        io.decoder());
  }

  static String json(IoStats io) throws IOException {
    StringWriter line = new StringWriter();
    try (JsonGenerator json = new JsonFactory().createGenerator(line)) {
      json.writeStartObject();
      json.writeStringField("locator", io.locator());
      json.writeStringField("skip", io.skip());
      json.writeBooleanField("prefetch", io.prefetch());
      json.writeBooleanField("direct_io", io.directIo());
      json.writeNumberField("reads", io.reads());
      json.writeNumberField("seeks", io.seeks());
      json.writeNumberField("bytes_walked", io.bytesWalked());
      json.writeNumberField("bytes_requested", io.bytesRequested());
      OptionalLong stored = io.bytesFromStorage();
      json.writeObjectField("bytes_from_storage", stored.isPresent() ? stored.getAsLong() : null);
      json.writeNumberField("seconds", io.elapsed().toMillis() / 1000.0);
      json.writeStringField("decoder", io.decoder());
      json.writeEndObject();
    }
    return line.toString();
  }
}
