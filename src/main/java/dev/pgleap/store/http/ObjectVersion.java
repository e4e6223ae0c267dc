package dev.pgleap.store.http;

import java.net.HttpURLConnection;
import java.util.Objects;
import java.util.Optional;

/**
 * What a response says about the object, so that bytes of two versions are never mixed.
 *
 * @param size of the whole object, or -1 if the server does not say
 * @param etag empty if the server sends none
 * @param modified Last-Modified, or empty
 */
record ObjectVersion(boolean hasRanges, long size, String etag, String modified) {
  static ObjectVersion of(HttpURLConnection response, boolean hasRanges, long size) {
    return new ObjectVersion(
        hasRanges,
        size,
        Objects.requireNonNullElse(response.getHeaderField("ETag"), ""),
        Objects.requireNonNullElse(response.getHeaderField("Last-Modified"), ""));
  }

  boolean isIdentified() {
    return !etag.isEmpty() || !modified.isEmpty();
  }

  /** Asks the server to refuse the request if the object is no longer this one. */
  void addPrecondition(HttpURLConnection request) {
    // A weak tag never satisfies If-Match, so that is left to differenceFrom.
    if (!etag.isEmpty() && !etag.startsWith("W/")) {
      request.setRequestProperty("If-Match", etag);
    } else if (etag.isEmpty() && !modified.isEmpty()) {
      request.setRequestProperty("If-Unmodified-Since", modified);
    }
  }

  /** For servers and proxies that ignore conditions. */
  Optional<String> differenceFrom(ObjectVersion first) {
    if (size != first.size) {
      return Optional.of("its size went from " + first.size + " to " + size + " bytes");
    }
    // Some stores quote a tag in a listing but not in a header, or the other way round.
    if (!etag.replace("\"", "").equals(first.etag.replace("\"", ""))) {
      return Optional.of("it has another ETag");
    }
    // Replicas of one object may differ in their dates.
    boolean redated = etag.isEmpty() && !modified.equals(first.modified);
    return redated ? Optional.of("it has another modification time") : Optional.empty();
  }
}
