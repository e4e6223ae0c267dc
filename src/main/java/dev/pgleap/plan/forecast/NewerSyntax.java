package dev.pgleap.plan.forecast;

import dev.pgleap.catalog.SqlText;
import dev.pgleap.plan.step.Plan;
import dev.pgleap.plan.step.Step;
import dev.pgleap.plan.target.Cause;
import dev.pgleap.plan.target.Obstacle;
import dev.pgleap.toc.TocEntry;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Finds SQL in a plan that an older server does not know, by the words that give it away. */
public final class NewerSyntax {
  private record Feature(int release, String name, Predicate<SqlText> test) {
    static Feature of(int release, String words) {
      String[] syntax = words.toLowerCase(Locale.ROOT).split(" ");
      return new Feature(release, words.replaceAll(" [(=]$", ""), sql -> sql.contains(syntax));
    }

    /** A built-in name, which pg_dump may quote but never qualifies, before a symbol. */
    static Feature named(int release, String name, String symbol) {
      return new Feature(
          release,
          name,
          sql ->
              IntStream.range(0, sql.size())
                  .anyMatch(
                      at ->
                          sql.startsName(at)
                              && sql.get(at).value().equals(name)
                              && sql.is(at + 1, symbol)));
    }
  }

  private static final List<Feature> FEATURES =
      List.of(
          Feature.of(10, "AS IDENTITY"),
          Feature.of(10, "CREATE PUBLICATION"),
          Feature.of(10, "CREATE STATISTICS"),
          Feature.of(10, "AS RESTRICTIVE"),
          Feature.of(10, "ATTACH PARTITION"),
          new Feature(
              10, "AS in a sequence", sql -> sql.is(0, "create", "sequence") && sql.contains("as")),
          Feature.of(11, "CREATE PROCEDURE"),
          Feature.of(11, "EXECUTE FUNCTION"),
          Feature.of(11, "PARTITION BY HASH"),
          Feature.of(11, "INCLUDE ("),
          Feature.of(12, "GENERATED ALWAYS AS ("),
          new Feature(
              13, "LOCALE", sql -> sql.is(0, "create", "database") && sql.contains("locale", "=")),
          Feature.of(14, "BEGIN ATOMIC"),
          Feature.of(14, "SET COMPRESSION"),
          Feature.of(14, "multirange_type_name ="),
          new Feature(
              14,
              "RETURN as a body",
              sql -> sql.is(0, "create", "function") && sql.contains("return")),
          new Feature(14, "statistics on an expression", NewerSyntax::hasStatisticsExpression),
          Feature.of(15, "UNLOGGED SEQUENCE"),
          Feature.of(15, "NULLS NOT DISTINCT"),
          Feature.of(15, "TABLES IN SCHEMA"),
          Feature.of(15, "LOCALE_PROVIDER ="),
          Feature.named(15, "security_invoker", "="),
          Feature.of(15, "SET NULL ("),
          new Feature(
              15,
              "a column list or row filter",
              sql -> sql.is(0, "alter", "publication") && sql.contains("(")),
          Feature.of(16, "IS JSON"),
          Feature.of(17, "JSON_TABLE ("),
          new Feature(17, "the MAINTAIN privilege", NewerSyntax::grantsMaintain),
          Feature.of(18, "WITHOUT OVERLAPS"),
          Feature.of(18, "NOT ENFORCED"),
          Feature.named(18, "uuidv7", "("),
          new Feature(18, "NOT NULL as a table constraint", NewerSyntax::hasNotNullConstraint),
          new Feature(18, "a virtual generated column", NewerSyntax::hasVirtualColumn));

  private NewerSyntax() {}

  public static List<Obstacle> in(Plan plan, int serverVersion) {
    List<Feature> unknown =
        FEATURES.stream().filter(each -> serverVersion < each.release() * 1_00_00).toList();
    List<Obstacle> obstacles = new ArrayList<>();
    for (Step.OfEntry step : unknown.isEmpty() ? List.<Step.OfEntry>of() : plan.entrySteps()) {
      TocEntry entry = step.entry();
      SqlText sql = new SqlText(plan.toc(), step.definesSchema() ? entry.definition() : "");
      for (Feature feature : unknown) {
        if (feature.test().test(sql)) {
          obstacles.add(
              new Obstacle(
                  Cause.SERVER_TOO_OLD,
                  "%s %s uses %s, which needs PostgreSQL %s"
                      .formatted(
                          entry.description().toLowerCase(Locale.ROOT),
                          plan.toc().displayName(entry),
                          feature.name(),
                          feature.release())));
        }
      }
    }
    return obstacles;
  }

  private static boolean hasStatisticsExpression(SqlText sql) {
    return sql.is(0, "create", "statistics")
        && IntStream.range(sql.after("on"), sql.size()).anyMatch(at -> sql.is(at, "("));
  }

  private static boolean grantsMaintain(SqlText sql) {
    return sql.contains("grant")
        && (sql.contains("maintain", ",") || sql.contains("maintain", "on"));
  }

  private static boolean hasNotNullConstraint(SqlText sql) {
    return IntStream.range(0, sql.size())
        .anyMatch(
            at ->
                sql.is(at, "not", "null")
                    && (sql.follows(at, ",")
                        || sql.follows(at, "(")
                        || sql.is(at - 3, "add", "constraint")
                        || sql.is(at - 3, "(", "constraint")
                        || sql.is(at - 3, ",", "constraint")));
  }

  /** pg_dump marks only the stored ones. */
  private static boolean hasVirtualColumn(SqlText sql) {
    return count(sql, "generated", "always", "as", "(") > count(sql, ")", "stored");
  }

  private static long count(SqlText sql, String... syntax) {
    return IntStream.range(0, sql.size()).filter(at -> sql.is(at, syntax)).count();
  }
}
