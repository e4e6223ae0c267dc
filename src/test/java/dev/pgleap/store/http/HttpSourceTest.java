package dev.pgleap.store.http;

import static dev.pgleap.testing.ObjectServer.SECRET;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.pgleap.api.Message;
import dev.pgleap.api.PgleapException;
import dev.pgleap.io.ByteSource;
import dev.pgleap.testing.ObjectServer;
import dev.pgleap.testing.ObjectServer.Exchange;
import dev.pgleap.testing.Server;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Whatever the network does, the result is the right bytes or a clear error with no secret. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class HttpSourceTest {
  private static final int RETRIES = 3;
  private static final Duration LONG = Duration.ofSeconds(20);
  private static final Duration SHORT = Duration.ofMillis(150);
  private static final String DATE = "Mon, 01 Jan 2024 00:00:00 GMT";

  private final byte[] contents = new byte[700_001];
  private final List<Message> messages = new ArrayList<>();
  private RetryPolicy policy = policy(LONG, LONG, RETRIES);
  private Path file;
  private ObjectServer server;

  @BeforeEach
  void serve(@TempDir Path folder) throws IOException {
    new Random(1).nextBytes(contents);
    file = Files.write(folder.resolve("object"), contents);
    server = new ObjectServer(file);
  }

  @AfterEach
  void stop() throws IOException {
    server.close();
    assertThat(messages.toString()).doesNotContain(SECRET);
  }

  @Test
  void readsRangesOfOneVersionWithGetAlone() throws IOException {
    assertThat(readAll(server.url())).isEqualTo(contents);
    assertThat(server.bytesSent()).isEqualTo(contents.length);
    assertThat(server.exchanges())
        .extracting(sent -> sent.requestLine)
        .containsOnly("GET /bucket/backup.dump?Signature=" + SECRET + " HTTP/1.1");
    assertThat(server.exchanges())
        .extracting(sent -> sent.request.get("If-Match"))
        .containsExactly(null, "\"v1\"", "\"v1\"", "\"v1\"");
  }

  @ParameterizedTest
  @CsvSource({"0", "1", "131072", "131073"})
  void readsObjectsAroundTheSizeOfTheFirstRequest(int size) throws IOException {
    Files.write(file, Arrays.copyOf(contents, size));
    assertThat(readAll(server.url())).isEqualTo(Arrays.copyOf(contents, size));
  }

  @Test
  void readsBeyond4Gb() throws IOException {
    long far = 5_000_000_000L;
    try (FileChannel sparse = FileChannel.open(file, StandardOpenOption.WRITE)) {
      sparse.write(ByteBuffer.wrap(contents), far);
    }
    ByteBuffer tail = ByteBuffer.allocateDirect(contents.length);
    try (ByteSource source = HttpSource.open(HttpSource.parse(server.url()), messages::add)) {
      assertThat(source.size()).isEqualTo(far + contents.length);
      source.read(far, tail);
    }
    assertThat(tail.flip()).isEqualTo(ByteBuffer.wrap(contents));
  }

  static Stream<Arguments> passingFaults() {
    return Stream.of(
        fault("429", twoOfThree(sent -> sent.fail(429, ""))),
        fault("500", twoOfThree(sent -> sent.fail(500, ""))),
        fault("503", twoOfThree(sent -> sent.fail(503, "<Code>SlowDown</Code>"))),
        fault("dropped before the headers", twoOfThree(sent -> sent.dropAfter(-1))),
        fault("every body dropped", sent -> sent.dropAfter(20_000)),
        fault("short ranges", sent -> sent.sendRange(sent.from(), sent.from() + 25_000)),
        fault("long ranges", sent -> sent.sendRange(sent.from(), Long.MAX_VALUE)),
        fault("parts under status 200", sent -> sent.status(200)),
        fault("no ETag", sent -> sent.response.remove("ETag")),
        fault("no length", sent -> sent.response.remove("Content-Length")),
        fault("the whole object once", once(2, Exchange::sendWhole)),
        fault("another page under status 200 once", once(2, sent -> sent.fail(200, "Wait"))),
        fault("no ranges", Exchange::sendWhole),
        fault("no ranges or length", whole(sent -> sent.response.remove("Content-Length"))),
        fault("no ranges, dropped", whole(sent -> sent.dropAfter(250_000L * (sent.number + 1)))),
        fault(
            "no size",
            sent ->
                sent.response.computeIfPresent(
                    "Content-Range", (name, value) -> "bytes 0-131071/*")),
        fault(
            "weak ETag",
            sent -> {
              sent.response.put("ETag", "W/\"v1\"");
              if (sent.request.containsKey("If-Match")) {
                sent.fail(412, "");
              }
            }));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("passingFaults")
  void getsTheRightBytesDespite(String name, Consumer<Exchange> fault) throws IOException {
    assertThat(readAll(server.with(fault).url())).isEqualTo(contents);
  }

  @Test
  void goesOnFromTheLastByte() throws IOException {
    readAll(server.with(sent -> sent.dropAfter(100_000)).url());
    assertThat(server.bytesSent()).isEqualTo(contents.length);
    assertThat(messages.get(0).text())
        .isEqualTo(server.name() + ", byte 100000: the connection was dropped; retrying");
  }

  @Test
  void aServerWithoutRangesGetsOnePass() throws IOException {
    readAll(server.with(Exchange::sendWhole).url());
    assertThat(server.exchanges()).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({"1, true", "2, false"})
  void aServerThatOffersRangesIsAskedTwiceForTheFirst(int ignored, boolean ranges)
      throws IOException {
    server.with(
        sent -> {
          sent.response.put("Accept-Ranges", "bytes");
          if (sent.number < ignored) {
            sent.sendWhole();
          }
        });
    assertThat(readAll(server.url())).isEqualTo(contents);
    assertThat(server.exchanges()).hasSize(ranges ? 5 : 2);
  }

  @ParameterizedTest
  @CsvSource({"-1", "1000"})
  void aStallIsRetried(int bytes) throws IOException {
    // On a busy machine healthy requests time out too, which only costs them another try.
    policy = policy(LONG, SHORT, Integer.MAX_VALUE);
    server.with(once(1, sent -> sent.stallAfter(bytes)));
    assertThat(readAll(server.url())).isEqualTo(contents);
    assertThat(messages).anyMatch(said -> said.text().contains("timed out waiting for data"));
  }

  static Stream<Arguments> lastingFaults() {
    String expired = "<Code>AccessDenied</Code><Message>Request has expired</Message>";
    String mismatch = "<Code>SignatureDoesNotMatch</Code><Query>X-Amz-Expires=1&" + SECRET;
    return Stream.of(
        fault("answered 503; gave up after 4 tries", sent -> sent.fail(503, "")),
        fault("gave up after 4 tries", later(sent -> sent.dropAfter(0))),
        fault("404 (NoSuchKey)\ncheck the URL", sent -> sent.fail(404, "<Code>NoSuchKey</Code>")),
        fault("403 (SignatureDoesNotMatch)\ncheck that", sent -> sent.fail(403, mismatch)),
        fault(
            "byte 131072: the URL's signature has expired", later(sent -> sent.fail(403, expired))),
        fault("changed while it was being read", later(sent -> sent.fail(412, ""))),
        fault("changed while it was being read", later(sent -> sent.fail(416, ""))),
        fault("another ETag", sent -> sent.response.put("ETag", "\"" + sent.number + "\"")),
        fault("with the whole object\nbypass any proxy", later(Exchange::sendWhole)),
        fault("another range", later(sent -> sent.sendRange(sent.from() + 1, Long.MAX_VALUE))),
        fault("another range", later(sent -> sent.response.put("Content-Length", "5"))),
        fault("no valid Content-Range", later(sent -> sent.response.remove("Content-Range"))),
        fault(
            "size went from 700001 to 7000010",
            later(sent -> sent.response.merge("Content-Range", "0", String::concat))),
        fault(
            "another modification time",
            sent -> {
              sent.response.remove("ETag");
              sent.response.put("Last-Modified", DATE.replace(":00 ", ":0" + sent.number + " "));
            }),
        fault(
            "neither ranges nor an ETag",
            whole(sent -> sent.dropAfter(1000)).andThen(sent -> sent.response.remove("ETag"))),
        fault("more than 10 redirects", sent -> sent.redirect("?Signature=" + SECRET)),
        fault("refused a redirect from http to file", sent -> sent.redirect("file:///absent")));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("lastingFaults")
  void failsClearly(String expected, Consumer<Exchange> fault) {
    assertThat(failure(server.with(fault).url())).startsWith(server.name()).contains(expected);
    assertThat(server.exchanges()).hasSizeLessThan(12);
  }

  @ParameterizedTest
  @CsvSource({
    "X-Amz-Date=20200101T000000Z&X-Amz-Expires=60, true",
    "X-Amz-Date=29990101T000000Z&X-Amz-Expires=60, false",
    "X-Amz-Expires=60, false",
    "Expires=1577836800, true",
    "Expires=32472144000, false"
  })
  void readsTheExpiryFromTheUrlIfTheServerGivesNoReason(String query, boolean expired) {
    server.with(sent -> sent.fail(403, ""));
    assertThat(failure(server.url() + "&" + query).contains("expired")).isEqualTo(expired);
  }

  @Test
  void aBodyThatAlwaysStallsEndsInAnError() {
    policy = policy(LONG, SHORT, RETRIES);
    assertThat(failure(server.with(sent -> sent.stallAfter(0)).url()))
        .contains("timed out waiting for data; gave up");
  }

  @Test
  void aConnectionThatIsNeverAcceptedTimesOut() throws IOException {
    policy = policy(SHORT, LONG, RETRIES);
    try (ServerSocket deaf = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      // With its backlog full, the kernel ignores further connections.
      List<SocketChannel> backlog = new ArrayList<>();
      for (int count = 0; count < 4; count++) {
        backlog.add(SocketChannel.open());
        backlog.get(count).configureBlocking(false);
        backlog.get(count).connect(deaf.getLocalSocketAddress());
      }
      assertThat(failure("http://" + Server.HOST + ":" + deaf.getLocalPort() + "/a?" + SECRET))
          .contains("timed out while connecting");
      for (SocketChannel waiting : backlog) {
        waiting.close();
      }
    }
  }

  @Test
  void aWrongPortFailsAtOnce() {
    assertThat(failure("http://me:" + SECRET + "@" + Server.HOST + ":" + Server.freePort() + "/a"))
        .contains("Connection refused", "check the host");
    assertThat(messages).isEmpty();
  }

  @Test
  void followsARedirectOnceAndKeepsThePasswordFromItsTarget() throws IOException {
    try (ObjectServer front = new ObjectServer(file).with(sent -> sent.redirect(server.url()))) {
      assertThat(readAll(front.url().replace("//", "//me:p%40ss@"))).isEqualTo(contents);
      assertThat(front.exchanges())
          .extracting(sent -> sent.request.get("Authorization"))
          .containsExactly("Basic bWU6cEBzcw==");
      assertThat(server.exchanges()).noneMatch(sent -> sent.request.containsKey("Authorization"));
    }
  }

  static Stream<Arguments> deadTargets() {
    return Stream.of(
        fault("403", sent -> sent.fail(403, "expired")),
        fault("498", sent -> sent.fail(498, "")),
        fault("503", sent -> sent.fail(503, "")),
        fault("618", sent -> sent.fail(618, "jwt:expired")),
        fault("a page under status 200", sent -> sent.fail(200, "This link has expired")),
        fault("no answer", sent -> sent.dropAfter(-1)),
        fault("no body", sent -> sent.dropAfter(0)));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("deadTargets")
  void asksForANewRedirectWhenItsTargetDies(String name, Consumer<Exchange> death)
      throws IOException {
    server.with(
        sent -> {
          if (sent.number >= 2 && sent.requestLine.contains("grant=0")) {
            death.accept(sent);
          }
        });
    try (ObjectServer front = new ObjectServer(file)) {
      front.with(sent -> sent.redirect(server.url() + "&grant=" + sent.number));
      assertThat(readAll(front.url())).isEqualTo(contents);
      assertThat(front.exchanges()).hasSize(2);
    }
  }

  @Test
  void takesAUrlAsItIsPasted() throws IOException {
    readAll(" " + server.name() + " é%2F100%?a=b+c%3D|\r\n");
    assertThat(server.exchanges().get(0).requestLine)
        .isEqualTo("GET /bucket/backup.dump%20%C3%A9%2F100%25?a=b+c%3D%7C HTTP/1.1");
  }

  @ParameterizedTest
  @CsvSource({
    "http://me:s3cr3t/x@127.0.0.1/a",
    "http://127.0.0.1:65999/a?s3cr3t",
    "http:///a?s3cr3t",
    "http://[::1/a?s3cr3t",
    "s3://bucket/a?s3cr3t"
  })
  void refusesABadUrlWithoutQuotingIt(String url) {
    assertThat(failure(url)).contains("URL");
  }

  @Test
  void pausesGrowUpToALimitAndHeedTheServer() {
    assertThat(RetryPolicy.DEFAULT.pause(1, Duration.ZERO).toMillis()).isBetween(250L, 375L);
    assertThat(RetryPolicy.DEFAULT.pause(3, Duration.ZERO).toMillis()).isBetween(1000L, 1500L);
    assertThat(RetryPolicy.DEFAULT.pause(1, Duration.ofSeconds(7))).hasSeconds(7);
    assertThat(RetryPolicy.DEFAULT.pause(8, Duration.ofHours(1))).hasSeconds(20);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "7 | 7",
        "Mon, 01 Jan 2024 00:00:09 GMT | 9",
        "Monday, 01-Jan-24 00:00:09 GMT | 9",
        "Mon Jan  1 00:00:09 2024 | 9",
        "Sun, 31 Dec 2023 23:00:00 GMT | 0",
        "soon | 0"
      })
  void readsRetryAfterByTheServersClock(String header, long seconds) throws IOException {
    server.with(
        sent -> {
          sent.fail(503, "");
          sent.response.put("Date", DATE);
          sent.response.put("Retry-After", header);
        });
    HttpObject object = new HttpObject(HttpSource.parse(server.url()), messages::add, policy);
    assertThat(HttpFailures.ofStatus(object, 0, object.get(false, request -> {}), 0))
        .isInstanceOfSatisfying(
            HttpFailures.Busy.class, busy -> assertThat(busy.retryAfter()).hasSeconds(seconds));
  }

  private static RetryPolicy policy(Duration connect, Duration stall, int retries) {
    return new RetryPolicy(connect, stall, retries, Duration.ZERO, Duration.ZERO);
  }

  private static Consumer<Exchange> once(int number, Consumer<Exchange> fault) {
    return sent -> Stream.of(sent).filter(each -> each.number == number).forEach(fault);
  }

  private static Arguments fault(String name, Consumer<Exchange> fault) {
    return arguments(name, fault);
  }

  private static Consumer<Exchange> twoOfThree(Consumer<Exchange> fault) {
    return sent -> Stream.of(sent).filter(each -> each.number % 3 != 2).forEach(fault);
  }

  private static Consumer<Exchange> later(Consumer<Exchange> fault) {
    return sent -> Stream.of(sent).filter(each -> each.number > 0).forEach(fault);
  }

  private static Consumer<Exchange> whole(Consumer<Exchange> fault) {
    return sent -> {
      sent.sendWhole();
      fault.accept(sent);
    };
  }

  private byte[] readAll(String url) throws IOException {
    ByteBuffer all = ByteBuffer.allocate(2 * contents.length);
    try (ByteSource source = HttpSource.open(HttpSource.parse(url), messages::add, policy)) {
      while (source.read(all.position(), all.limit(all.position() + 300_000)) >= 0) {
        assertThat(all.position()).isLessThanOrEqualTo(contents.length);
      }
    }
    return Arrays.copyOf(all.array(), all.position());
  }

  private String failure(String url) {
    PgleapException failure = catchThrowableOfType(PgleapException.class, () -> readAll(url));
    assertThat(failure).hasNoCause();
    String text = failure.getMessage() + "\n" + failure.hint().orElseThrow();
    assertThat(text).doesNotContain(SECRET);
    return text;
  }
}
