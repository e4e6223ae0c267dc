package dev.pgleap;

import static dev.pgleap.api.RestoreFlag.ADAPT;
import static dev.pgleap.api.RestoreFlag.ANALYZE;
import static dev.pgleap.api.RestoreFlag.CLEAN;
import static dev.pgleap.api.RestoreFlag.CREATE;
import static dev.pgleap.api.RestoreFlag.CREATE_ROLES;
import static dev.pgleap.api.RestoreFlag.RESUME;
import static dev.pgleap.api.RestoreFlag.SALVAGE;
import static dev.pgleap.api.RestoreFlag.SINGLE_TRANSACTION;

import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.api.PgleapException;
import dev.pgleap.api.RestoreFlag;
import dev.pgleap.api.RestoreOptions;
import dev.pgleap.format.plain.PlainDump;
import dev.pgleap.format.plain.entries.DatabaseEntries.Trait;
import dev.pgleap.plan.select.AddedStatements;
import dev.pgleap.toc.EntryKind;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Stream;

/** Fits a restore's options to what a plain dump does beyond its entries, and says so, once. */
final class PlainOptions {
  private final RestoreOptions options;
  private final MessageListener messages;
  private final Set<Message> told = new HashSet<>();

  PlainOptions(RestoreOptions options, MessageListener messages) {
    this.options = options;
    this.messages = messages;
  }

  /** Whether a restore can begin before all entries are known. */
  boolean allowStreaming() {
    return !namesObjects()
        && Stream.of(CLEAN, SINGLE_TRANSACTION, RESUME, SALVAGE, ADAPT, CREATE_ROLES, ANALYZE)
            .noneMatch(options::has)
        && options.mappedRoles().isEmpty();
  }

  /** Refuses what can only be meant for one database. */
  void checkForCluster(PlainDump dump) throws PgleapException {
    if (!options.has(CREATE)) {
      throw dump.severalDatabases(", or restore the roles and all databases with -C");
    } else if (namesObjects() || options.has(RESUME) || options.has(SINGLE_TRANSACTION)) {
      throw dump.severalDatabases(", as these options are for one database");
    }
  }

  /** The options for one database of the dump. */
  RestoreOptions fittedTo(PlainDump dump) throws PgleapException {
    RestoreOptions.Builder fitted = options.toBuilder();
    if (options.has(CLEAN) && dump.has(Trait.DROPS_IF_EXISTS)) {
      fitted.with(RestoreFlag.IF_EXISTS);
    } else if (!options.has(CLEAN) && dump.has(Trait.DROPS)) {
      tell(Message.note("the dump's DROP statements are left out; --clean runs them"));
    }
    if (options.has(CREATE) && dump.toc().header().database() == null && !dump.isGlobals()) {
      throw new PgleapException(
          "-C: " + dump.name() + " was dumped without --create, so it names no database",
          "create the database, name it with -d, and leave -C out");
    } else if (!options.has(CREATE) && (dump.has(Trait.CONNECTS) || createsDatabase(dump))) {
      tell(Message.note("the dump's CREATE DATABASE and \\connect are left out; -C runs them"));
    }
    if (dump.has(Trait.TRANSACTION) && !options.has(SINGLE_TRANSACTION)) {
      tell(
          Message.warning(
              "the dump's BEGIN and COMMIT are left out", "-1 restores everything or nothing"));
    }
    if (dump.has(Trait.SESSION_STATE) && !AddedStatements.areSkipped(options)) {
      String cause = "a statement that was added to the dump sets something for its connection";
      if (options.has(RESUME)) {
        throw new PgleapException(
            "--resume: " + cause + ", which a later run would lack",
            "set it with PGOPTIONS instead");
      } else if (options.jobs() > 1) {
        tell(Message.warning(cause + ", so only one job is used", "set it with PGOPTIONS instead"));
        fitted.jobs(1);
      }
    }
    return fitted.build();
  }

  static boolean createsDatabase(PlainDump dump) {
    return dump.toc().entries().stream().anyMatch(entry -> entry.kind() == EntryKind.DATABASE);
  }

  private boolean namesObjects() {
    return AddedStatements.selectsByName(options)
        || options.list().isPresent()
        || options.renamedDatabase().isPresent()
        || Stream.of(
                options.excludedTables(),
                options.excludedTableData(),
                options.excludedTablesAndChildren(),
                options.excludedTableDataAndChildren())
            .anyMatch(patterns -> !patterns.isEmpty());
  }

  private void tell(Message message) {
    if (told.add(message)) {
      messages.report(message);
    }
  }
}
