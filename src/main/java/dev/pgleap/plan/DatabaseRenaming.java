package dev.pgleap.plan;

import dev.pgleap.api.PgleapException;
import dev.pgleap.catalog.SqlText;
import dev.pgleap.plan.step.EntrySql;
import dev.pgleap.sql.Quoting;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.Map;
import java.util.function.UnaryOperator;

/** The rewrite of {@code --rename-database}, after which no entry touches the original. */
final class DatabaseRenaming implements UnaryOperator<TocEntry> {
  private final Toc toc;
  private final String name;

  DatabaseRenaming(Toc toc, String typed) throws PgleapException {
    this.toc = toc;
    name = TocRewrites.newName(toc, "--rename-database", typed);
    if (TocRewrites.first(toc, EntryKind.DATABASE) == null) {
      throw new PgleapException(
          "--rename-database: the archive does not define its database",
          "create the database yourself, name it with -d, and leave out -C");
    }
  }

  @Override
  public TocEntry apply(TocEntry entry) {
    if (!EntrySql.isDatabase(entry) && !isAttachedToDatabase(entry)) {
      return entry;
    }
    String tag = EntrySql.isDatabase(entry) ? name : "DATABASE " + Quoting.identifier(name);
    return TocRewrites.withStatements(toc, entry, this::rename).with(copy -> copy.tag = tag);
  }

  /** Old archives tag a comment with the bare name, so the tag does not tell. */
  private boolean isAttachedToDatabase(TocEntry entry) {
    return switch (entry.kind()) {
      case ACL, COMMENT, SECURITY_LABEL ->
          (entry.schema() == null || entry.schema().isEmpty())
              && SqlText.of(toc, entry).after("on", "database") >= 0;
      default -> false;
    };
  }

  private String rename(SqlText sql) {
    if (sql.is(0, "update")) { // How pg_dump unmarks a template before it drops it.
      return sql.with(Map.of(sql.after("datname", "="), toc.literal(name)));
    }
    int at =
        sql.is(1, "database")
            ? 2
            : Math.max(sql.after("in", "database"), sql.after("on", "database"));
    return sql.with(Map.of(at, Quoting.identifier(name)));
  }
}
