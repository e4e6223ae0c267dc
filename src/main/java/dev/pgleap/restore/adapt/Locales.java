package dev.pgleap.restore.adapt;

import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.SqlText;
import dev.pgleap.db.SqlError;
import dev.pgleap.plan.adapt.Changes;
import dev.pgleap.plan.target.Cause;
import dev.pgleap.plan.target.Snippets;
import dev.pgleap.sql.Quoting;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Uses the default in place of a locale or collation that the server lacks. */
record Locales(Catalog catalog, Changes changes) {
  private static final String WRONG_OBJECT_TYPE = "42809";
  private static final String SYNTAX_ERROR = "42601";
  private static final String SORTS_OTHERWISE = "text may sort and compare in another way";
  private static final Set<String> DATABASE_OPTIONS =
      Set.of(
          "locale",
          "lc_collate",
          "lc_ctype",
          "locale_provider",
          "icu_locale",
          "icu_rules",
          "builtin_locale",
          "collation_version");

  /** The default collation cannot be copied, so its locale is. */
  private static final String LIKE_DATABASE =
      """
      EXECUTE (SELECT pg_catalog.format('CREATE COLLATION %%s (lc_collate = %%L, lc_ctype = %%L)',
          %s, datcollate, datctype)
        FROM pg_catalog.pg_database WHERE datname = pg_catalog.current_database());\
      """;

  /** Null if the entry has been created; else the refusal that stands. */
  @Nullable Refusal retry(TocEntry entry, Refusal refusal) throws IOException {
    // Releases differ in the state for a locale, and an older one knows fewer options.
    boolean lacksLocale =
        refusal.is(
            WRONG_OBJECT_TYPE, Refusal.INVALID_PARAMETER, Refusal.NOT_SUPPORTED, SYNTAX_ERROR);
    if (entry.kind() == EntryKind.DATABASE && lacksLocale) {
      return createDatabase(entry, refusal) ? null : refusal;
    }
    if (entry.kind() == EntryKind.COLLATION && lacksLocale) {
      String name = Snippets.literal(catalog.toc(), Quoting.qualified(entry.schema(), entry.tag()));
      String sql = Snippets.block(LIKE_DATABASE.formatted(name));
      return create(entry, sql, "the database's locale", refusal) ? null : refusal;
    }
    return refusal.is(SqlError.UNDEFINED_OBJECT) ? withDefaultCollations(entry, refusal) : refusal;
  }

  /** Tries the same locale in older words, then the server's, then C, which suits any encoding. */
  private boolean createDatabase(TocEntry database, Refusal refusal) throws IOException {
    SqlText sql = SqlText.of(catalog.toc(), database);
    Map<Integer, String> edits = new HashMap<>();
    String same = "";
    for (int at = 0; at < sql.size(); at++) {
      String option = sql.get(at).value();
      if (DATABASE_OPTIONS.contains(option) && sql.is(at, option, "=")) {
        edits.putAll(Map.of(at, "", at + 1, "", at + 2, ""));
        String value = catalog.toc().literal(sql.get(at + 2).value());
        same +=
            option.equals("locale") || option.equals("lc_collate") ? " LC_COLLATE = " + value : "";
        same += option.equals("locale") || option.equals("lc_ctype") ? " LC_CTYPE = " + value : "";
      }
    }
    if (edits.isEmpty()) {
      return false;
    }
    edits.put(sql.after(";") - 1, "");
    String bare = sql.with(edits);
    String libc =
        refusal.connection().session().serverVersion() >= 15_00_00 ? " LOCALE_PROVIDER libc" : "";
    return create(database, bare + same + libc, "the C library's locale of that name", refusal)
        || create(database, bare, "the server's default locale", refusal)
        || create(
            database, bare + " LC_COLLATE = 'C' LC_CTYPE = 'C'" + libc, "the locale C", refusal);
  }

  private boolean create(TocEntry entry, String sql, String locale, Refusal refusal)
      throws IOException {
    boolean created = refusal.yieldsTo(sql);
    if (created) {
      changes.adapted(
          Cause.LOCALE_MISSING,
          entry,
          "created %s with %s: %s"
              .formatted(catalog.describe(entry), locale, refusal.reason(catalog.toc())),
          SORTS_OTHERWISE);
    }
    return created;
  }

  private @Nullable Refusal withDefaultCollations(TocEntry entry, Refusal refusal)
      throws IOException {
    SqlText sql = new SqlText(catalog.toc(), refusal.sql());
    Map<Integer, String> edits = new HashMap<>();
    Set<String> missing = new TreeSet<>();
    for (int at = 0; at < sql.size(); at++) {
      if (sql.startsName(at) && (sql.follows(at, "collate") || sql.follows(at, "collation", "="))) {
        String name =
            sql.name(at).stream().map(Quoting::identifier).collect(Collectors.joining("."));
        Refusal probe = refusal.attempt("SELECT '' COLLATE " + name);
        if (probe != null && probe.is(SqlError.UNDEFINED_OBJECT)) {
          IntStream.range(at, sql.nameEnd(at)).forEach(part -> edits.put(part, ""));
          edits.put(at, "pg_catalog.\"default\"");
          missing.add(catalog.toc().encoding().display(name));
        }
      }
    }
    if (missing.isEmpty()) {
      return refusal;
    }
    changes.adapted(
        Cause.COLLATION_MISSING,
        entry,
        "using the default collation for %s in place of %s, which the server lacks"
            .formatted(catalog.describe(entry), String.join(", ", missing)),
        SORTS_OTHERWISE);
    return refusal.attempt(sql.with(edits));
  }
}
