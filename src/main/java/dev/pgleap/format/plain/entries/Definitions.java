package dev.pgleap.format.plain.entries;

import dev.pgleap.api.Section;
import dev.pgleap.format.plain.entries.DatabaseEntries.Trait;
import dev.pgleap.sql.Passwords;
import dev.pgleap.sql.Tokens;
import dev.pgleap.toc.EntryKind;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Places a statement that is neither a setting nor data: in a new entry, or in an earlier one. */
final class Definitions {
  private static final int TAG_CHARS = 60;
  private static final Set<String> NO_NAMES =
      Set.of("current_user", "current_role", "session_user");

  private final Banners banners;
  private final Function<String, DatabaseEntries> databaseNamed;

  /** The switch to a grantor, which belongs to the grant that follows it. */
  private @Nullable Tokens grantor;

  private boolean grantorIsSet;

  /** Entries up to this ID have been handed out, and stay as they are. */
  private int settledId;

  Definitions(Banners banners, Function<String, DatabaseEntries> databaseNamed) {
    this.banners = banners;
    this.databaseNamed = databaseNamed;
  }

  void settleUpTo(int id) {
    settledId = id;
  }

  /** {@code global} says that the statement stands among a cluster's roles and tablespaces. */
  void place(Tokens sql, DatabaseEntries database, boolean global) {
    Recogniser recogniser =
        new Recogniser(sql, database.settings.searchedSchema, database.encoding);
    Draft draft = recogniser.draft();
    if (draft == null || draft.kind != EntryKind.ACL) {
      flush(database);
    }
    if (sql.is(0, "set", "session", "authorization")) {
      grantor = sql;
    } else if (grantorIsSet
        && database.current != null
        && sql.is(0, "reset", "session", "authorization")) {
      database.extend(database.current, sql);
      grantorIsSet = false;
    } else if (!takeDrop(sql, recogniser, database, global)
        && !takeOwner(sql, recogniser, database, global)
        && !(global && extendRole(sql, recogniser, draft, database))) {
      placeDefinition(sql, recogniser, draft, database, global);
    }
  }

  /** Ends what waits for a next statement, as none will come that it belongs to. */
  void flush(DatabaseEntries database) {
    Tokens waiting = grantor;
    grantor = null;
    if (waiting != null) {
      addStatement(waiting, database);
    }
  }

  private void placeDefinition(
      Tokens sql,
      Recogniser recogniser,
      @Nullable Draft found,
      DatabaseEntries here,
      boolean global) {
    if (found == null || (isGlobal(found) && !global)) {
      foldOrAddStatement(sql, recogniser, null, here);
      return;
    }
    Draft draft = asViewRule(found, here);
    String named = databaseOf(draft);
    boolean ofDatabase = named != null && (global || draft.kind == EntryKind.DATABASE);
    DatabaseEntries database =
        ofDatabase ? databaseNamed.apply(Objects.requireNonNull(named)) : here;
    Draft current = database.current;
    boolean announced = banners.take(draft.description);
    if (!announced && current != null && continues(current, draft)) {
      prefixGrantor(current);
      database.extend(current, sql);
    } else if (announced
        || global
        || ofDatabase
        || isOfLargeObject(draft)
        || draft.kind == EntryKind.TRIGGER_SWITCH
        || !(banners.areExpected() || (draft.kind == EntryKind.TRIGGER && draft.object == null))) {
      draft.drop = isGlobal(draft) ? null : draft.drop;
      prefixGrantor(draft);
      database.add(draft, sql);
    } else {
      foldOrAddStatement(sql, recogniser, draft, database);
    }
  }

  private void foldOrAddStatement(
      Tokens sql, Recogniser recogniser, @Nullable Draft draft, DatabaseEntries database) {
    flush(database);
    Draft current = database.current;
    ObjectRef altered = sql.is(0, "alter") ? recogniser.objectAt(1) : null;
    if (current != null
        && altered != null
        && current.section != Section.DATA
        && current.section != Section.NONE
        && recogniser.completesDefinition(altered)) {
      ObjectRef changed =
          draft != null && draft.kind == EntryKind.TABLE_ATTACH ? draft.subject : altered;
      Draft target = database.references.find(changed);
      if (target != null && (target == current || target == current.whole)) {
        database.extend(current, sql);
        return;
      }
    }
    addStatement(sql, database);
  }

  private static void addStatement(Tokens sql, DatabaseEntries database) {
    boolean setsState =
        sql.get(0).value().matches("set|reset|prepare|declare|load|listen|discard")
            || sql.contains("set_config", "(")
            || (sql.is(0, "create") && (sql.contains("temp") || sql.contains("temporary")));
    if (setsState) {
      database.traits.add(Trait.SESSION_STATE);
    }
    database.add(statement(sql, database), sql);
  }

  private static Draft statement(Tokens sql, DatabaseEntries database) {
    String text = Passwords.hidden(sql.sql()).replaceAll("\\s+", " ");
    String tag = text.length() > TAG_CHARS ? text.substring(0, TAG_CHARS) + "..." : text;
    return new Draft("STATEMENT", database.settings.searchedSchema, tag);
  }

  /** A drop of what the script has itself created runs in its place. */
  private boolean takeDrop(
      Tokens sql, Recogniser recogniser, DatabaseEntries database, boolean global) {
    boolean leads = (global || !database.hasContents) && banners.pending() == null;
    boolean prepares =
        leads
            && (sql.is(0, "update", "pg_catalog", ".", "pg_database", "set", "datistemplate")
                || (sql.is(0, "alter", "database") && sql.is(3, "is_template", "=", "false"))
                || sql.is(0, "select", "pg_catalog", ".", "lo_unlink")
                || (sql.is(0, "create", "or", "replace", "view")
                    && sql.is(sql.after("as"), "select", "null")));
    boolean dropsPart =
        leads
            && sql.is(0, "alter")
            && Math.max(sql.after("drop", "constraint"), sql.after("drop", "default")) > 0;
    if (!prepares && !dropsPart && !sql.is(0, "drop")) {
      return false;
    }
    ObjectRef object = recogniser.objectAt(sql.is(1, "procedural") ? 2 : 1);
    if (!prepares && database.references.find(object) != null) {
      return false;
    }
    database.traits.add(Trait.DROPS);
    if (sql.contains("if", "exists")) {
      database.traits.add(Trait.DROPS_IF_EXISTS);
    }
    if (!prepares && !global && !sql.is(1, "database")) {
      database.addDrop(statement(sql, database).about(object), sql);
    }
    return true;
  }

  private boolean takeOwner(
      Tokens sql, Recogniser recogniser, DatabaseEntries here, boolean global) {
    boolean setsOwner = sql.is(0, "alter") && sql.is(sql.size() - 4, "owner", "to");
    ObjectRef object = setsOwner ? recogniser.objectAt(sql.is(1, "procedural") ? 2 : 1) : null;
    if (object == null || NO_NAMES.contains(sql.get(sql.size() - 2).value())) {
      return false;
    }
    boolean elsewhere = global && object.type().equals("DATABASE");
    DatabaseEntries database = elsewhere ? databaseNamed.apply(object.name()) : here;
    Draft draft = database.references.find(object);
    if (draft == null && object.sql().equals("SCHEMA public")) {
      banners.take("SCHEMA");
      draft =
          new Draft("SCHEMA", null, "public")
              .creating(object, "-- initdb made this schema, so it stays");
      database.add(draft, new Tokens("-- initdb has made this schema", database.encoding, true));
    }
    if (draft == null || draft.id <= settledId || draft.owner != null) {
      return false;
    }
    boolean identity = draft.kind == EntryKind.SEQUENCE && draft.isPart;
    if (draft.takesOwner()) {
      draft.owner = sql.get(sql.size() - 2).value().intern();
    }
    return draft.takesOwner() || identity;
  }

  /**
   * A role's attributes, settings and comment are one entry, which a role that exists goes without.
   */
  private static boolean extendRole(
      Tokens sql, Recogniser recogniser, @Nullable Draft draft, DatabaseEntries globals) {
    ObjectRef object =
        draft != null ? draft.subject : sql.is(0, "alter") ? recogniser.objectAt(1) : null;
    Draft role = globals.references.find(object);
    if (role == null || role.kind != EntryKind.ROLE || sql.is(0, "grant")) {
      return false;
    }
    globals.extend(role, sql);
    return true;
  }

  /** pg_dump breaks a cycle with a view of nulls, which it replaces later. */
  private static Draft asViewRule(Draft draft, DatabaseEntries database) {
    Draft view = draft.kind == EntryKind.VIEW ? database.references.find(draft.object) : null;
    if (view == null || view.object == null) {
      return draft;
    }
    Draft rule = new Draft("RULE", view.schema, view.tag + " _RETURN").about(view.object);
    rule.drop = view.definition.replaceFirst("^CREATE VIEW", "CREATE OR REPLACE VIEW");
    return rule;
  }

  private void prefixGrantor(Draft grant) {
    if (grantor != null) {
      grant.append(grantor.sql());
      grantor = null;
      grantorIsSet = true;
    }
  }

  private static boolean continues(Draft current, Draft next) {
    return switch (next.kind) {
      case ACL,
          DEFAULT_ACL,
          SECURITY_LABEL,
          STATISTICS_DATA,
          EXTENDED_STATISTICS_DATA,
          DATABASE_PROPERTIES ->
          current.kind == next.kind
              && (current.tag.equals(next.tag)
                  || (isOfLargeObject(current) && isOfLargeObject(next)))
              && Objects.equals(current.schema, next.schema);
      default -> false;
    };
  }

  private static @Nullable String databaseOf(Draft draft) {
    ObjectRef object = draft.object != null ? draft.object : draft.subject;
    return object != null && object.type().equals("DATABASE") ? object.name() : null;
  }

  private static boolean isGlobal(Draft draft) {
    return draft.kind == EntryKind.ROLE
        || draft.kind == EntryKind.ROLE_MEMBERSHIP
        || draft.kind == EntryKind.TABLESPACE;
  }

  /** One banner stands for a group of them. */
  private static boolean isOfLargeObject(Draft draft) {
    return draft.kind == EntryKind.BLOB || draft.tag.startsWith("LARGE OBJECT ");
  }
}
