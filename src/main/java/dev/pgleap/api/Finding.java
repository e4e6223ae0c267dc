package dev.pgleap.api;

import org.jspecify.annotations.Nullable;

/**
 * One way in which a restore's result departs from the archive, in a form that a program can act
 * on. Codes are stable, and texts are not.
 *
 * @param kind what became of the object
 * @param code why, such as {@code role-missing}; later releases may add codes
 * @param text what happened, for people
 * @param hint the next step, or null
 * @param entry the archive's entry, where there is just one
 * @param sqlState the server's error code, where the server refused something
 * @param follows the entry whose earlier failure caused this error, or null
 */
public record Finding(
    Kind kind,
    String code,
    String text,
    @Nullable String hint,
    @Nullable Entry entry,
    @Nullable String sqlState,
    @Nullable Entry follows) {

  /** What became of the object. */
  public enum Kind {
    /** Something failed or was lost, so the restore fails too. */
    ERROR,
    /** It was restored in a changed form, or something was added for its sake. */
    ADAPTATION,
    /** It was left out on purpose. */
    SKIPPED,
    /** It was restored, and needs attention. */
    WARNING
  }
}
