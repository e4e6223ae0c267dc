package dev.pgleap.plan.table;

import dev.pgleap.api.Finding;
import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.ObjectClass;
import dev.pgleap.catalog.ObjectName;
import dev.pgleap.catalog.SchemaNames;
import dev.pgleap.catalog.SqlText;
import dev.pgleap.plan.step.Step;
import dev.pgleap.plan.target.Cause;
import dev.pgleap.plan.target.Obstacle;
import dev.pgleap.plan.target.Target;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Leaves out, lists or refuses whatever would tie a renamed schema to live objects. */
final class LiveTies {
  private final Catalog catalog;
  private final Toc toc;
  private final SchemaRenaming renaming;
  private final @Nullable Target target;
  private final MessageListener messages;
  private final boolean wholeArchive;

  /** The dump IDs of the objects of which the steps restore more than a key. */
  private final Set<Integer> restored = new HashSet<>();

  /** The schemas into which the steps install an extension. */
  private final Set<String> withNewExtensions = new HashSet<>();

  private final LiveReach reach;
  private final boolean mayBeBesideOriginal;
  private final Set<String> told = new HashSet<>();

  LiveTies(
      Catalog catalog,
      SchemaRenaming renaming,
      @Nullable Target target,
      List<Step> steps,
      boolean wholeArchive,
      MessageListener messages) {
    this.catalog = catalog;
    toc = catalog.toc();
    this.renaming = renaming;
    this.target = target;
    this.wholeArchive = wholeArchive;
    this.messages = messages;
    for (TocEntry entry : entriesOf(steps)) {
      withNewExtensions.add(SchemaNames.ofExtension(toc, entry));
      TocEntry outermost = catalog.outermost(entry);
      // A script creates an outside routine only if its target lacks it.
      if ((entry.kind() == EntryKind.TABLE_DATA || catalog.whole(entry) == null)
          && (target != null || ObjectClass.of(entry) != ObjectClass.ROUTINE)) {
        restored.add(outermost.dumpId());
      }
    }
    mayBeBesideOriginal = target == null || renaming.isOriginalIn(target);
    reach =
        new LiveReach(catalog, renaming, this::isLive, name -> target == null || target.has(name));
  }

  /** As the table of contents has them, whatever a plan has wrapped them in. */
  List<TocEntry> entriesOf(List<Step> steps) {
    return steps.stream()
        .filter(Step.OfEntry.class::isInstance)
        .map(step -> renaming.renamed(((Step.OfEntry) step).entry()))
        .toList();
  }

  /** Whether the entry is to be left out, with its parts. Tells of each tie that it finds. */
  boolean cuts(TocEntry entry) {
    String reason = reasonToCut(entry);
    if (reason != null) {
      String what =
          entry.kind() == EntryKind.MATERIALIZED_VIEW_DATA
              ? "the refresh of " + catalog.describe(catalog.outermost(entry))
              : catalog.describe(entry);
      Cause.NOT_COPIED.skipped(messages, toc, entry, "skipped " + what + ": " + reason);
    } else if (ObjectClass.of(entry) != null || entry.kind() == EntryKind.DEFAULT) {
      warnOfTies(entry);
    }
    return reason != null;
  }

  /** Objects to the ties that cannot be cut. */
  void check(TocEntry entry, List<Obstacle> obstacles) {
    if (entry.kind() == EntryKind.TABLE_DATA) {
      checkRows(entry, obstacles);
    } else if (Catalog.isTable(entry)) {
      checkFamily(entry, obstacles);
    }
  }

  /**
   * A partition's rows may be loaded through its root, and an INSERT does not say so in advance.
   */
  private void checkRows(TocEntry data, List<Obstacle> obstacles) {
    boolean mayGoAstray =
        data.copyStatement().isEmpty()
            ? catalog.hierarchy().tablesAbove(catalog.outermost(data)).stream()
                .map(catalog::find)
                .anyMatch(
                    root ->
                        root != null
                            && renaming.isCopy(root)
                            && !SchemaNames.of(root).equals(data.schema()))
            : renaming.isCopy(data)
                && isLive(new SqlText(toc, data.copyStatement()).relation(1, data));
    if (mayGoAstray) {
      obstacles.add(
          new Obstacle(
              Cause.NOT_COPIED,
              catalog.describe(data) + " may be loaded through a live table in another schema",
              "leave them out with --exclude-table-data"));
    }
  }

  /** A table cannot do without its parent, and its rows would show in the live one. */
  private void checkFamily(TocEntry entry, List<Obstacle> obstacles) {
    boolean isCopy = renaming.isCopy(entry);
    for (ObjectName name : catalog.hierarchy().parentNames(entry)) {
      TocEntry parent = catalog.find(name);
      boolean tied =
          isCopy
              ? isLive(name)
              : parent != null
                  && renaming.isCopy(parent)
                  && target != null
                  && target.has(Catalog.relationName(entry));
      if (tied) {
        obstacles.add(
            new Obstacle(
                Cause.NOT_COPIED,
                "%s would become a child of %s, and only one of them is a copy"
                    .formatted(catalog.describe(entry), name.display(toc)),
                "rename both their schemas, or leave the child out with --exclude-table"));
      }
    }
    if (isCopy) {
      for (TocEntry child : catalog.hierarchy().children(entry)) {
        if (isLive(child)) {
          Cause.NOT_COPIED.skipped(
              messages,
              toc,
              child,
              "skipped %s: it is a child of %s in another schema"
                  .formatted(catalog.describe(child), catalog.describe(entry)));
        }
      }
    }
  }

  private @Nullable String reasonToCut(TocEntry entry) {
    TocEntry table = catalog.outermost(entry);
    boolean isCopy = renaming.isCopy(entry);
    if (renaming.staysBehind(entry) && !withNewExtensions.contains(entry.schema())) {
      return "the archive does not define its object, which stays in the old schema";
    }
    if (entry.kind() == EntryKind.TRIGGER
        && isCopy
        && mayBeBesideOriginal
        && reach.callsUnknown(entry)) {
      return "the archive does not have its function, which may write to the live schema";
    }
    return switch (entry.kind()) {
      case FK_CONSTRAINT -> {
        ObjectName to = catalog.referencedBy(entry);
        TocEntry referenced = catalog.find(to);
        boolean ties =
            isCopy
                ? isLive(to)
                : isLive(table) && referenced != null && renaming.isCopy(referenced);
        yield ties
            ? "it would tie the copy to " + (isCopy ? to : Catalog.relationName(table)).display(toc)
            : null;
      }
      case STATISTICS -> isCopy && isLive(table) ? "its table is not copied" : null;
      case PUBLICATION_TABLE, PUBLICATION_TABLES_IN_SCHEMA -> {
        String name = SqlText.of(toc, entry).get(2).value();
        TocEntry publication = catalog.find(ObjectClass.PUBLICATION.named(name));
        yield isCopy && (publication == null || isLive(publication))
            ? "it would publish the copy"
            : null;
      }
      case TRIGGER, RULE, EVENT_TRIGGER, MATERIALIZED_VIEW_DATA -> {
        TocEntry source = reach.sourceOf(entry);
        yield source == null || catalog.isBodyOfView(entry) ? null : "it " + reaches(entry, source);
      }
      default -> Dependents.isNameless(entry) ? reasonToCutCast(entry) : null;
    };
  }

  /** A cast has no schema: one between two outside types is the live one. */
  private @Nullable String reasonToCutCast(TocEntry cast) {
    List<TocEntry> used = catalog.dependencies(cast);
    for (TocEntry each : used) {
      if (isLive(each) && !each.definition().equals(renaming.archived(each).definition())) {
        return catalog.describe(each) + " is not copied";
      }
    }
    boolean onlyFunctionIsCopied =
        used.stream().anyMatch(renaming::isCopy)
            && used.stream()
                .filter(renaming::isCopy)
                .allMatch(it -> it.kind() == EntryKind.FUNCTION);
    return onlyFunctionIsCopied && !wholeArchive ? "its types are not copied" : null;
  }

  private void warnOfTies(TocEntry entry) {
    TocEntry user = catalog.isBodyOfView(entry) ? catalog.outermost(entry) : entry;
    TocEntry source = reach.sourceOf(entry);
    TocEntry whole = catalog.whole(user);
    if (source != null && (whole == null || reach.sourceOf(whole) == null)) {
      warn(user, catalog.describe(user) + ' ' + reaches(entry, source));
    }
    for (ObjectName name : renaming.leftBehind(entry)) {
      warn(
          user,
          "the archive does not define %s, so the copy uses the live one"
              .formatted(name.display(toc)));
    }
    if (renaming.isCopy(entry)) {
      catalog.dependencies(entry).stream()
          .filter(used -> used.kind() == EntryKind.SEQUENCE && isLive(used))
          .forEach(used -> warn(user, "the copy draws on live " + catalog.describe(used)));
    }
  }

  private void warn(TocEntry entry, String text) {
    if (told.add(text)) {
      Cause.NOT_COPIED.tell(
          messages, Finding.Kind.WARNING, toc, entry, Message.warning(text, null));
    }
  }

  private String reaches(TocEntry entry, TocEntry source) {
    String schemas =
        renaming.newNames().keySet().stream()
            .map(old -> ObjectClass.SCHEMA.named(old).display(toc))
            .collect(Collectors.joining(" or ", "schema ", ""));
    return source.dumpId() == entry.dumpId()
        ? "still names " + schemas + ", or something in it"
        : "would reach %s through %s".formatted(schemas, catalog.describe(source));
  }

  /** What the archive lacks in an old schema stays there. */
  private boolean isLive(ObjectName relation) {
    TocEntry entry = catalog.find(relation);
    return entry == null
        ? renaming.newNames().containsKey(relation.schema())
            || !(wholeArchive || renaming.newNames().containsValue(relation.schema()))
        : isLive(entry);
  }

  private boolean isLive(TocEntry entry) {
    TocEntry outermost = catalog.outermost(entry);
    return !wholeArchive && !renaming.isCopy(outermost) && !restored.contains(outermost.dumpId());
  }
}
