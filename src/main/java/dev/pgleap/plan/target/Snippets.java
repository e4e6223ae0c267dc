package dev.pgleap.plan.target;

import dev.pgleap.catalog.ObjectClass;
import dev.pgleap.catalog.ObjectName;
import dev.pgleap.sql.Quoting;
import dev.pgleap.toc.Toc;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Quoting for the SQL that plans add to an archive's own. All text is raw. */
public final class Snippets {
  /** The SQLSTATE with which added SQL tells the user of a privilege that it got or lacks. */
  public static final String NOTICE_FOR_USER = "01L01";

  private Snippets() {}

  /** A literal that means the same whatever {@code standard_conforming_strings} is. */
  public static String literal(Toc toc, String text) {
    return (text.contains("\\") ? "E" : "") + Quoting.literal(text, toc.encoding(), false);
  }

  /** A literal for text that has quoting of its own. */
  public static String dollarQuoted(String text) {
    String tag = "$pgleap";
    while (text.contains(tag)) {
      tag = "$_" + tag.substring(1);
    }
    return tag + '$' + text + tag + '$';
  }

  /** The rows of a VALUES list: the schema and name of each object of that class. */
  static String values(Toc toc, List<ObjectName> objects, ObjectClass type) {
    List<ObjectName> listed = objects.stream().filter(each -> each.type() == type).toList();
    // The list needs a row, and no object has an empty name.
    return (listed.isEmpty() ? Stream.of(type.named("")) : listed.stream())
        .map(each -> "(%s, %s)".formatted(literal(toc, each.schema()), literal(toc, each.name())))
        .collect(Collectors.joining(", "));
  }

  /** A query for one value, which changes whenever the rows of this one do. */
  static String fingerprint(String query) {
    return "SELECT md5(coalesce(string_agg(c::text, '' ORDER BY c::text), '')) FROM (%s) c"
        .formatted(query);
  }

  /** Runs PL/pgSQL statements. */
  public static String block(String statements) {
    return "DO " + dollarQuoted("BEGIN\n" + statements + "\nEND") + ";\n";
  }

  /** Runs SQL just if the condition holds. */
  public static String onlyIf(String condition, String sql) {
    return block("IF %s THEN EXECUTE %s;\nEND IF;".formatted(condition, dollarQuoted(sql)));
  }

  /** Fails, and so rolls the restore back, if the condition holds. */
  public static String failIf(Toc toc, String condition, String problem, String hint) {
    return block(
        "IF %s THEN\n  RAISE EXCEPTION USING MESSAGE = %s, HINT = %s;\nEND IF;"
            .formatted(condition, literal(toc, problem), literal(toc, hint)));
  }
}
