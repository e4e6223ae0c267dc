package dev.pgleap.plan.step;

import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.SqlText;
import dev.pgleap.sql.Quoting;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.TocEntry;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The statements that add a foreign key in two steps: at once but unchecked, and then checked under
 * a weaker lock. All text is raw.
 */
public record ForeignKeySql(String addition, String validation, String removal) {
  private static final int FIRST_WITH_UNCHECKED_KEYS_ON_PARTITIONS = 18_00_00;

  /** Null if the step adds no key that is to be checked, or the server cannot put that off. */
  public static @Nullable ForeignKeySql of(Step step, Plan plan, int serverVersion) {
    if (!(step instanceof Step.Define define) || !step.is(EntryKind.FK_CONSTRAINT)) {
      return null;
    }
    TocEntry key = define.entry();
    SqlText sql = SqlText.of(plan.toc(), key);
    if (!sql.is(0, "alter", "table")
        || sql.after("add", "constraint") < 0
        || sql.after(";") != sql.size()
        || sql.after("not", "valid") >= 0
        || sql.after("not", "enforced") >= 0
        || isTemporal(sql)
        || (serverVersion < FIRST_WITH_UNCHECKED_KEYS_ON_PARTITIONS
            && plan.catalog().get().tablesUsedBy(key).stream().anyMatch(Catalog::isPartitioned))) {
      return null;
    }
    return new ForeignKeySql(
        sql.sql().substring(0, sql.get(sql.size() - 1).start()) + " NOT VALID;\n",
        command("VALIDATE", key, sql),
        removal(define, plan));
  }

  /** Drops the step's key, in whatever state it is. */
  public static String removal(Step.OfEntry key, Plan plan) {
    return command("DROP", key.entry(), SqlText.of(plan.toc(), key.entry()));
  }

  /** VALIDATE CONSTRAINT passes a row whose period only overlaps the one that must cover it. */
  private static boolean isTemporal(SqlText sql) {
    return IntStream.range(0, sql.size())
        .anyMatch(at -> sql.follows(at, ",", "period") && sql.startsName(at));
  }

  private static String command(String verb, TocEntry key, SqlText sql) {
    return "ALTER TABLE %s %s CONSTRAINT %s;\n"
        .formatted(
            sql.relation(sql.is(2, "only") ? 3 : 2, key).sql(),
            verb,
            Quoting.identifier(sql.get(sql.after("add", "constraint")).value()));
  }
}
