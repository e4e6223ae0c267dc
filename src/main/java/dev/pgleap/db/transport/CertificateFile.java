package dev.pgleap.db.transport;

import dev.pgleap.api.PgleapException;
import dev.pgleap.db.settings.SettingsFile;
import dev.pgleap.sql.Encoding;
import java.io.ByteArrayInputStream;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Reads the certificates of a PEM file. */
final class CertificateFile {
  /** The JDK decodes these, but fails on a key in the same file, which libpq passes over. */
  private static final Pattern CERTIFICATE =
      Pattern.compile("(?s)-----BEGIN ([\\w ]*CERTIFICATE)-----.*?-----END \\1-----");

  private CertificateFile() {}

  /** At least one. */
  static List<X509Certificate> read(Path file, String kind) throws PgleapException {
    String text = new String(SettingsFile.bytes(file, kind), Encoding.RAW);
    String pem =
        CERTIFICATE.matcher(text).results().map(m -> m.group()).collect(Collectors.joining("\n"));
    try {
      if (pem.isEmpty()) {
        throw new CertificateException("it holds no certificate");
      }
      return CertificateFactory.getInstance("X.509")
          .generateCertificates(new ByteArrayInputStream(pem.getBytes(Encoding.RAW)))
          .stream()
          .map(X509Certificate.class::cast)
          .toList();
    } catch (CertificateException e) {
      throw new PgleapException(
          "could not read " + kind + " \"" + file + "\": " + Causes.of(e),
          "it must be PEM text, with a BEGIN CERTIFICATE line",
          e);
    }
  }
}
