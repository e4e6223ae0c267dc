package dev.pgleap.restore.trial;

import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.api.IncompleteRestoreException;
import dev.pgleap.api.Message;
import dev.pgleap.api.PgleapException;
import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.ObjectClass;
import dev.pgleap.catalog.ObjectName;
import dev.pgleap.db.Session;
import dev.pgleap.db.TargetCatalog;
import dev.pgleap.format.Container;
import dev.pgleap.plan.step.Plan;
import dev.pgleap.plan.step.Step;
import dev.pgleap.plan.target.Snippets;
import dev.pgleap.plan.target.Target;
import dev.pgleap.progress.Observers;
import dev.pgleap.restore.database.DatabaseRestore;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Runs a plan through the real restore, as far as a rollback undoes it, and rolls it back. */
final class Trial {
  private static final int SECONDS = 120;
  private static final int ROW_BYTES = 8 << 20;

  /** What is dropped stays locked until the rollback. */
  private static final int SECONDS_AFTER_DROPS = 5;

  private static final int ROW_BYTES_AFTER_DROPS = 1 << 20;
  private static final int NAMES_SHOWN = 3;

  private static final Set<ObjectClass> SERVER_WIDE =
      Set.of(
          ObjectClass.ROLE,
          ObjectClass.DATABASE,
          ObjectClass.TABLESPACE,
          ObjectClass.AVAILABLE_EXTENSION,
          ObjectClass.LANGUAGE,
          ObjectClass.ACCESS_METHOD);

  private static final String IS_OWN_AND_ENCODED_AS =
      """
      SELECT pg_catalog.pg_has_role(datdba, 'USAGE') AND encoding = pg_catalog.pg_char_to_encoding(%s)
      FROM pg_catalog.pg_database WHERE datname = pg_catalog.current_database()
      """;

  private final Container container;
  private final Plan plan;
  private final Target target;
  private final Observers observers;
  private final TrialSteps steps;
  private final List<String> gaps = new ArrayList<>();
  private boolean finished;

  /** Whatever fails reaches the observers as an error. */
  Trial(Container container, Plan plan, Target target, Observers observers) {
    this.container = container;
    this.plan = plan;
    this.target = target;
    this.observers = observers;
    steps = new TrialSteps(plan);
  }

  /** Whether the server has not judged the step, or not all of it. */
  boolean isUntried(Step step) {
    return !finished || steps.isUntried(step);
  }

  boolean lacksRowsOf(ObjectName table) {
    return !finished || steps.lacksRowsOf(table);
  }

  /** What the trial did not check, for people. */
  List<String> gaps() {
    return gaps;
  }

  void run(Session server) throws IOException {
    Catalog catalog = plan.catalog().get();
    boolean newDatabase = plan.steps().stream().anyMatch(step -> step.is(EntryKind.DATABASE));
    boolean hasPlace = !newDatabase || canStandInForNewDatabase(server);
    boolean locksLive =
        !newDatabase
            && plan.drops().stream()
                .anyMatch(
                    step ->
                        step instanceof Step.Drop drop
                            && catalog.namesOf(drop.entry()).stream().anyMatch(target::has));
    RowSample sample = hasPlace ? sample(locksLive) : RowSample.NONE;
    TrialSession session =
        new TrialSession(server, plan.toc(), locksLive ? SECONDS_AFTER_DROPS : SECONDS);
    try {
      restore(session, steps.drops(), List.of(), RowSample.NONE);
      List<Step> rest =
          hasPlace ? steps.steps(relations(session), sample) : steps.rolesAndDatabase();
      if (steps.lacksRows()) {
        session.noteMissingRows();
      }
      restore(session, List.of(), rest, sample);
      finished = true;
    } catch (TrialSession.Abandoned e) {
      gaps.add("part of the plan, except by name; the trial ended early: " + e.getMessage());
    } catch (PgleapException fatal) {
      if (observers.cancelled().getAsBoolean()) {
        throw fatal;
      }
      report(fatal);
      gaps.add("what follows the last error, except by name");
    } finally {
      session.rollBack();
    }
    if (!hasPlace) {
      gaps.add(
          "definitions, privileges and rows, except by name: with -C they are tried only if -d"
              + " names an empty database of yours with the archive's encoding");
    }
    steps.gaps().forEach((what, names) -> gaps.add(what + ": " + some(names)));
  }

  private RowSample sample(boolean locksLive) throws IOException {
    List<TocEntry> tables =
        plan.dataEntries().stream()
            .filter(data -> data.kind() == EntryKind.TABLE_DATA)
            .filter(data -> locksLive || !target.has(Catalog.relationName(data)))
            .toList();
    try {
      return RowSample.read(container, tables, locksLive ? ROW_BYTES_AFTER_DROPS : ROW_BYTES);
    } catch (CorruptArchiveException damage) {
      report(damage);
      return RowSample.NONE;
    }
  }

  private void restore(TrialSession session, List<Step> drops, List<Step> rest, RowSample sample)
      throws IOException {
    if (drops.isEmpty() && rest.isEmpty()) {
      return;
    }
    Plan part = new Plan(plan.toc(), plan.catalog(), plan.settings().stepByStep(), drops, rest);
    try {
      DatabaseRestore.restore(container, session, part, sample.rows(), observers);
    } catch (IncompleteRestoreException alreadyReported) {
      // The next part is tried all the same, as a restore would carry on.
    }
  }

  private Set<ObjectName> relations(Session session) throws IOException {
    return new TargetCatalog(session, plan.toc().encoding())
        .read(List.of(), Set.of(ObjectClass.RELATION), null)
        .objects();
  }

  private boolean canStandInForNewDatabase(Session server) throws IOException {
    Set<ObjectName> inEvery =
        Set.of(ObjectClass.SCHEMA.named("public"), ObjectClass.EXTENSION.named("plpgsql"));
    return target.objects().stream()
            .allMatch(
                it -> SERVER_WIDE.contains(it.type()) || inEvery.contains(it) || isSystemSchema(it))
        && target.objects().containsAll(inEvery)
        && server.isTrue(
            IS_OWN_AND_ENCODED_AS.formatted(
                Snippets.literal(plan.toc(), plan.toc().encoding().name())));
  }

  private static boolean isSystemSchema(ObjectName object) {
    return object.type() == ObjectClass.SCHEMA
        && (object.name().startsWith("pg_") || object.name().equals("information_schema"));
  }

  private void report(PgleapException failure) {
    observers
        .messages()
        .report(Message.error(String.valueOf(failure.getMessage()), failure.hint().orElse(null)));
  }

  private static String some(Set<String> names) {
    String first = names.stream().limit(NAMES_SHOWN).collect(Collectors.joining(", "));
    int more = names.size() - NAMES_SHOWN;
    return more > 0 ? first + " and " + more + " more" : first;
  }
}
