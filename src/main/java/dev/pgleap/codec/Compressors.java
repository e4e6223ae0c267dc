package dev.pgleap.codec;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import com.github.luben.zstd.ZstdOutputStreamNoFinalizer;
import dev.pgleap.api.Compression;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.zip.GZIPOutputStream;

/** Compresses what pgleap writes. */
public final class Compressors {
  private Compressors() {}

  /** Closing the result ends the compressed data, and closes {@code out}. */
  public static OutputStream around(OutputStream out, Compression compression) throws IOException {
    return switch (compression) {
      case NONE -> out;
      case GZIP -> new GZIPOutputStream(out, 64 << 10);
      case ZSTD -> ZstdOutput.around(out);
      case LZ4 -> throw new IllegalArgumentException("pgleap does not write lz4");
    };
  }

  /** The first bytes of an array as one zstd frame, at the fastest level. */
  public static byte[] zstdFrame(byte[] plain, int length) {
    try (ZstdCompressCtx context = new ZstdCompressCtx().setLevel(1)) {
      byte[] frame = new byte[(int) Zstd.compressBound(length)];
      return Arrays.copyOf(
          frame, context.compressByteArray(frame, 0, frame.length, plain, 0, length));
    }
  }

  /** A class of its own, so that other output does not load zstd. */
  private static final class ZstdOutput {
    static OutputStream around(OutputStream out) throws IOException {
      return new ZstdOutputStreamNoFinalizer(out).setChecksum(true);
    }
  }
}
