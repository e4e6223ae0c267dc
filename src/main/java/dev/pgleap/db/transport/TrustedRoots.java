package dev.pgleap.db.transport;

import dev.pgleap.api.PgleapException;
import dev.pgleap.db.settings.ConnectionSettings;
import dev.pgleap.db.settings.Parameter;
import dev.pgleap.db.settings.SettingsFile;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CRL;
import java.security.cert.CRLException;
import java.security.cert.CertStore;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.CollectionCertStoreParameters;
import java.security.cert.PKIXBuilderParameters;
import java.security.cert.TrustAnchor;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import javax.net.ssl.CertPathTrustManagerParameters;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;

/** Decides whose certificates to trust. As in libpq, a root file that exists is always used. */
final class TrustedRoots {
  private TrustedRoots() {}

  static TrustManager[] trust(ConnectionSettings settings, TlsMode mode)
      throws IOException, GeneralSecurityException {
    TrustManagerFactory factory = TrustManagerFactory.getInstance("PKIX");
    if (TlsMode.usesSystemRoots(settings)) {
      factory.init((KeyStore) null);
      return factory.getTrustManagers();
    }
    Path file = settings.tlsFile(Parameter.SSLROOTCERT, "root.crt");
    if (!Files.exists(file)) {
      if (mode.requiresRoots()) {
        throw new PgleapException(
            "root certificate file \"" + file + "\" does not exist",
            "name the file with sslrootcert, or trust Java's authorities with sslrootcert=system");
      }
      return new TrustManager[] {new Unverified()};
    }
    Set<TrustAnchor> anchors = new HashSet<>();
    CertificateFile.read(file, "root certificate file")
        .forEach(root -> anchors.add(new TrustAnchor(root, null)));
    List<CRL> revocations = revocations(settings);
    PKIXBuilderParameters checks = new PKIXBuilderParameters(anchors, null);
    checks.setRevocationEnabled(!revocations.isEmpty());
    checks.addCertStore(
        CertStore.getInstance("Collection", new CollectionCertStoreParameters(revocations)));
    factory.init(new CertPathTrustManagerParameters(checks));
    return factory.getTrustManagers();
  }

  private static List<CRL> revocations(ConnectionSettings settings)
      throws IOException, CertificateException {
    List<Path> files = new ArrayList<>();
    Optional<String> directory = settings.find(Parameter.SSLCRLDIR);
    if (directory.isPresent()) {
      // The names that "openssl rehash" gives.
      try (DirectoryStream<Path> hashed =
          Files.newDirectoryStream(Path.of(directory.get()), "*.r[0-9]*")) {
        hashed.forEach(files::add);
      }
      if (files.isEmpty()) {
        throw new PgleapException(
            "sslcrldir \"" + directory.get() + "\" holds no revocation list",
            "run openssl rehash on it");
      }
    }
    Path file = settings.tlsFile(Parameter.SSLCRL, "root.crl");
    if (Files.exists(file)) {
      files.add(file);
    }
    List<CRL> lists = new ArrayList<>();
    for (Path each : files) {
      byte[] bytes = SettingsFile.bytes(each, "revocation list");
      try {
        lists.addAll(
            CertificateFactory.getInstance("X.509").generateCRLs(new ByteArrayInputStream(bytes)));
      } catch (CRLException e) {
        throw new PgleapException(
            "could not read revocation list \"" + each + "\": " + Causes.of(e),
            "it must be PEM text, with a BEGIN X509 CRL line",
            e);
      }
    }
    return lists;
  }

  /** With no root file, the modes up to {@code require} encrypt, and accept any certificate. */
  private static final class Unverified implements X509TrustManager {
    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType) {}

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType) {}

    @Override
    public X509Certificate[] getAcceptedIssuers() {
      return new X509Certificate[0];
    }
  }
}
