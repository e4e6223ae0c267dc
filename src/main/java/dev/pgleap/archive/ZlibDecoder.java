package dev.pgleap.archive;

import java.nio.ByteBuffer;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;

/** What a custom archive calls gzip: one zlib stream, with an Adler-32 at its end. */
final class ZlibDecoder implements Decoder {
  private final Inflater inflater = new Inflater();

  @Override
  public boolean decode(ByteBuffer in, ByteBuffer out) throws DataFormatException {
    if (inflater.finished()) {
      throw new DataFormatException("bytes follow the end of the compressed stream");
    }
    inflater.setInput(in);
    inflater.inflate(out);
    if (inflater.needsDictionary()) {
      throw new DataFormatException("the stream asks for a dictionary");
    }
    return inflater.finished();
  }

  @Override
  public void reset() {
    inflater.reset();
  }

  @Override
  public void free() {
    inflater.end();
  }
}
