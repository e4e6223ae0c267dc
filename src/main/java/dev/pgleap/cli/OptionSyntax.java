package dev.pgleap.cli;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One option of a command, and what to do when it is given.
 *
 * @param label what help calls its value; null if it takes none
 * @param fallback the value where none is attached; null if one is required
 */
record OptionSyntax(
    List<String> names,
    @Nullable String label,
    @Nullable String fallback,
    String help,
    Setter setter) {
  interface Setter {
    /** The value is empty for an option that takes none. */
    void set(String value) throws UsageException;
  }

  static OptionSyntax flag(List<String> names, String help, Runnable given) {
    return new OptionSyntax(names, null, null, help, unused -> given.run());
  }

  boolean takesValue() {
    return label != null;
  }

  String longestName() {
    String longest = "";
    for (String name : names) {
      longest = name.length() > longest.length() ? name : longest;
    }
    return longest;
  }
}
