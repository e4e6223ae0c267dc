package dev.pgleap.db.transport;

import dev.pgleap.api.PgleapException;
import dev.pgleap.db.settings.SettingsFile;
import dev.pgleap.sql.Encoding;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.regex.Pattern;

/** One block of a PEM file, which may hold certificates, a key and remarks in any order. */
record Pem(String label, String body) {
  private static final Pattern BLOCK =
      Pattern.compile("-----BEGIN ([A-Z0-9 ]+)-----(.*?)-----END \\1-----", Pattern.DOTALL);

  static List<Pem> read(Path file, String kind) throws PgleapException {
    return BLOCK
        .matcher(new String(SettingsFile.bytes(file, kind), Encoding.RAW))
        .results()
        .map(block -> new Pem(block.group(1), block.group(2)))
        .toList();
  }

  byte[] der() {
    return Base64.getMimeDecoder().decode(body);
  }

  @Override
  public String toString() {
    return label;
  }
}
