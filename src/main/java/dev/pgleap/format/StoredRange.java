package dev.pgleap.format;

import dev.pgleap.codec.Codec;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * Where a table's COPY text lies, or some whole rows of it, so that it can be read without the
 * table of contents.
 *
 * @param member a directory archive's file; null for the archive's own
 * @param fileSize the size of that file, which shows most changes to it
 * @param chunked whether the bytes are a custom archive's chunks, with lengths of four bytes
 * @param marked whether the text ends with COPY's end marker
 */
public record StoredRange(
    @Nullable String member,
    long fileSize,
    long start,
    long end,
    Codec codec,
    boolean chunked,
    boolean marked)
    implements Serializable {
  /** The rows before a border between two of them. */
  public StoredRange before(long border) {
    return new StoredRange(member, fileSize, start, border, codec, chunked, false);
  }

  /** The rows behind such a border. */
  public StoredRange from(long border) {
    return new StoredRange(member, fileSize, border, end, codec, chunked, marked);
  }
}
