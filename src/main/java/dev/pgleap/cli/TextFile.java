package dev.pgleap.cli;

import dev.pgleap.api.PgleapException;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.XmlStreamReader;

/** Reads a file that a person edited: UTF-8, or whatever its byte-order mark says. */
final class TextFile {
  private TextFile() {}

  static String read(String path, String kind) throws PgleapException {
    try (InputStream in = new FileInputStream(path)) {
      return read(in);
    } catch (IOException e) {
      throw new PgleapException("could not open " + kind + " file: " + e.getMessage(), null, e);
    }
  }

  static String read(InputStream in) throws IOException {
    return IOUtils.toString(XmlStreamReader.builder().setInputStream(in).get());
  }
}
