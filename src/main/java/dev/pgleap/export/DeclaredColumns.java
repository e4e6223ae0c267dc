package dev.pgleap.export;

import dev.pgleap.sql.ColumnList;
import dev.pgleap.sql.Quoting;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Learns a table's columns from its CREATE statement and those of its parents and domains. */
final class DeclaredColumns {
  /** A column as declared; the rows of a generated one are not stored. */
  record Declared(ValueKind kind, boolean generated) {}

  private static final int MAX_DEPTH = 100;
  private static final String NAME = "((?:\"[^\"]*+\"|[^\"\\s;])++)";
  private static final Pattern TYPE_NAME = Pattern.compile("(double precision\\S*+)|" + NAME);

  /** Binary-upgrade dumps put other statements before this one. */
  private static final Pattern CREATE =
      Pattern.compile("(?m)^CREATE [A-Z ]*?(?:TABLE|TYPE) " + NAME + "( (?:PARTITION )?OF )?");

  private static final Pattern DOMAIN = Pattern.compile("(?m)^CREATE DOMAIN " + NAME + " AS ");
  private static final Pattern NUMBER =
      Pattern.compile("smallint|integer|bigint|real|double precision|oid|numeric(\\([-,\\d]+\\))?");

  private final Toc toc;
  private final Map<String, Declared> columns = new LinkedHashMap<>();
  private final Set<Integer> visited = new HashSet<>();

  private DeclaredColumns(Toc toc) {
    this.toc = toc;
  }

  /** The columns by raw name, the table's own in their declared order. */
  static Map<String, Declared> of(Toc toc, TocEntry table) {
    DeclaredColumns declared = new DeclaredColumns(toc);
    declared.addColumnsOf(table, 0);
    return declared.columns;
  }

  private void addColumnsOf(TocEntry entry, int depth) {
    Matcher create = CREATE.matcher(entry.definition());
    if (depth > MAX_DEPTH || !visited.add(entry.dumpId()) || !create.find()) {
      return;
    }
    String body = entry.definition().substring(create.end());
    boolean borrowsColumns = create.group(2) != null;
    if (!borrowsColumns) {
      for (ColumnList.Item item : ColumnList.items(body, toc.encoding(), toc.standardStrings())) {
        boolean generated = item.rest().contains(" GENERATED ALWAYS AS (");
        columns.putIfAbsent(item.name(), new Declared(kindOf(item.rest(), entry, 0), generated));
      }
    }
    int inherits = body.indexOf(")\nINHERITS (");
    if (borrowsColumns || inherits >= 0) {
      String sources = body.substring(Math.max(0, inherits));
      for (TocEntry source : dependencies(entry)) {
        if (sources.contains(source.tag().replace("\"", "\"\""))) {
          addColumnsOf(source, depth + 1);
        }
      }
    }
  }

  /** Classifies the type at the start of a declaration that {@code user} makes. */
  private ValueKind kindOf(String declaration, TocEntry user, int depth) {
    Matcher name = TYPE_NAME.matcher(declaration);
    if (depth > MAX_DEPTH || !name.lookingAt()) {
      return ValueKind.TEXT;
    }
    String type = name.group();
    for (TocEntry domain : dependencies(user)) {
      Matcher create = DOMAIN.matcher(domain.kind() == EntryKind.DOMAIN ? domain.definition() : "");
      if (create.find()
          && (type.equals(create.group(1))
              || type.equals(Quoting.qualified(domain.schema(), domain.tag())))) {
        return kindOf(domain.definition().substring(create.end()), domain, depth + 1);
      }
    }
    String bare = type.replace("\"", "");
    return switch (bare) {
      case "boolean" -> ValueKind.BOOLEAN;
      case "json", "jsonb" -> ValueKind.JSON;
      default -> NUMBER.matcher(bare).matches() ? ValueKind.NUMBER : ValueKind.TEXT;
    };
  }

  private List<TocEntry> dependencies(TocEntry entry) {
    List<TocEntry> found = new ArrayList<>();
    for (int id : entry.dependencies()) {
      TocEntry dependency = toc.find(id);
      if (dependency != null) {
        found.add(dependency);
      }
    }
    return found;
  }
}
