package dev.pgleap.format;

import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.codec.Decoders;
import dev.pgleap.codec.Unwrapped;
import dev.pgleap.io.Cursor;
import dev.pgleap.io.Input;
import dev.pgleap.sql.Encoding;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * The file that holds a table of contents, with any compression around it taken off.
 *
 * @param cursor reads the file from its start
 * @param wrapping the compression around the file, if there is any
 */
public record ArchiveFile(
    Input input, Cursor cursor, Decoders decoders, @Nullable Unwrapped wrapping) {
  /** The next bytes as raw text, without moving. */
  public String head(int bytes) throws IOException {
    return new String(cursor.peek(bytes), Encoding.RAW);
  }

  /** Reads any wrapping to its end, where its checksum is. */
  public void checkWrapping() throws IOException {
    if (wrapping != null) {
      wrapping.finish();
    }
  }

  /** The damage to the wrapping that has shown so far. */
  public @Nullable CorruptArchiveException wrappingDamage() {
    return wrapping == null ? null : wrapping.damage();
  }

  /** Adds to damage in the archive that the wrapping is damaged, if so: it is the likely cause. */
  public CorruptArchiveException explain(CorruptArchiveException damage) {
    CorruptArchiveException cause = wrappingDamage();
    return cause == null
        ? damage
        : LayoutFindings.quoting(damage.problem() + "; " + cause.problem(), damage, cause);
  }
}
