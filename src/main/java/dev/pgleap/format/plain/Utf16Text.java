package dev.pgleap.format.plain;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.pgleap.api.PgleapException;
import java.io.FilterReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import org.apache.commons.io.input.ReaderInputStream;

/**
 * A script that PowerShell's {@code >} has saved as UTF-16. PowerShell decodes a program's output
 * in the console's code page, so only ASCII is sure to be what pg_dump wrote.
 */
final class Utf16Text extends FilterReader {
  private final String file;
  private final boolean confirmed;

  private Utf16Text(InputStream bytes, Charset charset, String file, boolean confirmed) {
    super(new InputStreamReader(bytes, charset.newDecoder()));
    this.file = file;
    this.confirmed = confirmed;
  }

  static InputStream asUtf8(InputStream bytes, Charset charset, String file, boolean confirmed)
      throws IOException {
    return ReaderInputStream.builder()
        .setReader(new Utf16Text(bytes, charset, file, confirmed))
        .setCharset(UTF_8)
        .get();
  }

  @Override
  public int read(char[] into, int offset, int length) throws IOException {
    try {
      int count = super.read(into, offset, length);
      for (int at = offset; !confirmed && at < offset + count; at++) {
        if (into[at] >= 0x80 && into[at] != '\ufeff') {
          throw new PgleapException(
              file + " is UTF-16 with text beyond ASCII, which PowerShell's > may have garbled",
              "dump again with pg_dump -f FILE; or if accented letters look right in an editor,"
                  + " confirm that with --source-encoding=UTF16");
        }
      }
      return count;
    } catch (CharacterCodingException e) {
      throw new PgleapException(
          file + " starts as UTF-16, but is cut short or damaged", "copy or dump it again", e);
    }
  }
}
