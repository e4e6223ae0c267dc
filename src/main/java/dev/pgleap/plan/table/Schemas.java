package dev.pgleap.plan.table;

import dev.pgleap.api.Finding;
import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.ObjectClass;
import dev.pgleap.catalog.ObjectName;
import dev.pgleap.catalog.SqlText;
import dev.pgleap.plan.step.Step;
import dev.pgleap.plan.target.Cause;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.TocEntry;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * Gives a schema that the restore creates its default privileges and publications, and tells where
 * a table was published without being named and no longer is.
 */
final class Schemas extends TableRule {
  /** Those that get an object. */
  private final Set<String> used = new TreeSet<>();

  private final Set<String> ofRestoredTables = new HashSet<>();
  private final Set<String> ofCopies;
  private final List<Integer> tableIds = new ArrayList<>();

  /** To be made once everything else is picked, and the copies have their names. */
  Schemas(Shared shared, List<ObjectName> copies) {
    super(shared);
    ofCopies = copies.stream().map(ObjectName::schema).collect(Collectors.toSet());
    for (Step.OfEntry step : picked.steps()) {
      TocEntry entry = step.entry();
      if (entry.kind() == EntryKind.SCHEMA) {
        used.add(entry.tag());
      } else if (step.definesSchema() && entry.schema() != null && catalog.whole(entry) == null) {
        used.add(entry.schema());
      }
      if (entry.kind() == EntryKind.TABLE && choice.isRestored(entry)) {
        ofRestoredTables.add(Catalog.relationName(entry).schema());
        tableIds.add(entry.dumpId());
      }
    }
    used.addAll(choice.schemas());
    used.removeAll(Set.of("", "pg_catalog"));
  }

  void pickSettings() {
    for (TocEntry entry : toc.entries()) {
      switch (entry.kind()) {
        case DEFAULT_ACL -> pickIfCreated(entry, Catalog.relationName(entry).schema());
        case ACL, COMMENT, SECURITY_LABEL -> {
          if (entry.tag().startsWith("SCHEMA ") && !picked.isPicked(entry)) {
            pickIfCreated(entry, new SqlText(toc, entry.tag()).get(1).value());
          }
        }
        case PUBLICATION_TABLES_IN_SCHEMA -> considerMembership(entry);
        case PUBLICATION -> {
          if (!tableIds.isEmpty() && SqlText.of(toc, entry).is(3, "for", "all", "tables")) {
            omissions.skipUnless(
                Cause.OBJECT_MISSING,
                Condition.has(ObjectClass.ALL_TABLES_PUBLICATION.named(entry.tag())),
                entry,
                "the target has no such publication of all tables");
          }
        }
        default -> {}
      }
    }
  }

  /** A dump of single tables has no schemas, and no dump creates {@code public}. */
  List<Step> undefined() {
    List<Step> steps = new ArrayList<>();
    for (String schema : used) {
      ObjectName name = ObjectClass.SCHEMA.named(schema);
      TocEntry archived = catalog.find(name);
      Condition lacking = Condition.lacks(name);
      if (picked.mayHold(lacking)
          && !choice.schemas().contains(schema)
          && (archived == null || !picked.isPicked(archived))) {
        String sql = picked.provided(lacking, "CREATE SCHEMA " + name.sql() + ";\n");
        steps.add(new Step.Change(Step.Verb.CREATE, EntryKind.SCHEMA, null, schema, sql));
        omissions.noteUnless(
            Condition.has(name),
            Finding.Kind.ADAPTATION,
            Cause.SCHEMA_MISSING,
            "creating %s, which the archive does not define: check its owner and privileges"
                .formatted(name.describe(toc)));
      }
    }
    return steps;
  }

  private void pickIfCreated(TocEntry entry, String schema) {
    if (choice.schemas().contains(schema)) {
      picked.put(entry);
    } else if (used.contains(schema)) {
      picked.addIf(List.of(isCreated(schema)), entry);
    }
  }

  private void considerMembership(TocEntry entry) {
    String schema = Catalog.relationName(entry).schema();
    if (!used.contains(schema)) {
      return;
    }
    String publication = SqlText.of(toc, entry).get(2).value();
    Condition isPublished =
        Condition.has(ObjectClass.SCHEMA_PUBLICATION.named(schema, publication));
    if (ofCopies.contains(schema)) {
      omissions.skipUnless(Cause.NOT_COPIED, isPublished, entry, "it would publish the copy");
      return;
    }
    Condition hasPublication = Condition.has(ObjectClass.PUBLICATION.named(publication));
    boolean isChosen = choice.schemas().contains(schema);
    // Waiting for the tables keeps parallel jobs from publishing their rows as inserts.
    picked.addIf(
        List.of(isChosen ? isPublished.negated() : isCreated(schema), hasPublication),
        entry.with(copy -> copy.dependencies.addAll(tableIds)));
    if (isChosen) {
      omissions.skipUnless(
          Cause.OBJECT_MISSING, hasPublication, entry, "the target has no such publication");
    } else if (ofRestoredTables.contains(schema)) {
      omissions.skipIf(
          Cause.NOT_SELECTED,
          List.of(isCreated(schema).negated(), hasPublication, isPublished.negated()),
          entry,
          "the target has both, and the publication no longer takes in the schema");
      omissions.skipUnless(
          Cause.OBJECT_MISSING, hasPublication, entry, "the target has no such publication");
    } else {
      omissions.skipIf(
          Cause.OBJECT_MISSING,
          List.of(isCreated(schema), hasPublication.negated()),
          entry,
          "the target has no such publication");
    }
  }

  private static Condition isCreated(String schema) {
    return Condition.lacks(ObjectClass.SCHEMA.named(schema));
  }
}
