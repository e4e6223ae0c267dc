package dev.pgleap;

import dev.pgleap.api.ConnectionOptions;
import dev.pgleap.api.MessageListener;
import dev.pgleap.api.PgleapException;
import dev.pgleap.api.RestoreFlag;
import dev.pgleap.api.RestoreOptions;
import dev.pgleap.archive.Container;
import dev.pgleap.db.Connector;
import dev.pgleap.db.Connectors;
import dev.pgleap.plan.Plan;
import dev.pgleap.planner.Planner;
import dev.pgleap.restore.database.DatabaseRestore;
import dev.pgleap.restore.database.DryRun;
import dev.pgleap.restore.script.Listing;
import dev.pgleap.restore.script.ScriptRestore;
import dev.pgleap.toc.EntryKind;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import javax.sql.DataSource;

/** The restoring side of {@link Archive}. */
final class Restoration {
  private final Container container;
  private final OutputFiles outputs;
  private final MessageListener messages;

  Restoration(Container container, OutputFiles outputs, MessageListener messages) {
    this.container = container;
    this.outputs = outputs;
    this.messages = messages;
  }

  void writeListing(OutputStream out, RestoreOptions options) throws IOException {
    Listing.write(container, options, out, messages);
  }

  void writeScript(OutputStream out, RestoreOptions options) throws IOException {
    ScriptRestore.write(container, planScript(options), out, messages);
  }

  /** Plans first, so that a mistake in the options leaves an existing file as it was. */
  void writeScript(Path file, RestoreOptions options) throws IOException {
    Plan plan = planScript(options);
    try (OutputStream out = outputs.create(file)) {
      ScriptRestore.write(container, plan, out, messages);
    }
  }

  void restore(DataSource target, RestoreOptions options) throws IOException {
    restore(Connectors.of(target, messages), options);
  }

  void restore(ConnectionOptions target, RestoreOptions options) throws IOException {
    restore(connector(target, options), options);
  }

  boolean dryRun(ConnectionOptions target, RestoreOptions options, Appendable report)
      throws IOException {
    return DryRun.report(container, connector(target, options), options, report, messages);
  }

  private Connector connector(ConnectionOptions target, RestoreOptions options) {
    boolean creates =
        options.has(RestoreFlag.CREATE)
            && container.toc().entries().stream().anyMatch(e -> e.kind() == EntryKind.DATABASE);
    return creates ? Connectors.forCreating(target, messages) : Connectors.of(target, messages);
  }

  private void restore(Connector connector, RestoreOptions options) throws IOException {
    DatabaseRestore.restore(container, connector, options, messages);
  }

  private Plan planScript(RestoreOptions options) throws PgleapException {
    if (options.has(RestoreFlag.RESUME)) {
      throw new PgleapException("option --resume requires option -d/--dbname", null);
    }
    return Planner.plan(container.toc(), options, messages);
  }
}
