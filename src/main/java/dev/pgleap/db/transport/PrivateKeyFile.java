package dev.pgleap.db.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.pgleap.api.PgleapException;
import dev.pgleap.db.settings.SettingsFile;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Optional;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.bouncycastle.openssl.PEMEncryptedKeyPair;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.openssl.bc.BcPEMDecryptorProvider;
import org.bouncycastle.pkcs.PKCS8EncryptedPrivateKeyInfo;
import org.bouncycastle.pkcs.PKCSException;
import org.bouncycastle.pkcs.jcajce.JcePKCSPBEInputDecryptorProviderBuilder;

/** Reads {@code sslkey}. Only this class uses Bouncy Castle, which is slow to load. */
final class PrivateKeyFile {
  private PrivateKeyFile() {}

  static PrivateKey read(Path file, String algorithm, Optional<String> password)
      throws IOException {
    String name = "private key file \"" + file + "\"";
    if (Files.exists(file) && SettingsFile.isShared(file, true)) {
      throw new PgleapException(name + " has group or world access", "run chmod 600 on it");
    }
    byte[] bytes = SettingsFile.bytes(file, "private key file");
    try {
      byte[] pkcs8 = decode(bytes, password.orElse("").toCharArray()).getEncoded();
      return KeyFactory.getInstance(algorithm).generatePrivate(new PKCS8EncodedKeySpec(pkcs8));
    } catch (GeneralSecurityException | PKCSException | IOException | RuntimeException e) {
      throw new PgleapException(
          "could not load " + name,
          "check that it is the key of sslcert; if it is encrypted, sslpassword must open it",
          e);
    }
  }

  /** The first key among the PEM blocks, or else the whole file as DER. */
  private static PrivateKeyInfo decode(byte[] bytes, char[] password)
      throws IOException, PKCSException {
    String text = new String(bytes, UTF_8).replace("\uFEFF", "");
    try (PEMParser pem = new PEMParser(new StringReader(text))) {
      for (Object block = pem.readObject(); block != null; block = pem.readObject()) {
        if (block instanceof PrivateKeyInfo key) {
          return key;
        } else if (block instanceof PEMKeyPair pair) {
          return pair.getPrivateKeyInfo();
        } else if (block instanceof PEMEncryptedKeyPair pair) {
          return pair.decryptKeyPair(new BcPEMDecryptorProvider(password)).getPrivateKeyInfo();
        } else if (block instanceof PKCS8EncryptedPrivateKeyInfo key) {
          return key.decryptPrivateKeyInfo(
              new JcePKCSPBEInputDecryptorProviderBuilder()
                  .setProvider(new BouncyCastleProvider())
                  .build(password));
        }
      }
    }
    return PrivateKeyInfo.getInstance(bytes);
  }
}
