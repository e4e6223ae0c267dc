package dev.pgleap.format.directory;

import dev.pgleap.codec.Codec;
import dev.pgleap.store.Store;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A file of a directory archive. Its suffix decides the codec, whatever the header says. */
public record Member(String name, Codec codec, long size) {
  /** Looks for the file under each suffix, in pg_restore's order. */
  public static @Nullable Member find(Store folder, String name) throws IOException {
    for (Codec codec : List.of(Codec.NONE, Codec.GZIP, Codec.LZ4, Codec.ZSTD)) {
      long size = folder.size(name + codec.suffix);
      if (size != Store.MISSING) {
        return new Member(name + codec.suffix, codec, size);
      }
    }
    return null;
  }
}
