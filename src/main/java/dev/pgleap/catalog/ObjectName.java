package dev.pgleap.catalog;

import dev.pgleap.sql.Quoting;
import dev.pgleap.toc.Toc;
import java.util.Locale;

/**
 * Names an object alike in an archive and in a target; made by {@link ObjectClass#named}. Raw.
 *
 * @param schema empty for an object outside any schema
 * @param name for a part of a table, the table's name, a space and its own
 */
public record ObjectName(ObjectClass type, String schema, String name) {
  /** The quoted and qualified name, as SQL takes it for a relation. */
  public String sql() {
    return Quoting.qualified(schema, name);
  }

  /** For people. */
  public String display(Toc toc) {
    return toc.encoding().display(sql());
  }

  /** Such as {@code type public.mood}, for people. */
  public String describe(Toc toc) {
    String kind = type.name().toLowerCase(Locale.ROOT).replace('_', ' ');
    return kind
        + ' '
        + (type == ObjectClass.ROUTINE
            ? toc.encoding().display(schema + '.' + name)
            : display(toc));
  }
}
