package dev.pgleap.catalog;

import dev.pgleap.api.PgleapException;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.function.Function;
import java.util.stream.Stream;

/** Resolves the exact name of a schema as a person typed it. */
public final class SchemaNames {
  private SchemaNames() {}

  /** The raw name; fails if the archive neither defines that schema nor has anything in it. */
  public static String find(Toc toc, String typed) throws PgleapException {
    String raw = toc.encoding().raw(typed).orElse("");
    if (all(toc).noneMatch(raw::equals)) {
      throw new PgleapException(
          "schema \"" + typed + "\" not found",
          Spelling.hint(
              Spelling.nearest(typed, all(toc).map(toc.encoding()::display), Function.identity())));
    }
    return raw;
  }

  /** The schema that the entry defines or is in; empty if there is none. */
  public static String of(TocEntry entry) {
    return entry.kind() == EntryKind.SCHEMA ? entry.tag() : Catalog.relationName(entry).schema();
  }

  /** The schema that an extension is installed in; empty for any other entry. */
  public static String ofExtension(Toc toc, TocEntry entry) {
    SqlText sql = new SqlText(toc, entry.kind() == EntryKind.EXTENSION ? entry.definition() : "");
    return sql.get(sql.after("with", "schema")).value();
  }

  private static Stream<String> all(Toc toc) {
    return toc.entries().stream()
        .flatMap(entry -> Stream.of(of(entry), ofExtension(toc, entry)))
        .filter(name -> !name.isEmpty());
  }
}
