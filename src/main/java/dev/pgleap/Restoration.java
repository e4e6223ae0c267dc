package dev.pgleap;

import dev.pgleap.api.ConnectionOptions;
import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.api.MessageListener;
import dev.pgleap.api.PgleapException;
import dev.pgleap.api.RestoreFlag;
import dev.pgleap.api.RestoreOptions;
import dev.pgleap.catalog.Catalog;
import dev.pgleap.db.Connector;
import dev.pgleap.db.Connectors;
import dev.pgleap.format.Container;
import dev.pgleap.format.OutputFiles;
import dev.pgleap.format.plain.PlainDump;
import dev.pgleap.plan.Planner;
import dev.pgleap.plan.select.AddedStatements;
import dev.pgleap.plan.select.Selection;
import dev.pgleap.plan.step.Plan;
import dev.pgleap.plan.step.Step;
import dev.pgleap.progress.Observers;
import dev.pgleap.progress.Work;
import dev.pgleap.restore.database.DatabaseRestore;
import dev.pgleap.restore.merge.Merge;
import dev.pgleap.restore.script.Listing;
import dev.pgleap.restore.script.ScriptRestore;
import dev.pgleap.restore.session.ReportBuilder;
import dev.pgleap.restore.session.TableOutcomes;
import dev.pgleap.restore.trial.DryRun;
import dev.pgleap.rows.TocCheck;
import dev.pgleap.toc.EntryKind;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** The restoring side of {@link Archive}, for one operation. */
final class Restoration {
  private final Container container;
  private final Supplier<Catalog> catalog;
  private final OutputFiles outputs;
  private final Observers observers;
  private final ReportBuilder messages;

  Restoration(
      Container container, Supplier<Catalog> catalog, OutputFiles outputs, Observers observers) {
    this.container = container;
    this.catalog = catalog;
    this.outputs = outputs;
    messages = new ReportBuilder(observers.messages());
    this.observers = new Observers(messages, observers.progress(), observers.cancelled());
  }

  private Restoration(Restoration whole, Container part) {
    container = part;
    catalog = Catalog.onDemand(part::toc);
    outputs = whole.outputs;
    messages = whole.messages;
    observers = whole.observers;
  }

  void writeListing(OutputStream out, RestoreOptions options) throws IOException {
    if (!(container instanceof PlainDump dump)) {
      list(out, options);
      return;
    }
    PlainParsing.complete(dump, false, observers(options));
    if (dump.isCluster()) {
      for (PlainDump part : dump.parts()) {
        new Restoration(this, part).list(out, options.toBuilder().with(RestoreFlag.CREATE).build());
      }
    } else {
      list(out, options);
    }
    CorruptArchiveException damage = dump.script().damage();
    if (damage != null) {
      throw damage;
    }
  }

  private void list(OutputStream out, RestoreOptions options) throws IOException {
    Planner.Listed listed = planner(options).forListing(messages);
    Listing.write(container, listed.entries(), options.has(RestoreFlag.VERBOSE), out);
    // pg_restore too prints the list before it fails on a name.
    Selection unchecked = listed.unchecked();
    if (unchecked != null) {
      unchecked.checkNames(messages);
    }
  }

  void writeScript(OutputStream out, RestoreOptions options) throws IOException {
    reported(options, () -> writeScript(planScript(options), options, out));
  }

  /** Plans first, so that a mistake in the options leaves an existing file as it was. */
  void writeScript(Path file, RestoreOptions options) throws IOException {
    reported(
        options,
        () -> {
          Plan plan = planScript(options);
          try (OutputStream out = outputs.create(file)) {
            writeScript(plan, options, out);
          }
        });
  }

  /** Tries a script of all but the stored data, which a changed type of entry can make fail. */
  @Nullable CorruptArchiveException damageToDefinitions() throws IOException {
    try {
      Plan plan = planner(RestoreOptions.defaults()).forScript(MessageListener.NONE);
      List<Step> steps =
          plan.steps().stream().filter(step -> !(step instanceof Step.Load)).toList();
      OutputStream nowhere = OutputStream.nullOutputStream();
      new ScriptRestore(plan.with(List.of(), steps), false, "unused", nowhere)
          .write(container, Observers.NONE);
      return null;
    } catch (PgleapException e) {
      return new CorruptArchiveException(
          container.name(),
          container.toc().layout().start(),
          "the table of contents cannot be restored: " + e.getMessage());
    }
  }

  void restore(DataSource target, RestoreOptions options) throws IOException {
    reported(options, () -> restore(Connectors.of(target, messages), options));
  }

  void restore(ConnectionOptions target, RestoreOptions options) throws IOException {
    reported(options, () -> restore(connector(target, options, messages), options));
  }

  boolean dryRun(ConnectionOptions target, RestoreOptions asked, Appendable report)
      throws IOException {
    RestoreOptions options = fitted(asked);
    checkBeforeChanging(options);
    if (options.merge().isPresent()) {
      return Merge.dryRun(
          container,
          connector(target, options, messages),
          planner(options).forMerge(messages),
          observers(options),
          report);
    }
    return DryRun.report(
        container,
        listener -> connector(target, options, listener),
        planner(options),
        report,
        observers(options));
  }

  private Connector connector(
      ConnectionOptions target, RestoreOptions options, MessageListener listener) {
    boolean creates =
        options.has(RestoreFlag.CREATE)
            && (container instanceof PlainDump
                || container.toc().entries().stream()
                    .anyMatch(e -> e.kind() == EntryKind.DATABASE));
    return creates ? Connectors.forCreating(target, listener) : Connectors.of(target, listener);
  }

  private void restore(Connector connector, RestoreOptions options) throws IOException {
    if (!(container instanceof PlainDump dump)) {
      restore(connector, options, new TableOutcomes());
      return;
    }
    if (!PlainRestore.streams(dump, options)) {
      PlainParsing.complete(dump, true, observers(options));
    }
    PlainRestore.Run run =
        (part, target, fitted, tables) ->
            new Restoration(this, part).restore(target, fitted, tables);
    new PlainRestore(dump, connector, options, messages, run).restore();
  }

  private void restore(Connector connector, RestoreOptions options, TableOutcomes tables)
      throws IOException {
    checkBeforeChanging(options);
    if (options.merge().isPresent()) {
      AddedStatements.warnOfAll(container.toc(), messages);
      Merge.run(
          container, connector, planner(options).forMerge(messages), observers(options), messages);
      return;
    }
    DatabaseRestore.restore(
        container, connector, planner(options), observers(options), messages, tables);
  }

  /** For a script or a trial, which are of one database. */
  private RestoreOptions fitted(RestoreOptions options) throws IOException {
    PlainParsing.complete(container, true, observers(options));
    container.requireOneDatabase();
    return container instanceof PlainDump dump
        ? new PlainOptions(options, messages).fittedTo(dump)
        : options;
  }

  private Plan planScript(RestoreOptions asked) throws IOException {
    RestoreOptions options = fitted(asked);
    checkToc(options);
    return planner(options).forScript(messages);
  }

  private void writeScript(Plan plan, RestoreOptions options, OutputStream out) throws IOException {
    messages.expectScript(plan);
    new ScriptRestore(
            plan, options.has(RestoreFlag.VERBOSE), options.restrictKey().orElse(null), out)
        .write(container, observers(options));
  }

  private void reported(RestoreOptions options, Work work) throws IOException {
    try {
      work.run();
    } catch (IOException | RuntimeException | Error failure) {
      boolean cancelled =
          observers(options).cancelled().getAsBoolean() || Thread.currentThread().isInterrupted();
      options.report().ifPresent(receiver -> receiver.accept(messages.build(failure, cancelled)));
      throw failure;
    }
    options.report().ifPresent(receiver -> receiver.accept(messages.build(null, false)));
  }

  private Planner planner(RestoreOptions options) throws PgleapException {
    return new Planner(container.toc(), catalog, options);
  }

  private Observers observers(RestoreOptions options) {
    return observers.with(options.progress(), options.cancellation());
  }

  /** Salvage lists the damage among its losses instead, but drops nothing unless told to. */
  private void checkToc(RestoreOptions options) throws IOException {
    if (guardsDrops(options) || !options.has(RestoreFlag.SALVAGE)) {
      TocCheck.requireWhole(container);
    }
  }

  /** A definition that cannot be written would stop the restore after its drops. */
  private void checkBeforeChanging(RestoreOptions options) throws IOException {
    checkToc(options);
    CorruptArchiveException damage = guardsDrops(options) ? damageToDefinitions() : null;
    if (damage != null) {
      throw new PgleapException(
          damage.file() + ": " + damage.problem(),
          "nothing was changed; get a whole copy, or go ahead with --no-verify",
          damage);
    }
  }

  private static boolean guardsDrops(RestoreOptions options) {
    return options.has(RestoreFlag.CLEAN) && !options.has(RestoreFlag.NO_VERIFY);
  }
}
