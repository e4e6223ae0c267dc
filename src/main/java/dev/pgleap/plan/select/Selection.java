package dev.pgleap.plan.select;

import static dev.pgleap.api.RestoreFlag.CLEAN;
import static dev.pgleap.api.RestoreFlag.CREATE;
import static dev.pgleap.api.RestoreFlag.DATA_ONLY;
import static dev.pgleap.api.RestoreFlag.NO_COMMENTS;
import static dev.pgleap.api.RestoreFlag.NO_DATA;
import static dev.pgleap.api.RestoreFlag.NO_POLICIES;
import static dev.pgleap.api.RestoreFlag.NO_PRIVILEGES;
import static dev.pgleap.api.RestoreFlag.NO_PUBLICATIONS;
import static dev.pgleap.api.RestoreFlag.NO_SCHEMA;
import static dev.pgleap.api.RestoreFlag.NO_SECURITY_LABELS;
import static dev.pgleap.api.RestoreFlag.NO_STATISTICS;
import static dev.pgleap.api.RestoreFlag.NO_SUBSCRIPTIONS;
import static dev.pgleap.api.RestoreFlag.SCHEMA_ONLY;
import static dev.pgleap.api.RestoreFlag.STATISTICS_ONLY;

import dev.pgleap.api.MessageListener;
import dev.pgleap.api.PgleapException;
import dev.pgleap.api.RestoreFlag;
import dev.pgleap.api.RestoreOptions;
import dev.pgleap.api.Section;
import dev.pgleap.plan.step.EntrySql;
import dev.pgleap.plan.step.Step;
import dev.pgleap.plan.step.Step.Content;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Which entries the options want, by pg_restore's rules and pg_dump's exclusions. */
public final class Selection {
  private final Toc toc;
  private final RestoreOptions options;
  private final NameFilter names;
  private final @Nullable Set<Integer> listed;
  private final List<TocEntry> order;
  private final List<Step.OfEntry> steps = new ArrayList<>();
  private List<TocEntry> withoutGrants = List.of();

  /** By place in the table of contents. */
  private final BitSet wantedSoFar = new BitSet();

  private Selection(
      Toc toc, RestoreOptions options, RestoreOptions byName, @Nullable Set<Integer> listed) {
    this.toc = toc;
    this.options = options;
    this.listed = listed;
    names = new NameFilter(toc, byName);
    order = listed == null ? toc.entries() : listedLast(toc, listed);
  }

  public static Selection of(Toc toc, RestoreOptions options, MessageListener messages)
      throws PgleapException {
    return of(toc, options, options, messages);
  }

  /** What the options allow, whatever they select by name. */
  public static Selection ofAnyName(Toc toc, RestoreOptions options, MessageListener messages)
      throws PgleapException {
    return of(toc, options, RestoreOptions.defaults(), messages);
  }

  private static Selection of(
      Toc toc, RestoreOptions options, RestoreOptions byName, MessageListener messages)
      throws PgleapException {
    List<String> lines = options.list().orElse(null);
    Selection selection =
        new Selection(
            toc, options, byName, lines == null ? null : ListFile.dumpIds(lines, toc, messages));
    selection.select();
    Exclusions exclusions = new Exclusions(toc, options, messages);
    exclusions.removeData(selection.steps);
    selection.withoutGrants = exclusions.removeTables(selection.steps);
    return selection;
  }

  /** All entries, wanted or not, as {@code -L} reordered them. */
  public List<TocEntry> order() {
    return order;
  }

  /** The wanted entries in that order, passes not yet applied. */
  public List<Step.OfEntry> steps() {
    return steps;
  }

  /** The relations that are created, but lack a policy that an exclusion took. */
  public List<TocEntry> withoutGrants() {
    return withoutGrants;
  }

  /** What {@code --clean} drops, in order. With {@code -C}, dropping the database does it all. */
  public List<Step> drops() {
    List<Step> drops = new ArrayList<>();
    boolean dropsDatabase =
        options.has(CREATE)
            && (!toc.layout().script()
                || steps.stream().anyMatch(step -> step.is(EntryKind.DATABASE)));
    for (Step.OfEntry step : options.has(CLEAN) ? steps : List.<Step.OfEntry>of()) {
      TocEntry entry = step.entry();
      if (!isStatistics(entry)
          && entry.dropStatement() != null
          && (!dropsDatabase || EntrySql.isDatabase(entry))) {
        drops.add(new Step.Drop(entry, options.has(RestoreFlag.IF_EXISTS)));
      }
    }
    Collections.reverse(drops);
    return drops;
  }

  /** Warns of each name that matches nothing, or fails under {@code --strict-names}. */
  public void checkNames(MessageListener messages) throws PgleapException {
    names.check(messages);
  }

  private static List<TocEntry> listedLast(Toc toc, Set<Integer> listed) {
    List<TocEntry> order = new ArrayList<>(toc.entries());
    order.removeIf(entry -> listed.contains(entry.dumpId()));
    listed.forEach(id -> order.add(toc.entries().get(toc.indexOf(id))));
    return order;
  }

  private void select() {
    Section section = Section.PRE_DATA;
    for (TocEntry entry : order) {
      section = entry.section() == Section.NONE ? section : entry.section();
      Step.OfEntry step = step(entry, section);
      if (step != null) {
        steps.add(step);
        wantedSoFar.set(toc.indexOf(entry.dumpId()));
      }
    }
  }

  private Step.@Nullable OfEntry step(TocEntry entry, Section section) {
    if (EntrySql.isDatabase(entry)) {
      return options.has(CREATE) ? define(entry, Content.SCHEMA) : null;
    }
    boolean wanted =
        !isSwitchedOff(entry)
            && (options.sections().isEmpty() || options.sections().contains(section))
            && (listed == null || listed.contains(entry.dumpId()))
            && passesNames(entry);
    return wanted ? wantedPart(entry) : null;
  }

  private boolean isSwitchedOff(TocEntry entry) {
    return switch (entry.kind()) {
      case ENCODING, STDSTRINGS, SEARCHPATH -> true;
      case STATEMENT -> AddedStatements.areSkipped(options);
      // Beside a database, they are only there for --create-roles.
      case ROLE, ROLE_MEMBERSHIP -> toc.header().database() != null;
      case STATISTICS_DATA, EXTENDED_STATISTICS_DATA ->
          hasAny(NO_STATISTICS, SCHEMA_ONLY, DATA_ONLY);
      case ACL, ACL_LANGUAGE, DEFAULT_ACL -> options.has(NO_PRIVILEGES);
      case COMMENT ->
          options.has(NO_COMMENTS)
              || (options.has(NO_POLICIES) && entry.tag().startsWith("POLICY"))
              || describesOmittedReplication(entry);
      case SECURITY_LABEL -> options.has(NO_SECURITY_LABELS) || describesOmittedReplication(entry);
      case POLICY, ROW_SECURITY -> options.has(NO_POLICIES);
      case PUBLICATION, PUBLICATION_TABLE, PUBLICATION_TABLES_IN_SCHEMA ->
          options.has(NO_PUBLICATIONS);
      case SUBSCRIPTION, SUBSCRIPTION_TABLE -> options.has(NO_SUBSCRIPTIONS);
      default -> false;
    };
  }

  private boolean describesOmittedReplication(TocEntry entry) {
    return (options.has(NO_PUBLICATIONS) && entry.tag().startsWith("PUBLICATION"))
        || (options.has(NO_SUBSCRIPTIONS) && entry.tag().startsWith("SUBSCRIPTION"));
  }

  private boolean passesNames(TocEntry entry) {
    if (!isAttachment(entry)) {
      return names.accepts(entry);
    }
    if (entry.tag().startsWith("DATABASE ")) {
      return options.has(CREATE);
    }
    return !names.selects() || entry.dependencies().stream().anyMatch(this::isWantedObject);
  }

  private boolean isWantedObject(int dumpId) {
    int index = toc.indexOf(dumpId);
    return index >= 0 && wantedSoFar.get(index) && toc.entries().get(index).kind() != EntryKind.ACL;
  }

  private Step.@Nullable OfEntry wantedPart(TocEntry entry) {
    if (isStatistics(entry)) {
      return define(entry, Content.STATISTICS);
    }
    boolean wantsData = !hasAny(NO_DATA, SCHEMA_ONLY, STATISTICS_ONLY);
    if (entry.hasData() && wantsData) {
      return new Step.Load(entry);
    }
    if (!entry.hasData() && isDataAsSql(entry)) {
      return wantsData ? define(entry, Content.DATA) : null;
    }
    boolean defines =
        !entry.definition().isEmpty()
            && !entry.definition().startsWith(EntrySql.VIA_PARTITION_ROOT);
    return defines && !hasAny(NO_SCHEMA, DATA_ONLY, STATISTICS_ONLY)
        ? define(entry, Content.SCHEMA)
        : null;
  }

  private static Step.Define define(TocEntry entry, Content content) {
    return new Step.Define(entry, content, entry.hasOwner());
  }

  private static boolean isStatistics(TocEntry entry) {
    return entry.kind() == EntryKind.STATISTICS_DATA
        || entry.kind() == EntryKind.EXTENDED_STATISTICS_DATA;
  }

  private static boolean isDataAsSql(TocEntry entry) {
    return switch (entry.kind()) {
      case SEQUENCE_SET, BLOB, BLOB_METADATA, TRIGGER_SWITCH -> true;
      default -> isAttachment(entry) && entry.tag().startsWith("LARGE OBJECT");
    };
  }

  /** Such an entry has no name of its own, and goes wherever its object goes. */
  private static boolean isAttachment(TocEntry entry) {
    return switch (entry.kind()) {
      case ACL, COMMENT, SECURITY_LABEL -> true;
      default -> false;
    };
  }

  private boolean hasAny(RestoreFlag first, RestoreFlag second, RestoreFlag third) {
    return options.has(first) || options.has(second) || options.has(third);
  }
}
