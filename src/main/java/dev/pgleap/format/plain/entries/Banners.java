package dev.pgleap.format.plain.entries;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Follows the comments that pg_dump puts before each entry. Entries are made from SQL alone; the
 * banners only show which statements someone added.
 */
final class Banners {
  private static final Pattern BANNER =
      Pattern.compile(
          "(?:Data for |Statistics for )?Name: (.*?);? Type: ([A-Z][A-Z ]*?);?(?: Schema: (.*?);?)? Owner:");

  /** Raw; a line break in a name has become a space. */
  record Banner(String name, String type, @Nullable String schema) {}

  private boolean expected;
  private @Nullable Banner pending;

  /** Says that the script is pg_dump's, with its comments. */
  void expect() {
    expected = true;
  }

  boolean areExpected() {
    return expected;
  }

  /** The banner whose entry has not begun yet. */
  @Nullable Banner pending() {
    return pending;
  }

  static @Nullable Banner parse(String comment) {
    if (!comment.contains(" Type: ")) {
      return null;
    }
    Matcher parts = BANNER.matcher(comment);
    return parts.lookingAt() ? new Banner(parts.group(1), parts.group(2), parts.group(3)) : null;
  }

  void announce(@Nullable Banner banner) {
    pending = banner;
    expected = true;
  }

  /** Whether an entry of that type was announced, which it then no longer is. */
  boolean take(String description) {
    // Releases differ in words such as CHECK before CONSTRAINT.
    boolean announced =
        pending != null
            && (lastWord(pending.type()).equals(lastWord(description))
                || (pending.type().startsWith(description + ' ')
                    && description.matches("BLOB|ACL")));
    pending = announced ? null : pending;
    return announced;
  }

  private static String lastWord(String words) {
    return words.substring(words.lastIndexOf(' ') + 1);
  }
}
