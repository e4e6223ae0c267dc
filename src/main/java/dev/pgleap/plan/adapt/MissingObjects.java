package dev.pgleap.plan.adapt;

import dev.pgleap.api.Section;
import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.ObjectClass;
import dev.pgleap.catalog.ObjectName;
import dev.pgleap.catalog.SqlText;
import dev.pgleap.plan.step.Plan;
import dev.pgleap.plan.step.Step;
import dev.pgleap.plan.target.Cause;
import dev.pgleap.plan.target.Target;
import dev.pgleap.sql.Quoting;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Creates the schemas and extensions that definitions need, and that a partial dump lacks. */
final class MissingObjects {
  /**
   * Well-known types, operator classes and functions by extension. No catalog lists what an
   * extension holds before it is created; any other is found only by a type of its own name.
   */
  private static final Map<String, List<String>> MEMBERS =
      Map.of(
          "earthdistance", List.of("earth", "ll_to_earth"),
          "intarray", List.of("query_int", "gin__int_ops", "gist__int_ops", "gist__intbig_ops"),
          "isn", List.of("ean13", "isbn", "isbn13", "ismn", "ismn13", "issn", "issn13", "upc"),
          "ltree", List.of("lquery", "ltxtquery"),
          "pg_trgm", List.of("gin_trgm_ops", "gist_trgm_ops"),
          "pgcrypto", List.of("gen_random_uuid", "gen_random_bytes", "gen_salt"),
          "postgis", List.of("geometry", "geography", "box2d", "box3d"),
          "postgis_raster", List.of("raster"),
          "uuid-ossp", List.of("uuid_generate_v1", "uuid_generate_v1mc", "uuid_generate_v4"),
          "vector", List.of("halfvec", "sparsevec"));

  /** In these, unlike in a view, what stands before a dot is a schema and never an alias. */
  private static final Set<EntryKind> WITHOUT_ALIASES =
      EnumSet.of(
          EntryKind.TABLE,
          EntryKind.FOREIGN_TABLE,
          EntryKind.TYPE,
          EntryKind.DOMAIN,
          EntryKind.DEFAULT,
          EntryKind.INDEX);

  private final Plan plan;
  private final Toc toc;
  private final Changes changes;
  private final boolean cascades;

  /** What the target has or the plan creates. Routines stand here without their arguments. */
  private final Set<ObjectName> present = new HashSet<>();

  /** By a member's name, the extensions that the server could create. */
  private final Map<String, String> providers = new HashMap<>();

  private final List<Step> steps = new ArrayList<>();

  MissingObjects(Plan plan, Target target, Changes changes) {
    this.plan = plan;
    toc = plan.toc();
    this.changes = changes;
    cascades = target.version() >= 9_06_00;
    if (plan.steps().stream().anyMatch(step -> step.is(EntryKind.DATABASE))) {
      present.add(ObjectClass.SCHEMA.named("public"));
    } else {
      target.objects().forEach(this::addPresent);
    }
    Stream.of("", "pg_catalog", "information_schema")
        .forEach(schema -> present.add(ObjectClass.SCHEMA.named(schema)));
    for (Step step : plan.steps()) {
      if (step instanceof Step.OfEntry archived) {
        plan.catalog().get().namesOf(archived.entry()).forEach(this::addPresent);
      } else if (step instanceof Step.Change change && change.kind() == EntryKind.SCHEMA) {
        present.add(ObjectClass.SCHEMA.named(change.name()));
      }
    }
    for (ObjectName available : target.all(ObjectClass.AVAILABLE_EXTENSION)) {
      String extension = available.name();
      providers.put(extension, extension);
      MEMBERS.getOrDefault(extension, List.of()).forEach(name -> providers.put(name, extension));
    }
  }

  /** Each creation comes before the first step that needs it, and before jobs work side by side. */
  Plan created() {
    List<Step> later = new ArrayList<>();
    for (Step step : plan.steps()) {
      if (step instanceof Step.Define define && define.definesSchema()) {
        provideFor(define.entry());
      }
      boolean isLate =
          step instanceof Step.OfEntry archived
              && Set.of(Section.DATA, Section.POST_DATA).contains(archived.entry().section());
      (isLate || !later.isEmpty() ? later : steps).add(step);
    }
    steps.addAll(later);
    return plan.with(plan.drops(), steps);
  }

  private void provideFor(TocEntry entry) {
    if (entry.kind() == EntryKind.EXTENSION) {
      SqlText sql = SqlText.of(toc, entry);
      if (providers.containsKey(entry.tag())) {
        provideSchema(sql.get(sql.after("with", "schema")).value(), entry);
      }
    } else if (entry.section() == Section.PRE_DATA) {
      provideSchema(Objects.requireNonNullElse(entry.schema(), ""), entry);
    }
    if (!WITHOUT_ALIASES.contains(entry.kind())) {
      return;
    }
    SqlText sql = SqlText.of(toc, entry);
    for (int at = 0; at < sql.size(); at++) {
      String name = sql.get(at).value();
      String extension = sql.get(at).isName() ? providers.get(name) : null;
      String schema = extension == null ? null : schemaOfUse(sql, at, entry);
      if (extension != null && schema != null && !isPresent(schema, name)) {
        provideExtension(extension, schema, entry);
      }
    }
  }

  /** The schema of the type or the like that is named here; null if it is a column, say. */
  private @Nullable String schemaOfUse(SqlText sql, int at, TocEntry entry) {
    if (sql.follows(at, ".")) {
      boolean isTable = Stream.of("table", "only", "on").anyMatch(word -> sql.is(at - 3, word));
      return isTable || sql.is(at + 1, ".") ? null : sql.get(at - 2).value();
    }
    // Old archives leave out the entry's own schema.
    boolean isColumnType =
        Catalog.isTable(entry)
            && sql.get(at).depth() == 1
            && !sql.is(at - 1, "constraint")
            && !sql.is(at + 1, ".")
            && (sql.is(at - 2, "(") || sql.is(at - 2, ","));
    return toc.searchPath() == null && isColumnType ? entry.schema() : null;
  }

  private void provideSchema(String schema, TocEntry user) {
    if (present.add(ObjectClass.SCHEMA.named(schema))) {
      create(EntryKind.SCHEMA, schema, "", user);
    }
  }

  private void provideExtension(String extension, String schema, TocEntry user) {
    if (present.add(ObjectClass.EXTENSION.named(extension))) {
      provideSchema(schema, user);
      String options = " SCHEMA " + Quoting.identifier(schema) + (cascades ? " CASCADE" : "");
      create(EntryKind.EXTENSION, extension, options, user);
    }
  }

  /** A resumed restore with -C cannot see beforehand what its first attempt created. */
  private void create(EntryKind kind, String name, String options, TocEntry user) {
    String sql = "CREATE %s IF NOT EXISTS %s%s;".formatted(kind, Quoting.identifier(name), options);
    steps.add(new Step.Change(Step.Verb.CREATE, kind, null, name, sql));
    changes.adapted(
        kind == EntryKind.SCHEMA ? Cause.SCHEMA_MISSING : Cause.TYPE_MISSING,
        user,
        "creating %s %s, which %s needs"
            .formatted(
                kind.name().toLowerCase(Locale.ROOT),
                changes.name(name),
                plan.catalog().get().describe(user)),
        null);
  }

  private void addPresent(ObjectName object) {
    present.add(
        object.type() == ObjectClass.ROUTINE
            ? object.type().named(object.schema(), object.name().split("[(]", 2)[0])
            : object);
  }

  private boolean isPresent(String schema, String name) {
    return schema.equals("pg_catalog")
        || Stream.of(
                ObjectClass.TYPE,
                ObjectClass.RELATION,
                ObjectClass.ROUTINE,
                ObjectClass.OPERATOR_CLASS)
            .anyMatch(type -> present.contains(type.named(schema, name)));
  }
}
