package dev.pgleap.format;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.commons.compress.compressors.CompressorStreamFactory;

/** Compresses whole files, as people do with their dumps. */
public final class Wrappers {
  private Wrappers() {}

  /** Takes commons-compress's name for the format. */
  public static byte[] wrap(String format, byte[] bytes) throws IOException {
    ByteArrayOutputStream wrapped = new ByteArrayOutputStream();
    try (OutputStream out =
        new CompressorStreamFactory().createCompressorOutputStream(format, wrapped)) {
      out.write(bytes);
    }
    return wrapped.toByteArray();
  }
}
