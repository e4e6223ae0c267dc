package dev.pgleap.store.http;

import static java.net.HttpURLConnection.HTTP_OK;
import static java.net.HttpURLConnection.HTTP_PARTIAL;
import static java.net.HttpURLConnection.HTTP_PRECON_FAILED;
import static java.util.Objects.requireNonNull;

import dev.pgleap.api.PgleapException;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.time.Duration;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One range of a remote object, or all of it where the server has no ranges. After a failure it
 * goes on from the last byte, and every response must be of the version that the first one was.
 */
final class Download extends InputStream {
  private static final int RANGE_NOT_SATISFIABLE = 416;
  private static final long UNKNOWN = Long.MAX_VALUE;
  private static final Pattern CONTENT_RANGE =
      Pattern.compile("bytes (\\d{1,18})-(\\d{1,18})/(\\d{1,18})");

  private final HttpObject object;
  private @Nullable ObjectVersion version;
  private boolean askForRange = true;
  private long position;
  private long end;
  private int failures;

  private @Nullable HttpURLConnection response;
  private InputStream body = InputStream.nullInputStream();
  private long bodyEnd;

  Download(HttpObject object, @Nullable ObjectVersion version, long position, long end) {
    this.object = object;
    this.version = version;
    this.position = position;
    this.end = end;
  }

  /** Makes first contact, for the first bytes or, if the server has no ranges, for all. */
  static Download start(HttpObject object, int length) throws IOException {
    Download download = new Download(object, null, 0, length);
    while (download.version == null) {
      try {
        download.request();
      } catch (IOException e) {
        download.recover(e);
      }
    }
    return download;
  }

  /** A short answer that is made for each request, and so starts over after a failure. */
  static byte[] fetch(HttpObject object, int most) throws IOException {
    Download download = new Download(object, null, 0, UNKNOWN);
    while (true) {
      try {
        HttpURLConnection answer = object.get(true, request -> {});
        download.response = answer;
        if (answer.getResponseCode() != HTTP_OK) {
          throw HttpFailures.ofStatus(object, 0, answer, download.failures);
        }
        try (InputStream body = answer.getInputStream()) {
          byte[] bytes = body.readNBytes(most);
          if (bytes.length < Math.min(most, answer.getContentLengthLong())) {
            throw new EOFException();
          }
          return bytes;
        }
      } catch (IOException e) {
        download.recover(e);
      }
    }
  }

  ObjectVersion version() {
    return requireNonNull(version);
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
  }

  @Override
  public int read(byte[] bytes, int offset, int length) throws IOException {
    while (position < end) {
      try {
        if (response == null) {
          request();
        }
        int count =
            body.read(bytes, offset, (int) Math.min(length, Math.min(end, bodyEnd) - position));
        if (count >= 0) {
          advance(count);
          return count;
        }
        if (bodyEnd != UNKNOWN) {
          throw new EOFException();
        }
        end = position;
      } catch (IOException e) {
        recover(e);
      }
    }
    return -1;
  }

  private void advance(int count) throws IOException {
    position += count;
    failures = 0;
    if (position == bodyEnd) {
      // Closing a finished body keeps the connection for the next request.
      response = null;
      try {
        body.close();
      } catch (IOException ignored) {
        // All of its bytes are here.
      }
    }
  }

  @Override
  public void close() {
    if (response != null) {
      response.disconnect();
      response = null;
    }
  }

  private void recover(IOException failure) throws IOException {
    close();
    if (failure instanceof PgleapException permanent) {
      throw permanent;
    }
    String cause = HttpFailures.cause(failure);
    Optional<String> permanentHint = HttpFailures.hintIfPermanent(object, failure, version == null);
    if (permanentHint.isPresent()) {
      throw object.failure(position, cause, permanentHint.get());
    }
    if (!askForRange && position > 0 && !version().isIdentified()) {
      throw object.failure(
          position,
          cause + ", and the server has neither ranges nor an ETag to go on with",
          "download the file first");
    }
    Duration asked = failure instanceof HttpFailures.Busy busy ? busy.retryAfter() : Duration.ZERO;
    object.backOff(++failures, position, cause, asked);
  }

  private void request() throws IOException {
    HttpURLConnection answer = object.get(failures > 0, this::addHeaders);
    response = answer;
    int status = answer.getResponseCode();
    // Some S3 servers, rclone's for one, send a part under status 200.
    boolean part =
        status == HTTP_PARTIAL
            || (status == HTTP_OK && answer.getHeaderField("Content-Range") != null);
    if (part && askForRange) {
      acceptRange(answer);
    } else if (status == HTTP_OK) {
      acceptWhole(answer);
    } else if (status == RANGE_NOT_SATISFIABLE && version == null && askForRange) {
      askForWhole(); // The object is empty.
    } else if (version != null
        && (status == HTTP_PRECON_FAILED || status == RANGE_NOT_SATISFIABLE)) {
      throw changed(object, position, "the server answered " + status);
    } else {
      throw HttpFailures.ofStatus(object, position, answer, failures);
    }
  }

  private void addHeaders(HttpURLConnection request) {
    if (askForRange) {
      request.setRequestProperty("Range", "bytes=" + position + "-" + (end - 1));
    }
    if (version != null) {
      version.addPrecondition(request);
    }
  }

  private void acceptRange(HttpURLConnection answer) throws IOException {
    String header = String.valueOf(answer.getHeaderField("Content-Range"));
    if (version == null && header.endsWith("/*")) {
      askForWhole(); // Ranges are of no use without the size.
      return;
    }
    Matcher range = CONTENT_RANGE.matcher(header);
    if (!range.matches()) {
      throw misbehaves("sent a part with no valid Content-Range");
    }
    long from = Long.parseLong(range.group(1));
    long to = Long.parseLong(range.group(2)) + 1;
    long size = Long.parseLong(range.group(3));
    requireSameVersion(ObjectVersion.of(answer, true, size));
    long length = answer.getContentLengthLong();
    if (from != position || to <= from || to > size || (length >= 0 && length != to - from)) {
      throw misbehaves("sent another range than was asked for (" + header + ")");
    }
    end = Math.min(end, size);
    bodyEnd = to;
    body = answer.getInputStream();
  }

  private void acceptWhole(HttpURLConnection answer) throws IOException {
    long size = answer.getContentLengthLong();
    // A cache may ignore a range while it fetches the object for itself.
    if (version != null ? version.hasRanges() : deservesSecondTry(answer, size)) {
      String how = "answered a range request with the whole object";
      throw object.givesUpAfter(failures + 1)
          ? misbehaves(how)
          : new HttpFailures.Busy("the server " + how, Duration.ZERO);
    }
    requireSameVersion(ObjectVersion.of(answer, false, size));
    askForRange = false;
    bodyEnd = size < 0 ? UNKNOWN : size;
    end = bodyEnd;
    body = answer.getInputStream();
    body.skipNBytes(position);
  }

  /** The first answer decides whether all of the archive is downloaded. */
  private boolean deservesSecondTry(HttpURLConnection answer, long size) {
    return askForRange
        && failures == 0
        && size > end
        && "bytes".equalsIgnoreCase(answer.getHeaderField("Accept-Ranges"));
  }

  private void askForWhole() {
    close();
    askForRange = false;
  }

  private void requireSameVersion(ObjectVersion seen) throws PgleapException {
    if (version == null) {
      version = seen;
    }
    Optional<String> difference = seen.differenceFrom(version);
    if (difference.isPresent()) {
      throw changed(object, position, difference.get());
    }
  }

  static PgleapException changed(HttpObject object, long position, String evidence) {
    return object.failure(
        position,
        "the object changed while it was being read: " + evidence,
        "run again once the upload is over, or name a fixed version of the object");
  }

  private PgleapException misbehaves(String how) {
    return object.failure(
        position, "the server " + how, "bypass any proxy or cache, or download the file first");
  }
}
