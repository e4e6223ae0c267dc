package dev.pgleap.store.http;

import dev.pgleap.api.MessageListener;
import dev.pgleap.api.PgleapException;
import dev.pgleap.io.ByteSource;
import dev.pgleap.io.SideFile;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.net.URI;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * An archive at an http or https URL, read by range requests. Only GET is used, since a presigned
 * URL is good for one method.
 */
public final class HttpSource implements ByteSource {
  /** The first request learns the size, and brings the start of the archive with it. */
  private static final int HEAD_SIZE = 128 << 10;

  private static final int LARGEST_DOCUMENT = 16 << 20;

  private final HttpObject object;
  private final ObjectVersion version;
  private final byte[] head;

  private HttpSource(HttpObject object, ObjectVersion version, byte[] head) {
    this.object = object;
    this.version = version;
    this.head = head;
  }

  public static boolean isUrl(String argument) {
    return argument.matches("(?is)\\s*https?://.*");
  }

  /** Reads a URL as people paste it. No error quotes its query or password. */
  public static URI parse(String url) throws PgleapException {
    return Urls.parse(url);
  }

  /** Returns a remote source, or a forward one if the server has no ranges. */
  public static ByteSource open(URI url, MessageListener messages) throws IOException {
    return open(url, messages, RetryPolicy.DEFAULT);
  }

  static ByteSource open(URI url, MessageListener messages, RetryPolicy policy) throws IOException {
    return open(new HttpObject(url, messages, policy));
  }

  public static ByteSource open(Signer signer, MessageListener messages) throws IOException {
    return open(new HttpObject(signer, messages, RetryPolicy.DEFAULT));
  }

  /** Opens the version that a listing showed, which takes no request if it gave an ETag. */
  public static ByteSource open(Signer signer, long size, String etag, MessageListener messages)
      throws IOException {
    HttpObject object = new HttpObject(signer, messages, RetryPolicy.DEFAULT);
    if (etag.replace("\"", "").isEmpty() && size > 0) {
      ByteSource source = open(object);
      if (source.size() >= 0 && source.size() != size) {
        throw Download.changed(object, 0, "it has another size than was listed");
      }
      return source;
    }
    String quoted = etag.endsWith("\"") ? etag : '"' + etag + '"';
    return new HttpSource(object, new ObjectVersion(true, size, quoted, ""), new byte[0]);
  }

  /** Asks for one byte. */
  public static long sizeOf(Signer signer, MessageListener messages) throws IOException {
    try (Download first =
        Download.start(new HttpObject(signer, messages, RetryPolicy.DEFAULT), 1)) {
      if (first.version().hasRanges()) {
        first.readAllBytes(); // This keeps the connection.
      }
      return Math.max(0, first.version().size());
    }
  }

  /** Gets a short document, such as a listing. */
  public static byte[] fetch(Signer signer, MessageListener messages) throws IOException {
    return Download.fetch(new HttpObject(signer, messages, RetryPolicy.DEFAULT), LARGEST_DOCUMENT);
  }

  private static ByteSource open(HttpObject object) throws IOException {
    Download first = Download.start(object, HEAD_SIZE);
    ObjectVersion version = first.version();
    if (!version.hasRanges()) {
      object.report(object.name() + " is read in one pass, since its server has no ranges");
      return ByteSource.of(first, object.name());
    }
    try (first) {
      return new HttpSource(object, version, first.readAllBytes());
    }
  }

  /** The same object as a pipe. */
  public ByteSource inOneRequest() {
    InputStream rest = new Download(object, version, head.length, size());
    return ByteSource.of(new SequenceInputStream(new ByteArrayInputStream(head), rest), name());
  }

  @Override
  public @Nullable SideFile beside(String suffix) throws IOException {
    HttpObject other = object.beside(suffix);
    if (other == null) {
      return null;
    }
    try {
      byte[] bytes = Download.fetch(other, LARGEST_DOCUMENT);
      return new SideFile(other.name(), () -> new ByteArrayInputStream(bytes));
    } catch (Refused absent) {
      return null;
    }
  }

  @Override
  public String name() {
    return object.name();
  }

  @Override
  public Access access() {
    return Access.REMOTE;
  }

  @Override
  public long size() {
    return version.size();
  }

  @Override
  public int read(long position, ByteBuffer into) throws IOException {
    if (position >= size()) {
      return -1;
    }
    int count = (int) Math.min(into.remaining(), size() - position);
    int kept = (int) Math.max(0, Math.min(count, head.length - position));
    if (kept > 0) {
      into.put(head, (int) position, kept);
    }
    if (kept < count) {
      try (Download range = new Download(object, version, position + kept, position + count)) {
        byte[] transfer = new byte[Math.min(count - kept, 64 << 10)];
        for (int got = range.read(transfer); got >= 0; got = range.read(transfer)) {
          into.put(transfer, 0, got);
        }
      }
    }
    return count;
  }

  @Override
  public void close() {
    object.close();
  }
}
