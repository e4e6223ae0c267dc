package dev.pgleap.db.transport;

import dev.pgleap.api.PgleapException;
import dev.pgleap.db.settings.SettingsFile;
import dev.pgleap.sql.Encoding;
import java.io.ByteArrayInputStream;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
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

  /** The certificates in a PEM file; at least one. */
  static List<X509Certificate> certificates(Path file, String kind) throws PgleapException {
    try {
      CertificateFactory factory = CertificateFactory.getInstance("X.509");
      List<X509Certificate> certificates = new ArrayList<>();
      for (Pem block : read(file, kind)) {
        if (block.label().endsWith("CERTIFICATE")) {
          certificates.add(
              (X509Certificate) factory.generateCertificate(new ByteArrayInputStream(block.der())));
        }
      }
      if (certificates.isEmpty()) {
        throw new CertificateException("it holds no certificate");
      }
      return certificates;
    } catch (CertificateException | IllegalArgumentException e) {
      throw new PgleapException(
          "could not read " + kind + " \"" + file + "\": " + Causes.of(e),
          "it must be PEM text, with a BEGIN CERTIFICATE line",
          e);
    }
  }

  byte[] der() {
    return Base64.getMimeDecoder().decode(body);
  }

  @Override
  public String toString() {
    return label;
  }
}
