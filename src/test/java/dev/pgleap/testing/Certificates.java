package dev.pgleap.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Certificates and keys for TLS tests, made by openssl on first use. */
public final class Certificates {
  /** Of the encrypted keys and of the key stores. */
  public static final String PASSWORD = "key-phrase";

  private static final String SCRIPT =
      """
      umask 077; serial=0
      ec='-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes'
      for name in ca other-ca; do
        openssl req -x509 $ec -days 2 -subj /CN=$name -keyout $name.key -out $name.crt
      done
      issue() { # file, common name, extension, key options
        serial=$((serial + 1))
        openssl req -new $4 -subj "/CN=$2" -keyout $1.key |
          openssl x509 -req -CA ca.crt -CAkey ca.key -set_serial $serial -days 2 \\
            -extfile <(echo "$3") -out $1.crt
      }
      issue server ignored.test 'subjectAltName=DNS:db.test,DNS:*.wild.test,IP:127.0.0.1' "$ec"
      issue common-name 127.0.0.1 basicConstraints=CA:FALSE "$ec"
      issue ec holder basicConstraints=CA:FALSE "$ec"
      issue rsa holder basicConstraints=CA:FALSE '-newkey rsa:2048 -nodes'

      openssl ec -in ec.key -out ec-traditional.key
      openssl rsa -in rsa.key -traditional -out rsa-traditional.key
      openssl rsa -in rsa.key -traditional -aes128 -passout pass:$1 -out rsa-legacy.key
      openssl pkcs8 -topk8 -in rsa.key -passout pass:$1 -out rsa-encrypted.key
      openssl pkcs8 -topk8 -in rsa.key -nocrypt -outform der -out rsa-der.key
      cat rsa.key rsa.crt > rsa-both.pem
      openssl pkcs12 -export -in server.crt -inkey server.key -passout pass:$1 -out server.p12

      printf '[ca]\\ndefault_ca=c\\n[c]\\ndatabase=index\\ndefault_md=sha256\\n' > ca.conf; : > index
      ca='openssl ca -config ca.conf -cert ca.crt -keyfile ca.key'
      $ca -gencrl -crldays 2 -out empty.crl
      $ca -revoke server.crt
      mkdir revoked; $ca -gencrl -crldays 2 -out revoked/server.crl; openssl rehash revoked
      """;

  private static final Path FOLDER = Scratch.folder();

  static {
    Command.bash(SCRIPT, PASSWORD).directory(FOLDER).run().succeeded();
  }

  private Certificates() {}

  public static Path file(String name) {
    return FOLDER.resolve(name);
  }

  public static byte[] bytes(String name) {
    try {
      return Files.readAllBytes(file(name));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
