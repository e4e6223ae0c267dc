package dev.pgleap.db.transport;

import dev.pgleap.db.settings.ConnectionSettings;
import dev.pgleap.db.settings.Parameter;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.Principal;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.Arrays;
import java.util.List;
import javax.net.ssl.KeyManager;
import javax.net.ssl.X509KeyManager;
import org.jspecify.annotations.Nullable;

/**
 * Offers {@code sslcert} and {@code sslkey} to the server. Unlike the JDK's key managers it does so
 * whichever authorities the server names, as libpq does.
 */
record ClientCertificate(List<X509Certificate> chain, PrivateKey key) implements X509KeyManager {
  private static final String ALIAS = "client";

  /** None if there is no certificate file. */
  static KeyManager[] keyManagers(ConnectionSettings settings) throws IOException {
    Path certificateFile = settings.tlsFile(Parameter.SSLCERT, "postgresql.crt");
    if (settings.is(Parameter.SSLCERTMODE, "disable") || !Files.exists(certificateFile)) {
      return new KeyManager[0];
    }
    List<X509Certificate> chain = CertificateFile.read(certificateFile, "certificate file");
    PrivateKey key =
        PrivateKeyFile.read(
            settings.tlsFile(Parameter.SSLKEY, "postgresql.key"),
            chain.get(0).getPublicKey().getAlgorithm(),
            settings.find(Parameter.SSLPASSWORD));
    return new KeyManager[] {new ClientCertificate(chain, key)};
  }

  @Override
  public @Nullable String chooseClientAlias(String[] keyTypes, Principal[] issuers, Socket socket) {
    return Arrays.asList(keyTypes).contains(key.getAlgorithm()) ? ALIAS : null;
  }

  @Override
  public String[] getClientAliases(String keyType, Principal[] issuers) {
    return new String[] {ALIAS};
  }

  @Override
  public X509Certificate[] getCertificateChain(String alias) {
    return chain.toArray(new X509Certificate[0]);
  }

  @Override
  public PrivateKey getPrivateKey(String alias) {
    return key;
  }

  @Override
  public String[] getServerAliases(String keyType, Principal[] issuers) {
    return new String[0];
  }

  @Override
  public @Nullable String chooseServerAlias(String keyType, Principal[] issuers, Socket socket) {
    return null;
  }
}
