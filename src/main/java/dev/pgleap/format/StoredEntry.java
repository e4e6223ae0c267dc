package dev.pgleap.format;

import dev.pgleap.codec.Codec;
import java.util.function.Supplier;

/** An entry's stored streams, with the file and the codec of the stream that is being read. */
public record StoredEntry(Block block, Supplier<String> file, Supplier<Codec> codec) {
  /** An entry whose streams all lie in one file. */
  public static StoredEntry inFile(Block block, String file, Codec codec) {
    return new StoredEntry(block, () -> file, () -> codec);
  }
}
