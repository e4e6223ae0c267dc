package dev.pgleap.plan.table;

import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.api.PgleapException;
import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.ObjectClass;
import dev.pgleap.catalog.ObjectName;
import dev.pgleap.catalog.SqlText;
import dev.pgleap.plan.step.Step;
import dev.pgleap.plan.target.Cause;
import dev.pgleap.plan.target.Obstacle;
import dev.pgleap.plan.target.Snippets;
import dev.pgleap.plan.target.Target;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.TocEntry;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Turns the picked entries of renamed tables into those of copies, or says why it cannot. */
final class RenamedTables extends TableRule {
  private static final String ELSEWHERE =
      "restore it into another database with --with-dependents, or read it with pgleap extract";

  private final NewNames names;

  RenamedTables(Shared shared) throws PgleapException {
    super(shared);
    names = new NewNames(shared);
  }

  /** Whatever would let a copy act on live tables, or the other way round. */
  static boolean leavesOut(TocEntry part) {
    return switch (part.kind()) {
      case FK_CONSTRAINT, TRIGGER, RULE, PUBLICATION_TABLE -> true;
      default -> false;
    };
  }

  /** The new names of the copied tables. */
  List<ObjectName> tables() {
    return originals().map(this::copyOf).toList();
  }

  void rewrite(MessageListener messages) throws PgleapException {
    for (TocEntry table : originals().toList()) {
      check(table);
      messages.report(
          Message.verbose("copying %s as %s".formatted(nameOf(table), copyOf(table).display(toc))));
    }
    Set<String> liveSequences = new TreeSet<>();
    for (Step.OfEntry step : picked.steps()) {
      TocEntry entry = step.entry();
      if (!choice.isCopied(catalog.outermost(entry))) {
        continue;
      }
      if (step instanceof Step.Load && entry.copyStatement().isEmpty()) {
        throw refusal(entry, "its rows are INSERT statements that name the live table", ELSEWHERE);
      }
      picked.put(new RenameRewriter(catalog, names, entry).rewrite());
      catalog.dependencies(entry).stream()
          .filter(used -> used.kind() == EntryKind.SEQUENCE)
          .filter(used -> !choice.isCopied(catalog.whole(used)))
          .forEach(used -> liveSequences.add(nameOf(used)));
    }
    for (String sequence : liveSequences) {
      messages.report(Message.note("a default of the copy draws on live sequence " + sequence));
    }
  }

  /** Objects to each publication that would send a copy's rows to subscribers. */
  void checkPublishers(Target target) {
    Set<String> schemas = new HashSet<>();
    for (ObjectName copy : publishable().filter(each -> schemas.add(each.schema())).toList()) {
      for (ObjectName publication : target.publishersOf(copy.schema())) {
        obstacles.add(
            new Obstacle(
                Cause.WOULD_PUBLISH,
                publication.describe(toc) + " would publish the copy " + copy.display(toc),
                target.has(ObjectClass.ALL_TABLES_PUBLICATION.named(publication.name()))
                    ? ELSEWHERE
                    : "put the copy into another schema: --rename-table=OLD=schema.NEW"));
      }
    }
  }

  /** The same check for a script to make last; empty if there is nothing to check. */
  String publicationCheck() {
    String copies =
        publishable()
            .map(copy -> Snippets.literal(toc, copy.schema() + '.' + copy.name()))
            .collect(Collectors.joining(", "));
    if (copies.isEmpty()) {
      return "";
    }
    return Snippets.failIf(
        toc,
        "EXISTS (SELECT 1 FROM pg_catalog.pg_publication_tables"
            + (" WHERE schemaname || '.' || tablename IN (" + copies + "))"),
        "a publication would publish the copy",
        "run pgleap with -d to see which");
  }

  private Stream<ObjectName> publishable() {
    return originals()
        .filter(table -> !SqlText.of(toc, table).is(0, "create", "unlogged"))
        .map(this::copyOf);
  }

  private void check(TocEntry table) throws PgleapException {
    if (table.kind() != EntryKind.TABLE) {
      String kind = table.description().toLowerCase(Locale.ROOT);
      throw refusal(table, "it is a " + kind + ", and only tables can be copied", ELSEWHERE);
    }
    if (!picked.runs(table)) {
      throw refusal(table, "the options leave out its definition", "leave out -a, --section or -L");
    }
    for (ObjectName parent : catalog.hierarchy().inheritsFrom(table)) {
      if (!choice.isCopied(catalog.find(parent))) {
        throw refusal(
            table,
            "the copy would inherit from live table " + parent.display(toc),
            "give the parent a --rename-table too, or read the rows with pgleap extract");
      }
    }
  }

  private Stream<TocEntry> originals() {
    return choice.members().stream().filter(choice::isCopied);
  }

  private ObjectName copyOf(TocEntry table) {
    return Objects.requireNonNull(names.of(Catalog.relationName(table)));
  }

  private PgleapException refusal(TocEntry table, String reason, String hint) {
    return new PgleapException("cannot copy " + nameOf(table) + ": " + reason, hint);
  }
}
