package dev.pgleap.format;

import dev.pgleap.codec.Codec;
import dev.pgleap.format.custom.locate.Block;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** An entry's stored streams, with where and how the current one is stored. */
interface StoredEntry extends Block {
  String file();

  Codec codec();

  /** An entry whose streams all lie in one file. */
  record InFile(Block block, String file, Codec codec) implements StoredEntry {
    @Override
    public long nextOid() throws IOException {
      return block.nextOid();
    }

    @Override
    public @Nullable ByteBuffer next() throws IOException {
      return block.next();
    }

    @Override
    public long position() {
      return block.position();
    }

    @Override
    public void close() throws IOException {
      block.close();
    }
  }
}
