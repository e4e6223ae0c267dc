package dev.pgleap.store.http;

import java.io.IOException;
import java.net.URI;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** An object whose store wants every request signed, and has its own ways to refuse. */
public interface Signer {
  /** The name for messages, free of secrets. */
  String name();

  /** Where a GET goes by now, and the headers that authorize it. */
  record Request(URI url, Map<String, String> headers) {}

  Request sign() throws IOException;

  /**
   * Learns from a refusal.
   *
   * @param code from the error page, or empty
   * @param headers gives a header of the response, or null
   * @return whether a request that is signed anew may succeed
   */
  boolean adaptTo(int status, String code, Function<String, @Nullable String> headers);

  /** The next step after a final refusal. */
  String hint(int status, String code);

  /** The object whose name is this one's with a suffix. */
  Signer beside(String suffix);
}
