package dev.pgleap.plan.step;

import dev.pgleap.catalog.SqlText;
import dev.pgleap.plan.target.Snippets;
import dev.pgleap.sql.Quoting;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;

/**
 * Only a superuser may give an object to a role that could not have created it. Anyone else lends
 * the role that privilege and takes it back in one statement, so that no failure leaves it behind.
 */
public final class Handover {
  /** Two jobs cannot change one catalog row at once, hence the lock, whose key is arbitrary. */
  private static final String LENDING =
      """
      IF pg_catalog.current_setting('is_superuser') = 'off'
          AND NOT pg_catalog.has_%1$s_privilege(%2$s, %3$s, '%4$s')
          AND pg_catalog.has_%1$s_privilege(%3$s, '%4$s WITH GRANT OPTION') THEN
        PERFORM pg_catalog.pg_advisory_xact_lock(8099561829154910017);
        EXECUTE pg_catalog.format('GRANT %4$s ON %5$s %%I TO %%I', %3$s, %2$s);
        %6$s
        EXECUTE pg_catalog.format('REVOKE %4$s ON %5$s %%I FROM %%I', %3$s, %2$s);
      END IF;
      EXCEPTION WHEN OTHERS THEN NULL; -- The next statement reports it.\
      """;

  private Handover() {}

  /**
   * The statement to run before the plain ALTER; empty if the owner needs no privilege.
   *
   * @param object as {@link EntrySql#ownedObject} gives it
   */
  public static Optional<String> withLentPrivilege(Toc toc, TocEntry entry, String object) {
    String schema = Objects.requireNonNullElse(entry.schema(), "");
    String type;
    String name;
    if (entry.kind() == EntryKind.PUBLICATION) {
      type = "DATABASE";
      name = "pg_catalog.current_database()";
    } else if (entry.kind() == EntryKind.SERVER) {
      SqlText sql = SqlText.of(toc, entry);
      type = "FOREIGN DATA WRAPPER";
      name = Snippets.literal(toc, sql.get(sql.after("foreign", "data", "wrapper")).value());
    } else if (!schema.isEmpty()) {
      type = "SCHEMA";
      name = Snippets.literal(toc, schema);
    } else {
      return Optional.empty();
    }
    String owner = Objects.requireNonNull(entry.owner());
    return Optional.of(
        Snippets.block(
            LENDING.formatted(
                type.toLowerCase(Locale.ROOT).replace(' ', '_'),
                Snippets.literal(toc, owner),
                name,
                entry.kind() == EntryKind.SERVER ? "USAGE" : "CREATE",
                type,
                "ALTER " + object + " OWNER TO " + Quoting.identifier(owner) + ';')));
  }
}
