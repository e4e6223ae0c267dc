package dev.pgleap.restore.database;

import dev.pgleap.api.Message;
import dev.pgleap.db.Session;
import dev.pgleap.plan.step.EntrySql;
import dev.pgleap.plan.step.RunSettings;
import dev.pgleap.restore.DataReader;
import dev.pgleap.restore.session.JobConnection;
import dev.pgleap.sql.Quoting;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.util.stream.Stream;

/**
 * Runs a job's COPYs, each in the cheapest way that gives the same rows: split, frozen or plain.
 */
final class TableLoader {
  /**
   * Read before choosing a way; a table that ends within it is not worth splitting or converting.
   */
  private static final int HEAD_BYTES = 1024 * 1024;

  /** Less than a page gains nothing from freezing, and the TRUNCATE it takes costs new files. */
  private static final int FREEZE_MIN_BYTES = 8192;

  /** Small enough for the socket's buffer, so that decoding overlaps with the server's work. */
  private static final int WRITE_BYTES = 64 * 1024;

  /** Asks the catalog, since an event trigger or a reordered list may have added to the table. */
  private static final String IS_BARE =
      """
      SELECT relkind = 'r' AND NOT relhasindex AND NOT relhastriggers AND NOT relrowsecurity
      FROM pg_catalog.pg_class WHERE oid = pg_catalog.to_regclass(%s)
      """;

  /**
   * A publication or a logical slot could send the TRUNCATE on to tables that are not ours. From
   * version 16 a standby may have such slots too, which cannot be seen from here.
   */
  private static final String MAY_TRUNCATE =
      """
      SELECT pg_catalog.has_table_privilege(%s, 'TRUNCATE')
        AND pg_catalog.current_setting('transaction_isolation') = 'read committed'
        AND NOT EXISTS (SELECT FROM pg_catalog.pg_publication)
        AND NOT EXISTS (SELECT FROM pg_catalog.pg_replication_slots
          WHERE database = pg_catalog.current_database())
        AND NOT (pg_catalog.current_setting('server_version_num')::pg_catalog.int4 >= 160000
          AND COALESCE(pg_catalog.current_setting('effective_wal_level', true),
            pg_catalog.current_setting('wal_level')) = 'logical'
          AND (EXISTS (SELECT FROM pg_catalog.pg_replication_slots WHERE slot_type = 'physical')
            OR EXISTS (SELECT FROM pg_catalog.pg_stat_get_wal_senders() WHERE pid NOT IN
              (SELECT active_pid FROM pg_catalog.pg_replication_slots WHERE active))))
      """;

  private static final int FIRST_WITH_PUBLICATIONS = 10_00_00;

  private final RestoreContext context;
  private final JobConnection connection;
  private final byte[] head = new byte[HEAD_BYTES];
  private OtherJobs otherJobs = OtherJobs.NONE;
  private boolean copyStarted;

  TableLoader(RestoreContext context, JobConnection connection) {
    this.context = context;
    this.connection = connection;
  }

  void workWith(OtherJobs others) {
    otherJobs = others;
  }

  /** Whether the last load got as far as sending rows. */
  boolean copyStarted() {
    return copyStarted;
  }

  void load(TocEntry data) throws IOException {
    copyStarted = false;
    long start = System.nanoTime();
    DataReader reader = new DataReader(context.data().rows(data));
    boolean handedOver = false;
    try {
      int headLength = reader.fill(head, 0, head.length);
      boolean fresh = headLength >= FREEZE_MIN_BYTES && isFresh(data);
      boolean freezable = fresh && isFreezable(data);
      boolean splittable = fresh && headLength == head.length && isSplittable(data);
      boolean binary = prefersBinary(headLength);
      CopyCommand command = new CopyCommand(data);
      if (splittable && !(freezable && otherJobs.gainsMoreFromFreezing(data, binary))) {

        handedOver = true;
        copyStarted = true;
        new SplitCopy(context, data, command).load(connection, binary, otherJobs, head, reader);
      } else {
        // A table fit to split stays unsettled: moving a pipe past it would spool all of it.
        if (!splittable) {
          otherJobs.settled(data);
        }
        copyUnsplit(data, command, freezable, binary, headLength, reader);
      }
      context
          .messages()
          .report(Message.verbose(context.plan().toc().encoding().display(command.outcome())));
      context.tables().loaded(data, reader.bytesRead());
      context.report().loaded(connection, data, command.rows(), true, start);
    } finally {
      if (!handedOver) {
        reader.close();
      }
    }
  }

  /** Salvage needs the server to count lines in the text. */
  private boolean prefersBinary(int headLength) {
    RunSettings.Loading loading = context.plan().settings().loading();
    return !loading.salvage()
        && switch (loading.copyFormat()) {
          case TEXT -> false;
          case BINARY -> true;
          case AUTO -> headLength == head.length;
        };
  }

  /** Made by this restore, loaded directly, and with nothing that reacts to its rows. */
  private boolean isFresh(TocEntry data) throws IOException {
    return context.tables().createdTableOf(data)
        && !EntrySql.loadsViaRoot(data)
        && connection.session().serverVersion() >= FIRST_WITH_PUBLICATIONS
        && holds(IS_BARE, data);
  }

  private boolean isFreezable(TocEntry data) throws IOException {
    return data.copyStatement().endsWith(CopyCommand.FROM_STDIN) && holds(MAY_TRUNCATE, data);
  }

  /** The pieces wait for each other, so a pool with too few backends for them would never end. */
  private boolean isSplittable(TocEntry data) {
    return !connection.inTransaction()
        && !context.sessions().arePooled()
        && !context.plan().settings().loading().salvage()
        // An index that is still to come may depend on the order, and gains from frozen rows.
        && context.data().session().container().hasAllEntries()
        && context.catalog().parts(context.catalog().outermost(data)).stream()
            .noneMatch(TableLoader::dependsOnRowOrder)
        && otherJobs.wouldStraggle(data);
  }

  private static boolean dependsOnRowOrder(TocEntry part) {
    return Stream.of(" CLUSTER ON ", " USING brin ", " USING \"brin\" ")
        .anyMatch(part.definition()::contains);
  }

  private void copyUnsplit(
      TocEntry data,
      CopyCommand command,
      boolean freezable,
      boolean binary,
      int headLength,
      DataReader reader)
      throws IOException {
    if (!freezable && !binary) {
      copy(command, headLength, reader);
      return;
    }
    connection.atomically(
        () -> {
          if (freezable && truncateIfEmpty(data)) {
            command.freeze();
          }
          if (binary) {
            command.preferBinary(connection, context.plan().toc());
          }
          copy(command, headLength, reader);
        });
  }

  /** FREEZE needs a TRUNCATE in the same transaction. Under the lock, empty stays empty. */
  private boolean truncateIfEmpty(TocEntry data) throws IOException {
    connection.execute("LOCK TABLE ONLY " + name(data) + " IN ACCESS EXCLUSIVE MODE");
    boolean empty = holds("SELECT pg_catalog.pg_relation_size(%s) = 0", data);
    if (empty) {
      connection.execute("TRUNCATE TABLE ONLY " + name(data));
    }
    return empty;
  }

  private void copy(CopyCommand command, int headLength, DataReader reader) throws IOException {
    Session.Copy copy = command.start(connection.session());
    copyStarted = true;
    command.complete(
        copy,
        () -> {
          for (int length = headLength; length > 0; length = reader.fill(head, 0, WRITE_BYTES)) {
            context.stop().check();
            copy.write(head, 0, length);
          }
        });
  }

  /** A check that the server refuses, for want of a privilege say, only rules the shortcut out. */
  private boolean holds(String query, TocEntry data) throws IOException {
    return connection.confirms(query.formatted(context.plan().toc().literal(name(data))));
  }

  private static String name(TocEntry data) {
    return Quoting.qualified(data.schema(), data.tag());
  }
}
