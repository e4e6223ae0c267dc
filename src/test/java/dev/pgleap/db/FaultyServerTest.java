package dev.pgleap.db;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.sql.Encoding;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Base64;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Logins that no real server can be made to break in this way, so the test plays the server. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class FaultyServerTest {
  private Socket socket;
  private DataInputStream fromClient;
  private DataOutputStream toClient;
  private CompletableFuture<String> refusal;

  @AfterEach
  void hangUp() throws IOException {
    socket.close();
  }

  @ParameterizedTest
  @CsvSource({
    "require_auth=scram-sha-256, 3, '', require_auth is",
    "require_auth=scram-sha-256, 5, salt, require_auth is",
    "'', 7, '', not supported",
    "'', 10, OAUTHBEARER, 'OAUTHBEARER, which is not supported'"
  })
  void sendsNothingForAMethodThatItRefuses(
      String parameters, int request, String body, String problem) throws IOException {
    accept(parameters);
    request(request, body);
    assertThat(refusal.join()).contains(problem);
    assertThat(fromClient.readAllBytes()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "0, did not finish the authentication",
    "3, did not finish the authentication",
    "12, did not prove that it knows the password"
  })
  void scramEndsOnlyWithTheServersProof(int request, String problem) throws IOException {
    accept("");
    request(10, "SCRAM-SHA-256\0\0");
    String nonce = reply().split(",r=", 2)[1];
    request(11, "r=" + nonce + "more,s=c2FsdA==,i=1");
    assertThat(reply()).contains(",p=");
    request(request, "v=" + Base64.getEncoder().encodeToString(new byte[32]));
    assertThat(refusal.join()).contains(problem);
    assertThat(fromClient.readAllBytes()).isEmpty();
  }

  @Test
  void isNotReadyBeforeItIsAuthenticated() throws IOException {
    accept("require_auth=scram-sha-256");
    toClient.write(new byte[] {'Z', 0, 0, 0, 5, 'I'});
    assertThat(refusal.join()).contains("not that of a PostgreSQL server");
  }

  @Test
  void aRequestWithNoBodyIsAnError() throws IOException {
    accept("");
    toClient.write(new byte[] {'R', 0, 0, 0, 4});
    assertThat(refusal.join()).contains("not that of a PostgreSQL server");
  }

  private void accept(String parameters) throws IOException {
    try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      String target = "host=127.0.0.1 sslmode=disable password=pw port=" + listener.getLocalPort();
      refusal = CompletableFuture.supplyAsync(() -> Sessions.refusal(target + " " + parameters));
      socket = listener.accept();
    }
    fromClient = new DataInputStream(socket.getInputStream());
    toClient = new DataOutputStream(socket.getOutputStream());
    assertThat(body()).contains("database\0").doesNotContain("client_encoding");
  }

  private void request(int code, String body) throws IOException {
    toClient.write('R');
    toClient.writeInt(8 + body.length());
    toClient.writeInt(code);
    toClient.writeBytes(body);
  }

  private String reply() throws IOException {
    assertThat(fromClient.read()).isEqualTo('p');
    return body();
  }

  private String body() throws IOException {
    return new String(fromClient.readNBytes(fromClient.readInt() - 4), Encoding.RAW);
  }
}
