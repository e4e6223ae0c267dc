package dev.pgleap.db;

import com.ongres.scram.client.ChannelBindingPolicy;
import com.ongres.scram.client.ScramClient;
import com.ongres.scram.common.ScramFunctions;
import com.ongres.scram.common.ServerFirstMessage;
import com.ongres.scram.common.StringPreparation;
import com.ongres.scram.common.exception.ScramException;
import com.ongres.scram.common.exception.ScramRuntimeException;
import com.ongres.scram.common.util.TlsServerEndpoint;
import com.ongres.stringprep.Tables;
import dev.pgleap.db.settings.ConnectionSettings;
import dev.pgleap.db.settings.Parameter;
import dev.pgleap.sql.Encoding;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import org.jspecify.annotations.Nullable;

/** One SCRAM-SHA-256 exchange, bound to the TLS certificate if it can be. Messages are raw. */
final class Scram {
  private final List<String> mechanisms = new ArrayList<>();
  private final String nonce = ScramFunctions.nonce(24, new SecureRandom());
  private final ChannelBindingPolicy policy;
  private byte[] certificateHash = {};
  private ScramClient client;

  Scram(BackendMessage offer, ConnectionSettings settings, @Nullable X509Certificate certificate)
      throws GeneralSecurityException {
    for (String name = offer.string(); !name.isEmpty(); name = offer.string()) {
      mechanisms.add(name);
    }
    String offered = String.join(" or ", mechanisms);
    mechanisms.retainAll(List.of("SCRAM-SHA-256", "SCRAM-SHA-256-PLUS"));
    if (mechanisms.isEmpty()) {
      throw new GeneralSecurityException(
          "the server wants " + offered + ", which is not supported");
    }
    boolean required = settings.is(Parameter.CHANNEL_BINDING, "require");
    policy = required ? ChannelBindingPolicy.REQUIRE : ChannelBindingPolicy.ALLOW;
    try {
      if (certificate != null && !settings.is(Parameter.CHANNEL_BINDING, "disable")) {
        certificateHash = TlsServerEndpoint.getChannelBindingHash(certificate);
      }
    } catch (NoSuchAlgorithmException e) {
      // An Ed25519 signature names no hash to bind with; the policy decides whether to go on.
    }
    client = newClient(new byte[1]);
  }

  String firstMessage() {
    String text = client.clientFirstMessage().toString();
    byte[] length = ByteBuffer.allocate(Integer.BYTES).putInt(text.length()).array();
    return client.getScramMechanism().getName() + '\0' + new String(length, Encoding.RAW) + text;
  }

  /**
   * The library prepares some passwords otherwise than the server does. So we salt the password
   * once the salt is known, and replay the exchange on a client that has the result.
   */
  String finalMessage(String challenge, String password) throws GeneralSecurityException {
    try {
      ServerFirstMessage server = client.serverFirstMessage(challenge);
      byte[] salt = Base64.getDecoder().decode(server.getSalt());
      PBEKeySpec key = new PBEKeySpec(prepare(password), salt, server.getIterationCount(), 256);
      SecretKeyFactory pbkdf2 = SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256");
      client = newClient(pbkdf2.generateSecret(key).getEncoded());
      client.clientFirstMessage();
      client.serverFirstMessage(challenge);
      return client.clientFinalMessage().toString();
    } catch (ScramException | IllegalArgumentException e) {
      throw new GeneralSecurityException(e.getMessage(), e);
    }
  }

  void checkServerProof(String proof) throws GeneralSecurityException {
    try {
      client.serverFinalMessage(proof);
    } catch (ScramException | IllegalArgumentException e) {
      throw new GeneralSecurityException("the server did not prove that it knows the password", e);
    }
  }

  private ScramClient newClient(byte[] saltedPassword) throws GeneralSecurityException {
    try {
      return ScramClient.builder()
          .advertisedMechanisms(mechanisms)
          .username("*") // The server takes the name from the start-up packet.
          .saltedPassword(saltedPassword)
          .nonceSupplier(() -> nonce)
          .channelBindingPolicy(policy)
          .channelBinding(TlsServerEndpoint.TLS_SERVER_END_POINT, certificateHash)
          .build();
    } catch (ScramRuntimeException | IllegalArgumentException e) {
      throw new GeneralSecurityException(e.getMessage(), e);
    }
  }

  /**
   * SASLprep as PostgreSQL does it: a password that is rejected is used as it is, characters are
   * judged before they are normalized, and a zero-width space counts as a space.
   */
  private static char[] prepare(String password) {
    boolean asItIs =
        password.chars().allMatch(c -> c < 128)
            || password
                .codePoints()
                .anyMatch(
                    c ->
                        Tables.unassignedCodePoints(c)
                            || Tables.prohibitionChangeDisplayProperties(c));
    try {
      return asItIs
          ? password.toCharArray()
          : StringPreparation.SASL_PREPARATION.normalize(
              password.replace('\u200B', ' ').toCharArray());
    } catch (IllegalArgumentException | IndexOutOfBoundsException rejected) {
      return password.toCharArray();
    }
  }
}
