package dev.pgleap.format.plain.entries;

import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.api.PgleapException;
import dev.pgleap.format.plain.entries.DatabaseEntries.Trait;
import dev.pgleap.format.plain.script.PsqlCommand;
import dev.pgleap.format.plain.script.ScriptItem;
import dev.pgleap.format.plain.script.ScriptItem.Statement;
import dev.pgleap.format.plain.script.ScriptReader;
import dev.pgleap.io.Cursor;
import dev.pgleap.sql.Commands;
import dev.pgleap.sql.Encoding;
import dev.pgleap.sql.EncodingNames;
import dev.pgleap.sql.Tokens;
import dev.pgleap.toc.DataLocation.Range;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a script from its start, and sorts its items into the entries of its databases. */
public final class DumpParser {
  /** The IDs up to this are the settings', and one that no entry has. */
  public static final int UNUSED_ID = 4;

  private final String file;
  private final Cursor cursor;
  private final ScriptReader reader;
  private final DataStore store;
  private final @Nullable Encoding knownEncoding;
  private final Banners banners = new Banners();
  private final Completeness completeness = new Completeness();
  private final Definitions definitions = new Definitions(banners, this::databaseNamed);
  private final StoredData data;
  private final List<DatabaseEntries> databases = new ArrayList<>();
  private @Nullable DatabaseEntries globals;
  private DatabaseEntries current;
  private int lastId = UNUSED_ID;

  /** Whether a statement that is not about large objects has followed a BEGIN. */
  private boolean transactionHasWork;

  private boolean ended;
  private @Nullable CorruptArchiveException damage;

  /** A known encoding counts, whatever the script declares. */
  public DumpParser(Cursor cursor, String file, DataStore store, @Nullable Encoding knownEncoding) {
    this.file = file;
    this.cursor = cursor;
    this.store = store;
    this.knownEncoding = knownEncoding;
    reader = new ScriptReader(cursor, file);
    data = new StoredData(file, reader, store, banners);
    current = newEntries();
    databases.add(current);
  }

  /** Goes on until the script ends, is damaged, or the store is full. */
  public void parse() throws IOException {
    definitions.settleUpTo(lastId);
    try {
      while (!ended && !(store.isFull() && data.canPause())) {
        reader.use(current.encoding, current.standardStrings);
        take(reader.next());
      }
      data.end(true);
    } catch (CorruptArchiveException e) {
      damage = e;
      ended = true;
      data.end(false);
    }
    if (ended) {
      Stream.concat(Stream.ofNullable(globals), databases.stream())
          .forEach(DatabaseEntries::finish);
    }
  }

  public boolean hasEnded() {
    return ended;
  }

  /** Why the script was not read to a proper end. */
  public @Nullable CorruptArchiveException damage() {
    return damage;
  }

  public List<DatabaseEntries> databases() {
    return databases;
  }

  /** The roles and tablespaces, if this is the output of pg_dumpall. */
  public @Nullable DatabaseEntries globals() {
    return globals;
  }

  private void take(@Nullable ScriptItem item) throws IOException {
    if (item instanceof Statement statement) {
      takeStatement(statement);
    } else if (item instanceof ScriptItem.Comment comment) {
      takeComment(comment.text());
    } else if (item instanceof ScriptItem.Command command) {
      data.end(true);
      takeCommand(PsqlCommand.of(file, command));
    } else {
      definitions.flush(current);
      String lack = completeness.lack();
      if (lack != null) {
        throw cutShort(lack);
      }
      ended = true;
    }
  }

  private void takeComment(String text) {
    completeness.take(text);
    Banners.Banner banner = Banners.parse(text);
    boolean closes = text.equals(Completeness.DUMP + " complete");
    if (banner != null || closes || text.equals(Completeness.DUMP)) {
      data.endBanner(current);
      banners.announce(banner);
      current = closes && globals != null ? globals : current;
    } else if (text.equals(Completeness.CLUSTER_DUMP)) {
      beginCluster();
    } else if (text.startsWith("Dumped from database version ")) {
      current.serverVersion = text.substring("Dumped from database version ".length());
    } else if (text.startsWith("Dumped by pg_dump version ")) {
      current.dumpVersion = text.substring("Dumped by pg_dump version ".length());
    } else if (Completeness.isFromBefore8(text)
        && current.settings.declaredStandardStrings == null) {
      current.standardStrings = false;
    }
  }

  private void takeCommand(PsqlCommand command) {
    if (command instanceof PsqlCommand.Restrict restrict) {
      completeness.restricted = restrict.opens();
    } else if (command instanceof PsqlCommand.Connect connect) {
      definitions.flush(current);
      if (connect.database() != null) {
        current = databaseNamed(connect.database());
        current.traits.add(Trait.CONNECTS);
      }
      current.settings.user = connect.user();
    }
  }

  private void takeStatement(Statement statement) throws IOException {
    if (data.takeFollowing(statement, current)) {
      return;
    }
    Tokens sql = new Tokens(statement.sql(), current.encoding, current.standardStrings);
    if (!Commands.starts(sql)) {
      String problem =
          "the text \"%s\" starts no SQL statement"
              .formatted(current.encoding.display(sql.text(0, 1)));
      throw new CorruptArchiveException(file, statement.start(), problem);
    }
    data.end(true);
    if (sql.is(0, "set", "default_transaction_read_only", "=", "off")) {
      beginCluster();
    } else if (current.settings.absorb(sql)) {
      applyEncoding(statement);
    } else if (!takeTransactionControl(statement, sql)) {
      transactionHasWork = true;
      if (current.settings.declaredStandardStrings == null && isFrom8Point0()) {
        current.standardStrings = false;
      }
      if (!data.takeFirst(statement, sql, current)) {
        definitions.place(sql, current, current == globals);
      } else if (current.current != null
          && current.current.location instanceof Range rows
          && !rows.whole()) {
        throw cutShort(
            "it ends inside the rows of " + current.encoding.display(current.current.tag));
      }
    }
  }

  /** Such a dump sets the encoding, names no release, and knows no standard strings. */
  private boolean isFrom8Point0() {
    return banners.areExpected()
        && current.dumpVersion == null
        && current.settings.declaredEncoding != null
        && current.settings.searchPath == null;
  }

  /** A restore makes its own transactions. */
  private boolean takeTransactionControl(Statement statement, Tokens sql) throws PgleapException {
    switch (sql.get(0).value()) {
      case "begin", "start" -> {
        transactionHasWork &= completeness.inTransaction;
        completeness.inTransaction = true;
      }
      case "commit", "end" -> {
        if (completeness.inTransaction && transactionHasWork) {
          current.traits.add(Trait.TRANSACTION);
        }
        completeness.inTransaction = false;
      }
      case "rollback", "abort", "savepoint", "release" ->
          throw refusal(statement, "the script undoes some of its own work", "take that work out");
      default -> {
        return false;
      }
    }
    return true;
  }

  private void applyEncoding(Statement statement) throws PgleapException {
    ScriptSettings settings = current.settings;
    Encoding encoding =
        knownEncoding != null
            ? knownEncoding
            : Objects.requireNonNullElse(settings.declaredEncoding, current.encoding);
    boolean standard =
        Objects.requireNonNullElse(settings.declaredStandardStrings, current.standardStrings);
    if (EncodingNames.official(encoding.name()).isEmpty()) {
      throw refusal(
          statement,
          "PostgreSQL knows no such encoding",
          "name the right one with --source-encoding");
    }
    boolean changes =
        !encoding.name().equals(current.encoding.name()) || standard != current.standardStrings;
    if (changes && current.hasContents && current != globals) {
      throw refusal(
          statement,
          "the encoding or the form of strings changes, as where two dumps were joined",
          "cut the file in two there, and restore each");
    }
    current.encoding = encoding;
    current.standardStrings = standard;
  }

  private void beginCluster() {
    if (globals == null && databases.size() == 1 && current.name == null && current.isEmpty()) {
      globals = databases.remove(0);
    }
  }

  /** A script's only database takes the first name that it meets, or the next if it stays empty. */
  private DatabaseEntries databaseNamed(String name) {
    for (DatabaseEntries database : databases) {
      if (name.equals(database.name)) {
        return database;
      }
    }
    DatabaseEntries database = current;
    if (globals != null || (current.name != null && !current.isEmpty())) {
      database = newEntries();
      database.encoding = current.encoding;
      database.standardStrings = current.standardStrings;
      database.serverVersion = current.serverVersion;
      database.dumpVersion = current.dumpVersion;
      databases.add(database);
    }
    database.name = name;
    return database;
  }

  private DatabaseEntries newEntries() {
    return new DatabaseEntries(
        () -> ++lastId, Objects.requireNonNullElse(knownEncoding, Encoding.UTF8));
  }

  private CorruptArchiveException cutShort(String sign) {
    return new CorruptArchiveException(file, cursor.position(), "the dump is cut short: " + sign);
  }

  private PgleapException refusal(Statement statement, String problem, String cure) {
    return new PgleapException(file + ", byte " + statement.start() + ": " + problem, cure);
  }
}
