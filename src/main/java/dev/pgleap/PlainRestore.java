package dev.pgleap;

import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.api.IncompleteRestoreException;
import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.api.RestoreFlag;
import dev.pgleap.api.RestoreOptions;
import dev.pgleap.db.Connector;
import dev.pgleap.db.Session;
import dev.pgleap.format.Container;
import dev.pgleap.format.plain.PlainDump;
import dev.pgleap.format.plain.PlainScript;
import dev.pgleap.format.plain.entries.DatabaseEntries.Trait;
import dev.pgleap.format.plain.entries.DumpParser;
import dev.pgleap.plan.DumpedRoles;
import dev.pgleap.plan.step.EntrySql;
import dev.pgleap.restore.session.TableOutcomes;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Restores a plain dump as a series of ordinary restores: one for a cluster's roles and for each of
 * its databases, and from a pipe one for each instalment, which has the entries that are new in it.
 */
final class PlainRestore {
  /** Every cluster has these, so they are restored into rather than created. */
  private static final Set<String> STANDARD_DATABASES = Set.of("postgres", "template1");

  /** One ordinary restore. */
  interface Run {
    void restore(Container part, Connector connector, RestoreOptions options, TableOutcomes tables)
        throws IOException;
  }

  /** So much data of a pipe waits in a temporary file; a table that goes beyond it is streamed. */
  private final long instalmentBytes = Math.max(1, Long.getLong("pgleap.instalment", 32 << 20));

  private final PlainDump dump;
  private final Connector connector;
  private final RestoreOptions options;
  private final PlainOptions fitting;
  private final MessageListener messages;
  private final Run run;
  private final TableOutcomes tables = new TableOutcomes();
  private final List<IncompleteRestoreException> failures = new ArrayList<>();

  /** The highest ID of the instalments that are done; 0 during the first. */
  private int doneId;

  PlainRestore(
      PlainDump dump,
      Connector connector,
      RestoreOptions options,
      MessageListener messages,
      Run run) {
    this.dump = dump;
    this.connector = connector;
    this.options = options;
    this.messages = messages;
    this.run = run;
    fitting = new PlainOptions(options, messages);
  }

  static boolean streams(PlainDump dump, RestoreOptions options) {
    return dump.script().isUnreadPipe()
        && new PlainOptions(options, MessageListener.NONE).allowStreaming();
  }

  void restore() throws IOException {
    PlainScript script = dump.script();
    if (streams(dump, options)) {
      try {
        do {
          script.parseInstalment(instalmentBytes);
          restoreInstalment(dump.parts());
        } while (!script.hasEnded());
      } finally {
        script.endInstalments();
      }
    } else {
      restoreInstalment(dump.isCluster() ? dump.parts() : List.of(dump));
    }
    if (!failures.isEmpty()) {
      Set<String> losses = new LinkedHashSet<>();
      failures.forEach(failure -> losses.addAll(failure.losses()));
      int errors = failures.stream().mapToInt(IncompleteRestoreException::errors).sum();
      throw new IncompleteRestoreException(errors, List.copyOf(losses), failures.get(0).getCause());
    }
  }

  private void restoreInstalment(List<PlainDump> parts) throws IOException {
    CorruptArchiveException damage = dump.script().damage();
    if (damage != null && doneId > 0) {
      throw new CorruptArchiveException(
          damage.file(),
          damage.offset(),
          damage.problem(),
          "only a part was restored; restore again from a whole copy");
    } else if (dump.isCluster()) {
      fitting.checkForCluster(dump);
    } else if (parts.isEmpty() && dump.script().hasEnded()) {
      throw dump.noSuchDatabase();
    }
    for (PlainDump part : parts) {
      try {
        restoreWhatIsNew(part.isGlobals() ? withoutExistingRoles(part) : part);
      } catch (IncompleteRestoreException failure) {
        failures.add(failure);
      }
    }
    for (PlainDump part : parts) {
      doneId = Math.max(doneId, part.toc().highestDumpId());
    }
  }

  private void restoreWhatIsNew(PlainDump whole) throws IOException {
    RestoreOptions.Builder fitted = fitting.fittedTo(whole).toBuilder();
    String database = whole.toc().header().database();
    boolean standard =
        !dump.databases().isEmpty()
            && database != null
            && STANDARD_DATABASES.contains(database)
            && options.renamedDatabase().isEmpty();
    if (standard && options.has(RestoreFlag.CLEAN)) {
      fitted.with(RestoreFlag.IF_EXISTS);
    }
    PlainDump part =
        whole.without(entry -> isDone(entry) || (standard && entry.kind() == EntryKind.DATABASE));
    List<String> fresh =
        part.toc().entries().stream()
            .filter(
                entry ->
                    entry.dumpId() > Math.max(doneId, DumpParser.UNUSED_ID)
                        || isRepeated(entry, whole))
            .map(entry -> entry.dumpId() + ";")
            .toList();
    if (fresh.isEmpty() && (doneId > 0 || dump.isCluster())) {
      return;
    } else if (doneId > 0) {
      fitted.list(fresh);
    }
    if (dump.isCluster() && database != null) {
      messages.report(
          Message.verbose("restoring database \"" + part.toc().encoding().display(database) + '"'));
    }
    boolean exists = options.has(RestoreFlag.CREATE) && !PlainOptions.createsDatabase(part);
    Connector target =
        exists
            ? (other, encoding) -> connector.connect(other == null ? database : other, encoding)
            : connector;
    run.restore(part, target, fitted.build(), tables);
  }

  /** With {@code -C}, such entries run whether or not they are listed. */
  private boolean isDone(TocEntry entry) {
    return EntrySql.isDatabase(entry) && entry.dumpId() <= doneId;
  }

  /** Each instalment has connections of its own, which need the settings that someone added. */
  private static boolean isRepeated(TocEntry entry, PlainDump part) {
    return part.has(Trait.SESSION_STATE)
        && entry.kind() == EntryKind.STATEMENT
        && entry.definition().matches("(?is)(set|reset|select\\s+(pg_catalog\\.)?set_config)\\b.*");
  }

  private PlainDump withoutExistingRoles(PlainDump globals) throws IOException {
    Toc toc = globals.toc();
    Set<Integer> existing = new HashSet<>();
    List<String> names = new ArrayList<>();
    try (Session session = connector.connect(null, toc.encoding())) {
      Set<@Nullable String> roles = new HashSet<>();
      session
          .query("SELECT rolname FROM pg_catalog.pg_roles")
          .forEach(row -> roles.add(row.get(0)));
      for (TocEntry entry : toc.entries()) {
        if (entry.kind() == EntryKind.ROLE
            && entry.dumpId() > doneId
            && roles.contains(entry.tag())) {
          existing.add(entry.dumpId());
          names.add(toc.displayName(entry));
        }
      }
    }
    if (!names.isEmpty()) {
      messages.report(DumpedRoles.kept(names));
    }
    return globals.without(
        entry ->
            existing.contains(entry.dumpId())
                || (entry.kind() == EntryKind.ROLE_MEMBERSHIP
                    && entry.dependencies().stream().anyMatch(existing::contains)));
  }
}
