package dev.pgleap.db.transport;

import dev.pgleap.api.PgleapException;
import dev.pgleap.db.settings.Parameter;
import dev.pgleap.db.settings.Settings;
import dev.pgleap.db.settings.SettingsFile;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.Principal;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import javax.crypto.Cipher;
import javax.crypto.EncryptedPrivateKeyInfo;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import javax.net.ssl.KeyManager;
import javax.net.ssl.X509KeyManager;
import org.jspecify.annotations.Nullable;

/**
 * Offers {@code sslcert} and {@code sslkey} to the server. Unlike the JDK's key managers it does so
 * whichever authorities the server names, as libpq does.
 */
final class ClientCertificate implements X509KeyManager {
  private static final String ALIAS = "client";
  private static final String KIND = "private key file";

  private final List<X509Certificate> chain;
  private final PrivateKey key;

  private ClientCertificate(List<X509Certificate> chain, PrivateKey key) {
    this.chain = chain;
    this.key = key;
  }

  /** None if there is no certificate file. */
  static KeyManager[] keyManagers(Settings settings) throws IOException {
    Path certificateFile = settings.tlsFile(Parameter.SSLCERT, "postgresql.crt");
    if (settings.is(Parameter.SSLCERTMODE, "disable") || !Files.exists(certificateFile)) {
      return new KeyManager[0];
    }
    List<X509Certificate> chain = Pem.certificates(certificateFile, "certificate file");
    Path keyFile = settings.tlsFile(Parameter.SSLKEY, "postgresql.key");
    if (Files.exists(keyFile) && SettingsFile.isShared(keyFile, true)) {
      throw new PgleapException(
          KIND + " \"" + keyFile + "\" has group or world access", "run chmod 600 on it");
    }
    PublicKey publicKey = chain.get(0).getPublicKey();
    try {
      PKCS8EncodedKeySpec spec = readKey(keyFile, publicKey, settings.find(Parameter.SSLPASSWORD));
      PrivateKey key = KeyFactory.getInstance(publicKey.getAlgorithm()).generatePrivate(spec);
      return new KeyManager[] {new ClientCertificate(chain, key)};
    } catch (PgleapException e) {
      throw e;
    } catch (GeneralSecurityException | IOException | IllegalArgumentException e) {
      throw new PgleapException(
          "could not load " + KIND + " \"" + keyFile + "\"",
          "check that it is the key of \"" + certificateFile + "\", and any sslpassword",
          e);
    }
  }

  private static PKCS8EncodedKeySpec readKey(
      Path file, PublicKey publicKey, Optional<String> password)
      throws IOException, GeneralSecurityException {
    Optional<Pem> found =
        Pem.read(file, KIND).stream()
            .filter(pem -> pem.label().endsWith("PRIVATE KEY"))
            .findFirst();
    if (found.isEmpty()) {
      return new PKCS8EncodedKeySpec(SettingsFile.bytes(file, KIND)); // DER, as pgjdbc wants it.
    }
    Pem pem = found.get();
    if (pem.body().contains("DEK-Info:")) {
      throw new PgleapException(
          KIND + " \"" + file + "\" has OpenSSL's traditional encryption, which is not supported",
          "convert it with: openssl pkcs8 -topk8 -in OLD -out NEW");
    }
    return switch (pem.label()) {
      case "PRIVATE KEY" -> new PKCS8EncodedKeySpec(pem.der());
      case "ENCRYPTED PRIVATE KEY" -> {
        if (password.isEmpty()) {
          throw new PgleapException(
              KIND + " \"" + file + "\" is encrypted", "give its pass phrase as sslpassword");
        }
        yield decrypt(new EncryptedPrivateKeyInfo(pem.der()), password.get());
      }
      default -> wrapTraditional(pem.der(), publicKey);
    };
  }

  private static PKCS8EncodedKeySpec decrypt(EncryptedPrivateKeyInfo info, String password)
      throws GeneralSecurityException {
    // For PBES2, only the parameters name the hash and the cipher.
    String algorithm =
        info.getAlgName().equals("PBES2") ? info.getAlgParameters().toString() : info.getAlgName();
    Cipher cipher = Cipher.getInstance(algorithm);
    cipher.init(
        Cipher.DECRYPT_MODE,
        SecretKeyFactory.getInstance(algorithm)
            .generateSecret(new PBEKeySpec(password.toCharArray())),
        info.getAlgParameters());
    return info.getKeySpec(cipher);
  }

  /**
   * The JDK reads only PKCS #8, which is a traditional RSA or EC key behind a version and the same
   * algorithm identifier that starts the public key.
   */
  private static PKCS8EncodedKeySpec wrapTraditional(byte[] key, PublicKey publicKey) {
    byte[] info = publicKey.getEncoded();
    int start = info[1] < 0 ? 2 + (info[1] & 0x7f) : 2;
    byte[] algorithm = Arrays.copyOfRange(info, start, start + 2 + info[start + 1]);
    byte[] version = {0x02, 1, 0};
    return new PKCS8EncodedKeySpec(der(0x30, version, algorithm, der(0x04, key)));
  }

  private static byte[] der(int tag, byte[]... parts) {
    int length = Arrays.stream(parts).mapToInt(part -> part.length).sum();
    ByteBuffer value = ByteBuffer.allocate(4 + length).put((byte) tag);
    if (length > 0xff) {
      value.put((byte) 0x82).putShort((short) length);
    } else if (length > 0x7f) {
      value.put((byte) 0x81).put((byte) length);
    } else {
      value.put((byte) length);
    }
    Arrays.stream(parts).forEach(value::put);
    return Arrays.copyOf(value.array(), value.position());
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
