package dev.pgleap.plan.table;

import dev.pgleap.plan.Anatomy;
import dev.pgleap.plan.Entries;
import dev.pgleap.plan.SqlText;
import dev.pgleap.plan.Step;
import dev.pgleap.plan.target.ObjectClass;
import dev.pgleap.plan.target.ObjectName;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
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
final class Schemas {
  private final Toc toc;
  private final Anatomy anatomy;
  private final Picks picks;
  private final Omissions omissions;

  /** Those that get an object. */
  private final Set<String> used = new TreeSet<>();

  private final Set<String> ofRestoredTables = new HashSet<>();
  private final Set<String> ofCopies;
  private final List<Integer> tableIds = new ArrayList<>();

  /** To be made once everything else is picked, and the copies have their names. */
  Schemas(
      Toc toc,
      Anatomy anatomy,
      TableChoice choice,
      Picks picks,
      Omissions omissions,
      List<ObjectName> copies) {
    this.toc = toc;
    this.anatomy = anatomy;
    this.picks = picks;
    this.omissions = omissions;
    ofCopies = copies.stream().map(ObjectName::schema).collect(Collectors.toSet());
    for (Step step : picks.steps()) {
      TocEntry entry = step.entry();
      if (entry.kind() == EntryKind.SCHEMA) {
        used.add(entry.tag());
      } else if (step.schema() && entry.schema() != null && anatomy.whole(entry) == null) {
        used.add(entry.schema());
      }
      if (entry.kind() == EntryKind.TABLE && choice.isRestored(entry)) {
        ofRestoredTables.add(Anatomy.relationName(entry).schema());
        tableIds.add(entry.dumpId());
      }
    }
    used.removeAll(Set.of("", "pg_catalog"));
  }

  void pickSettings() {
    for (TocEntry entry : toc.entries()) {
      switch (entry.kind()) {
        case DEFAULT_ACL -> pickIfCreated(entry, Anatomy.relationName(entry).schema());
        case ACL, COMMENT, SECURITY_LABEL -> {
          if (entry.tag().startsWith("SCHEMA ") && !picks.isPicked(entry)) {
            pickIfCreated(entry, new SqlText(toc, entry.tag()).get(1).value());
          }
        }
        case PUBLICATION_TABLES_IN_SCHEMA -> considerMembership(entry);
        case PUBLICATION -> {
          if (!tableIds.isEmpty() && SqlText.of(toc, entry).is(3, "for", "all", "tables")) {
            omissions.skipUnless(
                Picks.Condition.has(ObjectClass.ALL_TABLES_PUBLICATION.named(entry.tag())),
                entry,
                "the target has no such publication of all tables");
          }
        }
        default -> {}
      }
    }
  }

  /** A dump of single tables has no schemas, and no dump creates {@code public}. */
  List<Step> undefined(Entries madeUp) {
    List<Step> steps = new ArrayList<>();
    for (String schema : used) {
      ObjectName name = ObjectClass.SCHEMA.named(schema);
      TocEntry archived = anatomy.find(name);
      Picks.Condition lacking = Picks.Condition.lacks(name);
      if (picks.mayHold(lacking) && (archived == null || !picks.isPicked(archived))) {
        String sql = picks.provided(lacking, "CREATE SCHEMA " + name.sql() + ";\n");
        steps.add(madeUp.step("SCHEMA", null, schema, sql));
        omissions.noteUnless(
            Picks.Condition.has(name),
            "creating %s, which the archive does not define: check its owner and privileges"
                .formatted(name.describe(toc)));
      }
    }
    return steps;
  }

  private void pickIfCreated(TocEntry entry, String schema) {
    if (used.contains(schema)) {
      picks.addIf(List.of(isCreated(schema)), entry, part -> true);
    }
  }

  private void considerMembership(TocEntry entry) {
    String schema = Anatomy.relationName(entry).schema();
    if (!used.contains(schema)) {
      return;
    }
    String publication = SqlText.of(toc, entry).get(2).value();
    Picks.Condition isPublished =
        Picks.Condition.has(ObjectClass.SCHEMA_PUBLICATION.named(schema, publication));
    if (ofCopies.contains(schema)) {
      omissions.skipUnless(isPublished, entry, "it would publish the copy");
      return;
    }
    Picks.Condition hasPublication =
        Picks.Condition.has(ObjectClass.PUBLICATION.named(publication));
    // Waiting for the tables keeps parallel jobs from publishing their rows as inserts.
    picks.addIf(
        List.of(isCreated(schema), hasPublication), Entries.after(entry, tableIds), part -> true);
    if (ofRestoredTables.contains(schema)) {
      omissions.skipIf(
          List.of(isCreated(schema).negated(), hasPublication, isPublished.negated()),
          entry,
          "the target has both, and the publication no longer takes in the schema");
      omissions.skipUnless(hasPublication, entry, "the target has no such publication");
    } else {
      omissions.skipIf(
          List.of(isCreated(schema), hasPublication.negated()),
          entry,
          "the target has no such publication");
    }
  }

  private static Picks.Condition isCreated(String schema) {
    return Picks.Condition.lacks(ObjectClass.SCHEMA.named(schema));
  }
}
