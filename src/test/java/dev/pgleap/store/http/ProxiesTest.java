package dev.pgleap.store.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Result;
import dev.pgleap.testing.Server;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.net.URL;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProxiesTest {
  /** Nothing connects. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          https://a.example.org/       | other.org              | HTTPS_PROXY
          http://a.example.org/        | other.org              |
          https://a.example.org/       | x.org, example.org     |
          https://a.example.org/       | .Example.org           |
          https://badexample.org/      | example.org            | HTTPS_PROXY
          https://example.org:9000/    | example.org:9000       |
          https://example.org/         | example.org:9000       | HTTPS_PROXY
          https://example.org/         | *                      |
          https://127.1.2.3/           | 127.0.0.0/8            |
          https://127.1.2.3/           | 127.0.0.0/16,2.3       | HTTPS_PROXY
          https://[::1]/               | ::1                    |
          """)
  void choosesAsCurlDoes(URL url, String exempt, String expected) {
    Map<String, String> environment =
        Map.of("HTTPS_PROXY", "proxy:3128", "HTTP_PROXY", "proxy:3128", "no_proxy", exempt);
    assertThat(new Proxies(environment).variableFor(url)).isEqualTo(expected);
  }

  @Test
  void aBadProxyIsNotQuoted() {
    Proxies proxies = new Proxies(Map.of("https_proxy", "ftp://user:s3cr3t@127.0.0.1:1/x"));
    assertThatThrownBy(() -> proxies.open(URI.create("https://127.0.0.1:1/").toURL()))
        .hasMessageContaining("https_proxy")
        .hasMessageNotContaining("s3cr3t");
  }

  /** In a process, since the JDK reads its setting for tunnels only once. */
  @Test
  @Tag("slow")
  void asksForATunnelWithThePassword() throws Exception {
    List<String> seen = new CopyOnWriteArrayList<>();
    try (ServerSocket proxy = new ServerSocket(0, 5, InetAddress.getLoopbackAddress())) {
      CompletableFuture<Void> served =
          CompletableFuture.runAsync(
              () -> List.of(407, 403).forEach(status -> answer(proxy, status, seen)));
      Result result =
          Pgleap.inNewJvm("-l", "https://127.0.0.1:" + Server.freePort() + "/a?s3cr3t")
              .withoutEnv("no_proxy", "NO_PROXY")
              .env("https_proxy", "http://me:s3cr3t%40@127.0.0.1:" + proxy.getLocalPort())
              .run();
      assertThat(result.exited(1).err()).contains("403", "https_proxy").doesNotContain("s3cr3t");
      served.get();
    }
    assertThat(seen.get(0)).startsWith("CONNECT 127.0.0.1:");
    String login = Base64.getEncoder().encodeToString("me:s3cr3t@".getBytes(ISO_8859_1));
    assertThat(seen).anyMatch(line -> line.endsWith("uthorization: Basic " + login));
  }

  private static void answer(ServerSocket proxy, int status, List<String> seen) {
    try (Socket client = proxy.accept()) {
      new BufferedReader(new InputStreamReader(client.getInputStream(), ISO_8859_1))
          .lines()
          .takeWhile(line -> !line.isEmpty())
          .forEach(seen::add);
      String head =
          "HTTP/1.1 %s No\r\nProxy-Authenticate: Basic realm=\"r\"\r\nConnection: close\r\n\r\n";
      client.getOutputStream().write(head.formatted(status).getBytes(ISO_8859_1));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
