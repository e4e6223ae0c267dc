package dev.pgleap.store.http;

import dev.pgleap.api.PgleapException;

/** A server's final refusal. */
public final class Refused extends PgleapException {
  private static final long serialVersionUID = 1;

  private final boolean mayBeAbsent;

  Refused(PgleapException words, int status, String code) {
    super(String.valueOf(words.getMessage()), words.hint().orElse(null));
    mayBeAbsent =
        (status == 404 && !code.equals("NoSuchBucket"))
            || (status == 403 && (code.isEmpty() || code.equals("AccessDenied")));
  }

  /** To someone who may not list a bucket, S3 denies access to a key that does not exist. */
  public boolean mayBeAbsent() {
    return mayBeAbsent;
  }
}
