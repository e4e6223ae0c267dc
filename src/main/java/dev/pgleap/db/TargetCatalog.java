package dev.pgleap.db;

import dev.pgleap.catalog.ObjectClass;
import dev.pgleap.catalog.ObjectName;
import dev.pgleap.plan.target.AffectedObject;
import dev.pgleap.plan.target.CleanQuery;
import dev.pgleap.plan.target.Definition;
import dev.pgleap.plan.target.DefinitionQuery;
import dev.pgleap.plan.target.DropImpactQuery;
import dev.pgleap.plan.target.ObjectLookup;
import dev.pgleap.plan.target.Target;
import dev.pgleap.plan.target.TargetFacts;
import dev.pgleap.sql.Encoding;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads what a plan has to know of its target. It changes nothing. */
public final class TargetCatalog {
  /** Outside a transaction, it holds until the end of the query that it is sent with. */
  private static final String RECODED = "SET LOCAL client_encoding = 'UTF8'; ";

  private final Session session;
  private final Encoding encoding;

  /** The session exchanges text in that encoding, and has an empty search path. */
  public TargetCatalog(Session session, Encoding encoding) {
    this.session = session;
    this.encoding = encoding;
  }

  public Target read(
      List<String> factQueries, Set<ObjectClass> classes, @Nullable DropImpactQuery dropImpactQuery)
      throws IOException {
    int version = session.serverVersion();
    TargetFacts facts = facts(factQueries);
    Set<ObjectName> objects = new HashSet<>();
    String query =
        classes.stream()
            .filter(type -> ObjectLookup.isPossible(type, version))
            .map(ObjectLookup::all)
            .collect(Collectors.joining("\nUNION ALL "));
    for (List<String> row : query.isEmpty() ? List.<List<String>>of() : rows(query)) {
      objects.add(ObjectClass.valueOf(row.get(0)).named(row.get(1), row.get(2)));
    }
    if (dropImpactQuery == null) {
      return new Target(version, facts, objects, List.of(), "");
    }
    // In this order, a change between the two makes the restore's own check fail.
    String fingerprint = rows(dropImpactQuery.fingerprint()).get(0).get(0);
    List<AffectedObject> affectedObjects =
        rows(dropImpactQuery.rows()).stream().map(DropImpactQuery::parse).toList();
    return new Target(version, facts, objects, affectedObjects, fingerprint);
  }

  /** A restore as pg_restore does it needs no catalog, so a refusal only leaves facts unknown. */
  private TargetFacts facts(List<String> queries) throws IOException {
    if (queries.isEmpty()) {
      return TargetFacts.UNKNOWN;
    }
    try {
      return TargetFacts.parse(rows(queries.get(0)));
    } catch (SqlError refusal) {
      return facts(queries.subList(1, queries.size()));
    }
  }

  public CleanQuery.Impact impact(CleanQuery query) throws IOException {
    return query.parse(rows(query.sql()));
  }

  /** For a session inside a transaction, whatever its search path. Its settings are kept. */
  public List<Definition> definitions(DefinitionQuery query) throws IOException {
    session.execute("SAVEPOINT describing; SET LOCAL search_path = ''");
    List<Definition> definitions = rows(query.rows()).stream().map(DefinitionQuery::parse).toList();
    session.execute("ROLLBACK TO describing; RELEASE describing");
    return definitions;
  }

  /**
   * NULL comes as empty text. The server fails a query on a name that the archive's encoding cannot
   * hold, so results travel as UTF-8, and such a name becomes one that no archive has.
   */
  private List<List<String>> rows(String query) throws IOException {
    boolean recodes =
        encoding.charset().filter(charset -> !charset.equals(StandardCharsets.UTF_8)).isPresent();
    List<List<String>> rows = new ArrayList<>();
    for (List<@Nullable String> row : session.query(recodes ? RECODED + query : query)) {
      rows.add(
          row.stream().map(value -> value == null ? "" : recodes ? recode(value) : value).toList());
    }
    return rows;
  }

  private String recode(String utf8) {
    byte[] bytes = Encoding.UTF8.display(utf8).getBytes(encoding.charset().orElseThrow());
    return new String(bytes, Encoding.RAW);
  }
}
