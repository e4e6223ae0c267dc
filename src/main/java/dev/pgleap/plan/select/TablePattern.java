package dev.pgleap.plan.select;

import dev.pgleap.api.PgleapException;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.jspecify.annotations.Nullable;

/** Matches pg_dump's patterns for tables against an archive's entries. */
final class TablePattern {
  private static final Pattern POSIX_CLASS = Pattern.compile("\\[:(\\w+):]");

  private TablePattern() {}

  static List<TocEntry> matches(Toc toc, String pattern, Predicate<TocEntry> kinds)
      throws PgleapException {
    List<String> parts = regularExpressions(pattern);
    if (parts.size() > 3) {
      throw new PgleapException(
          "improper relation name (too many dotted names): " + pattern,
          "write table or schema.table, with double quotes around a name that has a dot");
    }
    Collections.reverse(parts);
    if (parts.size() == 3 && !matcher(toc, parts.get(2), pattern).test(toc.header().database())) {
      throw new PgleapException(
          "cross-database references are not implemented: " + pattern,
          "leave the database's name out of the pattern");
    }
    Predicate<@Nullable String> table = matcher(toc, parts.get(0), pattern);
    List<TocEntry> named =
        toc.entries().stream()
            .filter(entry -> kinds.test(entry) && table.test(entry.tag()))
            .toList();
    Predicate<@Nullable String> schema =
        matcher(toc, parts.size() > 1 ? parts.get(1) : "public", pattern);
    List<TocEntry> inSchema = named.stream().filter(entry -> schema.test(entry.schema())).toList();
    // pg_dump looks along the search path, which an archive does not record.
    return parts.size() == 1 && inSchema.isEmpty() ? named : inSchema;
  }

  private static Predicate<@Nullable String> matcher(Toc toc, String regex, String pattern)
      throws PgleapException {
    try {
      Pattern compiled = Pattern.compile(regex, Pattern.DOTALL);
      return raw -> raw != null && compiled.matcher(toc.encoding().display(raw)).matches();
    } catch (PatternSyntaxException e) {
      throw new PgleapException(
          "invalid table pattern \"" + pattern + "\": " + e.getDescription(),
          "put double quotes around characters that stand for themselves",
          e);
    }
  }

  /** One for each dotted part of the pattern. */
  private static List<String> regularExpressions(String pattern) {
    List<String> parts = new ArrayList<>();
    StringBuilder regex = new StringBuilder();
    boolean quoted = false;
    for (int at = 0; at < pattern.length(); at++) {
      char c = pattern.charAt(at);
      if (quoted && pattern.startsWith("\"\"", at)) {
        regex.append(pattern.charAt(at++));
      } else if (c == '"') {
        quoted = !quoted;
      } else if (quoted || c == '$' || pattern.startsWith("[]", at)) {
        regex.append(c < 0x80 ? "\\x%02x".formatted((int) c) : String.valueOf(c));
      } else if (c == '.') {
        parts.add(withJavaClasses(regex));
        regex.setLength(0);
      } else if (c == '*' || c == '?') {
        regex.append(c == '*' ? ".*" : ".");
      } else {
        regex.append(c < 0x80 ? Character.toLowerCase(c) : c);
      }
    }
    parts.add(withJavaClasses(regex));
    return parts;
  }

  private static String withJavaClasses(CharSequence regex) {
    return POSIX_CLASS
        .matcher(regex)
        .replaceAll(posix -> Matcher.quoteReplacement(javaClass(posix.group(1))));
  }

  private static String javaClass(String posixName) {
    return switch (posixName) {
      case "word" -> "\\w";
      case "ascii" -> "\\p{ASCII}";
      case "xdigit" -> "\\p{XDigit}";
      default -> "\\p{" + Character.toUpperCase(posixName.charAt(0)) + posixName.substring(1) + '}';
    };
  }
}
