package dev.pgleap.plan.table;

import dev.pgleap.api.PgleapException;
import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.ObjectClass;
import dev.pgleap.catalog.ObjectName;
import dev.pgleap.catalog.SqlText;
import dev.pgleap.sql.Quoting;
import dev.pgleap.sql.Token;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Aims one entry of a copied table at the copy. A name changes only where the grammar makes it that
 * of a relation or constraint, and a statement that would still act on a live table is refused.
 */
final class RenameRewriter {
  private static final List<String> BEFORE_RELATION =
      List.of("table", "only", "on", "index", "sequence", "copy");

  private final Toc toc;
  private final Catalog catalog;
  private final NewNames names;
  private final TocEntry entry;
  private final TocEntry table;
  private final StringBuilder rewritten = new StringBuilder();
  private SqlText sql;

  /** How many characters of the current statement are in {@link #rewritten}. */
  private int done;

  /** Whether the current statement has been aimed at a copy. */
  private boolean namedCopy;

  RenameRewriter(Catalog catalog, NewNames names, TocEntry entry) {
    toc = catalog.toc();
    this.catalog = catalog;
    this.names = names;
    this.entry = entry;
    table = catalog.outermost(entry);
    sql = new SqlText(toc, "");
  }

  TocEntry rewrite() throws PgleapException {
    String definition = rewrite(entry.definition());
    String copyStatement = rewrite(entry.copyStatement());
    ObjectName own = ownName();
    ObjectName newTable = Objects.requireNonNull(names.of(Catalog.relationName(table)));
    return entry.with(
        copy -> {
          copy.schema = (own != null ? own : newTable).schema();
          copy.tag = own != null ? own.name() : newTable.name() + ' ' + partTag();
          copy.definition = definition;
          copy.copyStatement = copyStatement;
          copy.dropStatement = null; // It names the live object.
        });
  }

  /** The new name of an entry whose tag is that of a relation or of statistics. */
  private @Nullable ObjectName ownName() {
    ObjectClass type =
        Catalog.isNamedAfterItsWhole(entry) ? ObjectClass.RELATION : ObjectClass.of(entry);
    return type == null ? null : names.of(type.named(entry.schema(), entry.tag()));
  }

  private String partTag() {
    String own = catalog.ownName(entry);
    return ObjectClass.of(entry) == ObjectClass.CONSTRAINT ? constraint(own) : own;
  }

  private String rewrite(String text) throws PgleapException {
    if (text.isEmpty()) {
      return text;
    }
    rewritten.setLength(0);
    for (SqlText statement : new SqlText(toc, text).statements()) {
      sql = statement;
      done = 0;
      namedCopy = false;
      if (entry.kind() == EntryKind.STATISTICS_DATA
          || entry.kind() == EntryKind.EXTENDED_STATISTICS_DATA) {
        rewriteStatisticsCall();
      } else {
        rewriteTokens();
      }
      if (!namedCopy && sql.size() > 0 && !sql.is(0, "set") && !sql.is(0, "reset")) {
        throw unsafe("one of its statements does not name the table");
      }
      rewritten.append(sql.sql(), done, sql.sql().length());
    }
    return rewritten.toString();
  }

  private void rewriteTokens() throws PgleapException {
    if (sql.is(0, "update") || (sql.is(0, "select") && entry.kind() != EntryKind.SEQUENCE_SET)) {
      throw unsafe("it was dumped for a binary upgrade");
    }
    List<Integer> parents = sql.nameList(sql.after("inherits", "("));
    for (int at = 0; at < sql.size(); at++) {
      if (sql.get(at).kind() == Token.Kind.STRING) {
        rewriteLiteral(at);
      } else if (sql.startsName(at)) {
        boolean mustBeCopy =
            parents.contains(at)
                || sql.follows(at, "partition", "of")
                || (sql.is(0, "alter") && at == (sql.is(2, "only") ? 3 : 2));
        int before = done;
        rewriteName(at, mustBeCopy);
        if (mustBeCopy && done == before) {
          throw unsafe("it acts on live table " + sql.relation(at, entry).display(toc));
        }
      }
    }
  }

  private void rewriteName(int at, boolean isRelation) throws PgleapException {
    List<String> parts = sql.name(at);
    if (sql.follows(at, "constraint")) {
      replace(at, at + 1, Quoting.identifier(constraint(parts.get(0))));
    } else if (isBareIndexName(at)) {
      ObjectName index = names.of(sql.relation(at, entry));
      if (index != null) {
        replace(at, at + 1, Quoting.identifier(index.name()));
      }
    } else if (sql.follows(at, "on", "column") || sql.follows(at, "owned", "by")) {
      replaceQualified(ObjectClass.RELATION, at, parts.subList(0, parts.size() - 1));
    } else if (sql.get(at).depth() == 0 && sql.follows(at, "statistics")) {
      replaceQualified(ObjectClass.STATISTICS, at, parts);
    } else if (isRelation || isRelationsPlace(at)) {
      replaceQualified(ObjectClass.RELATION, at, parts);
    } else if (sql.get(at).depth() > 0) {
      rewriteInExpression(at, parts);
    }
  }

  private boolean isBareIndexName(int at) {
    return sql.follows(at, "cluster", "on")
        || Stream.of("create", "unique", "using").anyMatch(word -> sql.follows(at, word, "index"));
  }

  private boolean isRelationsPlace(int at) {
    if (sql.follows(at, "sequence", "name") || sql.follows(at, "attach", "partition")) {
      return entry.kind() == EntryKind.SEQUENCE || sql.get(at).depth() == 0;
    }
    if (sql.get(at).depth() > 0 || sql.follows(at - 1, ".")) {
      return false;
    }
    return sql.is(0, "create", "statistics")
        ? sql.follows(at, "from")
        : BEFORE_RELATION.stream().anyMatch(word -> sql.follows(at, word));
  }

  /** Only a policy can have a subquery, in which columns are qualified by their table's name. */
  private void rewriteInExpression(int at, List<String> parts) throws PgleapException {
    String first = parts.get(0);
    if (first.equals(table.tag()) && sql.is(at + 1, ".", "*")) {
      throw unsafe("it uses the table's whole row, whose type the copy does not have");
    }
    if (entry.kind() != EntryKind.POLICY
        || !sql.contains("select")
        || sql.is(sql.nameEnd(at), "(")
        || sql.follows(at, "::")
        || sql.follows(at, "collate")) {
      return;
    }
    ObjectName qualifier = copyCalled(first);
    ObjectName asRelation = sql.relation(at, entry);
    if (parts.size() == 1 && qualifier != null && toc.searchPath() == null) {
      throw unsafe("this old archive does not tell the table's name from a column's");
    }
    if (parts.size() == 2
        && catalog.find(asRelation) != null
        && !sql.follows(at, "distinct", "from")) {
      if (qualifier != null && SqlText.of(toc, table).mentions(parts.get(1))) {
        throw unsafe(asRelation.display(toc) + " may be a table or a column");
      }
      replaceQualified(ObjectClass.RELATION, at, parts);
    } else if (parts.size() == 2 && qualifier != null) {
      if (!qualifier.name().equals(first) && sql.mentions(qualifier.name())) {
        throw unsafe("it already uses the name " + toc.encoding().display(qualifier.name()));
      }
      replace(at, at + 1, Quoting.identifier(qualifier.name()));
    }
  }

  /** The copy of the table that goes by this name in a policy: its own, or one that it reads. */
  private @Nullable ObjectName copyCalled(String name) {
    return Stream.concat(Stream.of(table), catalog.dependencies(entry).stream())
        .filter(each -> Catalog.isRelation(each) && each.tag().equals(name))
        .findFirst()
        .map(each -> names.of(Catalog.relationName(each)))
        .orElse(null);
  }

  private void rewriteLiteral(int at) {
    boolean regclass = sql.typeOfLiteral(at).equals("regclass");
    if (regclass || sql.follows(at, "setval", "(")) {
      SqlText name = new SqlText(toc, sql.get(at).value());
      ObjectName copy = names.of(name.relation(0, entry));
      if (copy != null && name.nameEnd(0) == name.size()) {
        replace(at, at + 1, toc.literal(copy.sql()));
        namedCopy |= !regclass;
      }
    }
  }

  /** The arguments are pairs of a key and a value. */
  private void rewriteStatisticsCall() {
    ObjectName relation =
        names.of(Catalog.relationName(entry.kind() == EntryKind.STATISTICS_DATA ? entry : table));
    ObjectName statistics = names.of(ObjectClass.STATISTICS.named(entry.schema(), entry.tag()));
    int commas = 0;
    for (int at = 0; at < sql.size(); at++) {
      if (sql.is(at, ",") && sql.get(at).depth() == 1 && commas++ % 2 == 0) {
        String key = sql.get(at - 1).value();
        ObjectName name = key.startsWith("statistics_") ? statistics : relation;
        if (name != null && key.matches("(statistics_)?schemaname")) {
          replace(at + 1, at + 2, toc.literal(name.schema()));
        } else if (name != null && key.matches("relname|statistics_name")) {
          replace(at + 1, at + 2, toc.literal(name.name()));
          namedCopy = true;
        }
      }
    }
  }

  private String constraint(String old) {
    ObjectName index = ObjectClass.RELATION.named(entry.schema(), old);
    TocEntry owner = catalog.find(index);
    ObjectName copy =
        owner != null && owner.kind() == EntryKind.CONSTRAINT ? names.of(index) : null;
    return copy == null ? names.ofConstraint(table, old) : copy.name();
  }

  private void replaceQualified(ObjectClass type, int at, List<String> parts) {
    ObjectName copy = null;
    if (parts.size() == 2) {
      copy = names.of(type.named(parts.get(0), parts.get(1)));
    } else if (parts.size() == 1 && toc.searchPath() == null && !isKeyword(sql.get(at))) {
      copy = names.of(type.named(entry.schema(), parts.get(0)));
    }
    if (copy != null) {
      replace(at, at + 2 * parts.size() - 1, copy.sql());
      namedCopy = true;
    }
  }

  private void replace(int from, int to, String text) {
    rewritten.append(sql.sql(), done, sql.get(from).start()).append(text);
    done = sql.get(to - 1).end();
  }

  private static boolean isKeyword(Token token) {
    return token.kind() == Token.Kind.WORD
        && !Quoting.identifier(token.value()).equals(token.value());
  }

  private PgleapException unsafe(String reason) {
    return new PgleapException(
        "cannot rewrite " + catalog.describe(entry) + " for a copy: " + reason,
        "leave entry %s out with -L, or restore into another database with --with-dependents"
            .formatted(entry.dumpId()));
  }
}
