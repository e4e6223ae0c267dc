package dev.pgleap.store.http;

import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.api.PgleapException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URL;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Sends requests for one URL and follows their redirects. Thread-safe.
 *
 * <p>Of the JDK's two clients this uses {@link HttpURLConnection}, which starts sooner, needs no
 * threads and can time out in the middle of a body.
 */
final class HttpObject {
  private static final int MAX_REDIRECTS = 10;
  private static final Set<Integer> REDIRECTS = Set.of(301, 302, 303, 307, 308);

  static {
    // The JDK keeps only five idle connections to a server, and has no other way to keep more.
    System.getProperties().putIfAbsent("http.maxConnections", "64");
  }

  private final URI url;
  private final @Nullable Signer signer;
  private final MessageListener messages;
  private final RetryPolicy policy;
  private final CountDownLatch closed = new CountDownLatch(1);

  /** Where the redirects last led, which saves a round trip for each range. */
  private volatile URI target;

  private volatile @Nullable String proxyVariable;

  HttpObject(URI url, MessageListener messages, RetryPolicy policy) throws PgleapException {
    this(url, null, messages, policy);
    Urls.toRequest(url); // Refuses a bad URL before any message can name it.
  }

  HttpObject(Signer signer, MessageListener messages, RetryPolicy policy) {
    this(URI.create(""), signer, messages, policy);
  }

  private HttpObject(
      URI url, @Nullable Signer signer, MessageListener messages, RetryPolicy policy) {
    this.url = url;
    this.signer = signer;
    this.messages = messages;
    this.policy = policy;
    target = url;
  }

  URI url() {
    return url;
  }

  String name() {
    return signer == null ? Urls.display(url) : signer.name();
  }

  @Nullable Signer signer() {
    return signer;
  }

  /** Null unless requests are signed, since a signed URL is good for one object. */
  @Nullable HttpObject beside(String suffix) {
    return signer == null ? null : new HttpObject(signer.beside(suffix), messages, policy);
  }

  /** The variable that named the proxy of the last request, or null. */
  @Nullable String proxyVariable() {
    return proxyVariable;
  }

  /**
   * Returns a response, of any status but a redirect, whose headers have arrived. Redirects often
   * lead to a URL that lives for a few minutes, so a retry starts from the user's own.
   */
  HttpURLConnection get(boolean retry, Consumer<HttpURLConnection> headers) throws IOException {
    if (signer != null) {
      Signer.Request signed = signer.sign();
      return follow(signed.url(), signed.headers(), headers);
    }
    URI start = retry ? url : target;
    HttpURLConnection response = follow(start, Map.of(), headers);
    if (!start.equals(url) && HttpFailures.isFinal(response.getResponseCode())) {
      response.disconnect();
      return follow(url, Map.of(), headers);
    }
    return response;
  }

  boolean givesUpAfter(int failures) {
    return failures > policy.retries();
  }

  /** Waits before the next try, or gives up. */
  void backOff(int failures, long position, String cause, Duration askedByServer)
      throws IOException {
    if (givesUpAfter(failures)) {
      throw failure(
          position,
          cause + "; gave up after " + failures + " tries",
          "check the network and the server, then run again");
    }
    report(name() + ", byte " + position + ": " + cause + "; retrying");
    try {
      if (closed.await(policy.pause(failures, askedByServer).toMillis(), TimeUnit.MILLISECONDS)) {
        throw failure(position, "the archive was closed", "keep it open while it is read");
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("interrupted while waiting for " + name());
    }
  }

  void report(String step) {
    messages.report(Message.verbose(step));
  }

  PgleapException failure(long position, String problem, String hint) {
    String place = position == 0 ? name() : name() + ", byte " + position;
    return new PgleapException(place + ": " + problem, hint);
  }

  void close() {
    closed.countDown();
  }

  /** A signature goes with the first request alone. */
  private HttpURLConnection follow(
      URI start, Map<String, String> signature, Consumer<HttpURLConnection> headers)
      throws IOException {
    URI at = start;
    for (int hops = 0; hops <= MAX_REDIRECTS; hops++) {
      Map<String, String> extra = hops == 0 ? signature : Map.of();
      HttpURLConnection response =
          request(at, headers.andThen(it -> extra.forEach(it::setRequestProperty)));
      String location = response.getHeaderField("Location");
      if (!REDIRECTS.contains(response.getResponseCode()) || location == null) {
        target = at;
        return response;
      }
      response.disconnect();
      at = redirect(at, location);
    }
    throw failure(0, "more than " + MAX_REDIRECTS + " redirects", "use the object's own URL");
  }

  private URI redirect(URI from, String location) throws PgleapException {
    // URI.resolve drops the last path segment before a bare query.
    URI to =
        from.resolve(
            Urls.parse(location.startsWith("?") ? from.getRawPath() + location : location));
    boolean allowed =
        Urls.isScheme(to, "https") || (Urls.isScheme(to, "http") && Urls.isScheme(from, "http"));
    if (!allowed) {
      throw failure(
          0,
          "refused a redirect from " + from.getScheme() + " to " + to.getScheme(),
          "use a URL that stays on https");
    }
    return to;
  }

  private HttpURLConnection request(URI at, Consumer<HttpURLConnection> headers)
      throws IOException {
    URL address = Urls.toRequest(at);
    proxyVariable = Proxies.OF_PROCESS.variableFor(address);
    HttpURLConnection request = Proxies.OF_PROCESS.open(address);
    request.setInstanceFollowRedirects(false);
    request.setConnectTimeout((int) policy.connect().toMillis());
    request.setReadTimeout((int) policy.stall().toMillis());
    request.setRequestProperty("User-Agent", "pgleap");
    request.setRequestProperty("Accept", "*/*");
    request.setRequestProperty("Accept-Encoding", "identity");
    // The password is for the server that the user named, and for no other.
    URI credentials = Urls.origin(at).equalsIgnoreCase(Urls.origin(url)) ? url : at;
    Urls.authorization(credentials)
        .ifPresent(value -> request.setRequestProperty("Authorization", value));
    headers.accept(request);
    if (request.getResponseCode() < 0) {
      request.disconnect();
      throw failure(0, "the answer is not HTTP", "check the port, and http:// against https://");
    }
    return request;
  }
}
