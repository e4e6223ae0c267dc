package dev.pgleap.sql;

import java.util.regex.Pattern;

/** Keeps the passwords in a dump's SQL, and their hashes, out of messages. */
public final class Passwords {
  private static final Pattern SECRET =
      Pattern.compile("(?i)(?<=\\bpassword\\s{1,9}e?')[^']*+(?:''[^']*+)*+");

  /** A part of the failed statement, which may begin inside a hash, with a caret under it. */
  private static final Pattern EXCERPT = Pattern.compile("\nLINE \\d+: .*\n *\\^");

  private Passwords() {}

  public static String hidden(String text) {
    return SECRET.matcher(text).find()
        ? SECRET.matcher(EXCERPT.matcher(text).replaceAll("")).replaceAll("***")
        : text;
  }
}
