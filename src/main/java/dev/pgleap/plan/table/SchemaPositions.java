package dev.pgleap.plan.table;

import dev.pgleap.catalog.SqlText;
import dev.pgleap.sql.Quoting;
import dev.pgleap.sql.Token;
import dev.pgleap.toc.TocEntry;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Tells a schema in {@code schema.object} from a table in {@code table.column}, by the place that
 * the name has in SQL as the server prints it.
 */
final class SchemaPositions {
  private static final Set<String> FUNCTIONS_WITH_FROM =
      Set.of("extract", "substring", "trim", "overlay");

  private static final Set<String> BEFORE_EXPRESSIONS =
      Set.of("select", "values", "return", "where", "when", "delete");

  private static final Set<String> LATER_CLAUSES =
      Set.of("group", "having", "order", "window", "limit", "offset", "set", "returning");

  /** The unreserved keywords that an expression may follow. */
  private static final Set<String> BEFORE_COLUMN =
      Set.of("by", "zone", "return", "escape", "passing", "content", "document", "version");

  private enum Clause {
    /** Outside any query, where columns are never qualified. */
    DEFINITION,
    TABLES,
    JOIN_CONDITION,
    EXPRESSION,
    /** Those of a function in which FROM is a comma. */
    ARGUMENTS
  }

  private final SqlText sql;
  private final List<Clause> clauses = new ArrayList<>();

  /**
   * The names that may be a table's or an alias, since they stand somewhere without a dot behind.
   */
  private final Set<String> qualifiers = new HashSet<>(Set.of("old", "new", "excluded"));

  SchemaPositions(SqlText sql, TocEntry entry) {
    this.sql = sql;
    Deque<Clause> outer = new ArrayDeque<>();
    Clause clause = Clause.DEFINITION;
    boolean hasQueries = mayHaveQueries(entry);
    for (int at = 0; at < sql.size(); at++) {
      clauses.add(clause);
      if (sql.get(at).isName() && !sql.is(at + 1, ".")) {
        qualifiers.add(sql.get(at).value());
      }
      if (sql.is(at, "(")) {
        outer.push(clause);
        clause = inParentheses(at, clause);
      } else if (sql.is(at, ")")) {
        clause = outer.isEmpty() ? clause : outer.pop();
      } else if (hasQueries
          && sql.get(at).kind() != Token.Kind.QUOTED_NAME
          && !sql.follows(at, ".")) {
        clause = behind(at, clause);
      }
    }
  }

  /** For a name that a dot follows. A type of a column in a query is known only by its name. */
  boolean isSchema(int at, boolean namesType) {
    if (!qualifiers.contains(sql.get(at).value()) || sql.follows(at, "operator", "(")) {
      return true;
    }
    if (sql.is(at + 2, "*")) {
      return clauses.get(at) == Clause.DEFINITION && isOperator(at);
    }
    Clause clause = clauses.get(at);
    return clause == Clause.DEFINITION
        || clause == Clause.TABLES
        || sql.is(at + 3, "(")
        || Stream.of("::", "collate", "as", "to").anyMatch(word -> sql.follows(at, word))
        || (namesType
            && (sql.follows(at, "returning") ? sql.get(at).depth() > 0 : followsName(at)));
  }

  /** As in {@code CREATE OPERATOR s.*}, or {@code OPERATOR 1 s.*} in an operator class. */
  private boolean isOperator(int at) {
    return sql.follows(at, "operator") || sql.is(at - 2, "operator");
  }

  private boolean followsName(int at) {
    Token before = sql.get(at - 1);
    return before.kind() == Token.Kind.QUOTED_NAME
        || (before.isName()
            && Quoting.identifier(before.value()).equals(before.value())
            && !BEFORE_COLUMN.contains(before.value()));
  }

  private static boolean mayHaveQueries(TocEntry entry) {
    return switch (entry.kind()) {
      case VIEW, MATERIALIZED_VIEW, RULE, POLICY, TRIGGER, FUNCTION, PROCEDURE -> true;
      default -> false;
    };
  }

  private Clause inParentheses(int at, Clause clause) {
    if (clause == Clause.DEFINITION) {
      return clause;
    }
    if (clause == Clause.TABLES
        && Stream.of("from", "join", "using", ",", "(").anyMatch(word -> sql.follows(at, word))) {
      return clause;
    }
    Token before = sql.get(at - 1);
    return before.kind() == Token.Kind.WORD && FUNCTIONS_WITH_FROM.contains(before.value())
        ? Clause.ARGUMENTS
        : Clause.EXPRESSION;
  }

  private Clause behind(int at, Clause clause) {
    String word = sql.is(at, sql.get(at).value()) ? sql.get(at).value() : "";
    if ((word.equals("create") || word.equals("alter")) && sql.follows(at, ";")) {
      return Clause.DEFINITION;
    }
    if (startsChange(at)) {
      return Clause.TABLES;
    }
    // A trigger's or a policy's events are no statements.
    if (BEFORE_EXPRESSIONS.contains(word) && !(word.equals("delete") && !sql.is(at + 1, "from"))) {
      return Clause.EXPRESSION;
    }
    if (clause == Clause.DEFINITION || clause == Clause.ARGUMENTS) {
      return clause;
    }
    return switch (word) {
      case "from" -> isComparison(at) ? clause : Clause.TABLES;
      case "join" -> Clause.TABLES;
      case "on" -> clause == Clause.TABLES ? Clause.JOIN_CONDITION : clause;
      case "," -> clause == Clause.JOIN_CONDITION ? Clause.TABLES : clause;
      default -> LATER_CLAUSES.contains(word) ? Clause.EXPRESSION : clause;
    };
  }

  private boolean startsChange(int at) {
    return sql.is(at, "into")
        || (sql.is(at, "update")
            && Stream.of(";", "(", ")", "atomic", "do", "instead")
                .anyMatch(word -> sql.follows(at, word)));
  }

  private boolean isComparison(int at) {
    return sql.follows(at, "is", "distinct") || sql.follows(at, "not", "distinct");
  }
}
