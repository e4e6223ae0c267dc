package dev.pgleap.export;

import dev.pgleap.rows.CopyField;
import dev.pgleap.rows.value.ValueText;

/**
 * Gives the parsers a field without its escapes. Each call reuses the view, and mostly its bytes.
 */
final class FieldText {
  private static final int KEPT_BYTES = 64 << 10;

  private final byte[] kept = new byte[KEPT_BYTES];
  private final ValueText text = new ValueText();

  ValueText of(CopyField field) {
    // The spare word lets the field be copied by words to its end.
    int room = field.storedLength() + 2 * Long.BYTES;
    byte[] bytes = room <= KEPT_BYTES ? kept : new byte[room];
    return text.view(bytes, 0, Math.max(0, field.read(bytes, 0, room)));
  }

  /** Whether these bytes of a view will be overwritten. */
  boolean reuses(byte[] bytes) {
    return bytes == kept;
  }
}
