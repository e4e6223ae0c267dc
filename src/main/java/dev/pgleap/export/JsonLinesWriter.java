package dev.pgleap.export;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.SerializedString;
import dev.pgleap.rows.CopyField;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.Reader;

/**
 * Writes an object per row. Numbers and JSON values keep their stored text, so no digit is lost.
 */
final class JsonLinesWriter implements RowWriter {
  /** Holds the longest numeric: 131072 digits before the point and 16383 after it. */
  private static final int PIECE = 160 << 10;

  private final JsonGenerator json;
  private final SerializedString[] names;
  private final ValueKind[] kinds;
  private final byte[] bytes = new byte[PIECE];

  JsonLinesWriter(OutputStream out, StoredTable table) throws IOException {
    json = new JsonFactory().setRootValueSeparator(null).createGenerator(out);
    names = table.columns().stream().map(SerializedString::new).toArray(SerializedString[]::new);
    kinds = table.kinds().toArray(ValueKind[]::new);
  }

  @Override
  public void write(TableReader row) throws IOException {
    json.writeStartObject();
    for (int column = 0; column < names.length; column++) {
      json.writeFieldName(names[column]);
      CopyField value = row.field(column);
      if (value.isNull()) {
        json.writeNull();
      } else if (value.storedLength() > PIECE) {
        writeLong(new InputStreamReader(value, UTF_8), kinds[column]);
      } else {
        writeShort(Math.max(0, value.read(bytes, 0, PIECE)), kinds[column]);
      }
    }
    json.writeEndObject();
    json.writeRaw('\n');
  }

  @Override
  public void flush() throws IOException {
    json.flush();
  }

  private void writeShort(int length, ValueKind kind) throws IOException {
    if (kind == ValueKind.NUMBER && ValueKind.isFinite(bytes, length)) {
      json.writeNumber(new String(bytes, 0, length, US_ASCII));
    } else if (kind == ValueKind.BOOLEAN && length == 1 && (bytes[0] == 't' || bytes[0] == 'f')) {
      json.writeBoolean(bytes[0] == 't');
    } else if (kind == ValueKind.JSON) {
      json.writeRawValue(onOneLine(new String(bytes, 0, length, UTF_8)));
    } else {
      json.writeUTF8String(bytes, 0, length);
    }
  }

  private void writeLong(Reader value, ValueKind kind) throws IOException {
    if (kind != ValueKind.JSON) {
      json.writeString(value, -1);
      return;
    }
    json.writeRawValue("");
    char[] chars = new char[PIECE];
    for (int length; (length = value.read(chars)) > 0; ) {
      json.writeRaw(onOneLine(new String(chars, 0, length)));
    }
  }

  /** Valid JSON has line breaks only between tokens, where a space means the same. */
  private static String onOneLine(String value) {
    return value.replace('\n', ' ').replace('\r', ' ');
  }
}
