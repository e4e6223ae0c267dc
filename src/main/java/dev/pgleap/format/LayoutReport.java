package dev.pgleap.format;

import dev.pgleap.api.CorruptArchiveException;
import java.util.List;

/**
 * What a container found outside its entries' data.
 *
 * @param checksummed whether a checksum covered all data that was read
 */
public record LayoutReport(
    List<CorruptArchiveException> damage, List<String> warnings, boolean checksummed) {
  /** The warning for a file in which a second archive starts at an offset. */
  static String anotherDump(long offset) {
    return "more dumps follow in this file, from byte %s on; only the first is checked and restored"
            .formatted(offset)
        + " (tail -c +%s FILE gives the rest)".formatted(offset + 1);
  }
}
