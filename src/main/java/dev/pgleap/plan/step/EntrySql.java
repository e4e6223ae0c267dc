package dev.pgleap.plan.step;

import dev.pgleap.api.PgleapException;
import dev.pgleap.sql.Quoting;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.TocEntry;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The SQL that pg_restore derives from an entry rather than finds in it. All text is raw. */
public final class EntrySql {
  public static final String VIA_PARTITION_ROOT = "-- load via partition root ";
  private static final String LARGE_OBJECT = "LARGE OBJECT ";

  private EntrySql() {}

  /** Whether the entry acts on the database as a whole, and is followed by a new connection. */
  public static boolean isDatabase(TocEntry entry) {
    return entry.kind() == EntryKind.DATABASE || entry.kind() == EntryKind.DATABASE_PROPERTIES;
  }

  /** Whether the entry's SQL is repeated for each object of a group of large objects. */
  public static boolean isLargeObjectGroup(TocEntry entry) {
    return entry.kind() == EntryKind.BLOB_METADATA
        || (entry.kind() == EntryKind.ACL && entry.tag().startsWith("LARGE OBJECTS"));
  }

  /** Whether rows may land in another table than the one that the data entry names. */
  public static boolean loadsViaRoot(TocEntry data) {
    String copy = data.copyStatement();
    return data.definition().startsWith(VIA_PARTITION_ROOT)
        || !(copy.isEmpty()
            || copy.startsWith("COPY " + Quoting.qualified(data.schema(), data.tag()) + ' ')
            || copy.startsWith("COPY " + Quoting.identifier(data.tag()) + ' ')
            || copy.startsWith("COPY " + quoted(data.schema()) + '.' + quoted(data.tag()) + ' '));
  }

  /** What follows {@code ALTER} to set the owner; empty if the kind has no owner of its own. */
  public static Optional<String> ownedObject(TocEntry entry) throws PgleapException {
    return switch (entry.kind()) {
      case TABLE,
          VIEW,
          MATERIALIZED_VIEW,
          SEQUENCE,
          FOREIGN_TABLE,
          TYPE,
          DOMAIN,
          COLLATION,
          CONVERSION,
          STATISTICS,
          TEXT_SEARCH_DICTIONARY,
          TEXT_SEARCH_CONFIGURATION,
          DATABASE,
          SCHEMA,
          PROCEDURAL_LANGUAGE,
          EVENT_TRIGGER,
          FOREIGN_DATA_WRAPPER,
          SERVER,
          PUBLICATION,
          SUBSCRIPTION ->
          Optional.of(entry.description() + ' ' + Quoting.qualified(entry.schema(), entry.tag()));
      // Only the drop statement spells out the argument types.
      case FUNCTION, PROCEDURE, AGGREGATE, OPERATOR, OPERATOR_CLASS, OPERATOR_FAMILY ->
          Optional.ofNullable(entry.dropStatement())
              .map(drop -> drop.replaceFirst("^DROP ", "").replaceFirst("[;\n]+\\z", ""));
      case BLOB -> Optional.of(LARGE_OBJECT + entry.tag());
      case CAST,
          CONSTRAINT,
          CHECK_CONSTRAINT,
          FK_CONSTRAINT,
          DEFAULT,
          INDEX,
          RULE,
          TRIGGER,
          POLICY,
          ROW_SECURITY,
          USER_MAPPING,
          DATABASE_PROPERTIES ->
          Optional.empty();
      default ->
          throw new PgleapException(
              "don't know how to set owner for object type \"" + entry.description() + '"',
              "restore with -O, or leave the entry out with -L");
    };
  }

  /** The drop statement with IF EXISTS in it; empty if it has no place for that. */
  public static Optional<String> dropIfExists(TocEntry entry, String drop) {
    if (drop.startsWith("--") || entry.kind() == EntryKind.STATEMENT) {
      return Optional.of(drop);
    }
    if (entry.kind() == EntryKind.BLOB) {
      return Optional.of(unlinkIfExists(Integer.toUnsignedString(entry.oid())));
    }
    String sql = drop.replaceFirst("^ALTER TABLE", "ALTER TABLE IF EXISTS");
    if (entry.kind() == EntryKind.DEFAULT
        || entry.kind() == EntryKind.DATABASE_PROPERTIES
        || sql.startsWith("CREATE OR REPLACE VIEW")) {
      return Optional.of(sql);
    }
    String mark =
        switch (entry.kind()) {
          case CONSTRAINT, CHECK_CONSTRAINT, FK_CONSTRAINT -> "DROP CONSTRAINT";
          default -> "DROP " + entry.description();
        };
    int at = sql.indexOf(mark);
    return at < 0
        ? Optional.empty()
        : Optional.of(new StringBuilder(sql).insert(at + mark.length(), " IF EXISTS").toString());
  }

  public static String unlinkIfExists(String oid) {
    return "SELECT pg_catalog.lo_unlink(oid) FROM pg_catalog.pg_largeobject_metadata WHERE oid = '"
        + oid
        + "';\n";
  }

  /** Cuts a group's grants, written for its first object, at the semicolons outside quotes. */
  public static List<String> largeObjectGrants(TocEntry acl) {
    List<String> statements = new ArrayList<>();
    String sql = acl.definition();
    boolean inQuotes = false;
    for (int start = 0, at = 0; at < sql.length(); at++) {
      inQuotes ^= sql.charAt(at) == '"';
      if (sql.charAt(at) == ';' && !inQuotes) {
        statements.add(sql.substring(start, at).stripLeading());
        start = at + 1;
      }
    }
    return statements;
  }

  /** One of {@link #largeObjectGrants}, aimed at another object. */
  public static String forLargeObject(String grant, String oid) {
    return grant.replaceFirst(LARGE_OBJECT + "\\d+", LARGE_OBJECT + oid.replaceAll("\\D", ""))
        + ";\n";
  }

  /** As {@code pg_dump --quote-all-identifiers} writes names. */
  private static String quoted(@Nullable String name) {
    return '"' + String.valueOf(name).replace("\"", "\"\"") + '"';
  }
}
