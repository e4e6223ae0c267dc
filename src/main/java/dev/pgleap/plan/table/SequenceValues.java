package dev.pgleap.plan.table;

import dev.pgleap.api.PgleapException;
import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.ObjectName;
import dev.pgleap.catalog.SqlText;
import dev.pgleap.plan.target.Snippets;
import dev.pgleap.sql.Token;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.List;
import java.util.stream.Collectors;

/** SQL that moves sequences only forward, which for a descending one is down. */
public final class SequenceValues {
  private SequenceValues() {}

  /** A {@code SEQUENCE SET} for a sequence that may have gone on since the dump. */
  public static TocEntry neverBack(Toc toc, TocEntry set) throws PgleapException {
    SqlText sql = SqlText.of(toc, set);
    List<Token> arguments = sql.tokens().stream().filter(token -> token.depth() == 1).toList();
    String[] values =
        arguments.stream().skip(1).map(Token::value).collect(Collectors.joining()).split(",", -1);
    if (values.length != 3 || !(values[1] + values[2]).matches("-?\\d+(true|false)")) {
      throw new PgleapException(
          "could not read the value of sequence " + toc.displayName(set),
          "leave its SEQUENCE SET entry out with -L");
    }
    return set.withDefinition(advance(toc, Catalog.relationName(set), values[1], values[2]));
  }

  /** Keeps a sequence's value until the transaction ends, and stops others from drawing on it. */
  static String remember(ObjectName sequence, int slot) {
    return """
    ALTER SEQUENCE %s CACHE 1;
    SELECT pg_catalog.set_config('pgleap.value_%s', last_value::text, true),
      pg_catalog.set_config('pgleap.called_%2$s', is_called::text, true) FROM %1$s;
    """
        .formatted(sequence.sql(), slot);
  }

  /** Takes a sequence that was made anew to where {@link #remember} found it. */
  static String catchUp(Toc toc, ObjectName sequence, int slot) {
    return advance(
        toc,
        sequence,
        "pg_catalog.current_setting('pgleap.value_" + slot + "')::bigint",
        "pg_catalog.current_setting('pgleap.called_" + slot + "')::bool");
  }

  private static String advance(Toc toc, ObjectName sequence, String value, String called) {
    return """
    SELECT pg_catalog.setval(p.seqrelid::pg_catalog.regclass, %s, %s)
    FROM %s s, pg_catalog.pg_sequence p, pg_catalog.sign(p.seqincrement::numeric) direction
    WHERE p.seqrelid = %s::pg_catalog.regclass
      AND (direction * s.last_value, s.is_called) < (direction * (%1$s), %2$s);
    """
        .formatted(value, called, sequence.sql(), Snippets.literal(toc, sequence.sql()));
  }
}
