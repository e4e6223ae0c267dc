package dev.pgleap.format.plain.entries;

import dev.pgleap.api.PgleapException;
import dev.pgleap.format.plain.script.LargeObjectCall;
import dev.pgleap.format.plain.script.ScriptItem.Statement;
import dev.pgleap.format.plain.script.ScriptReader;
import dev.pgleap.sql.Encoding;
import dev.pgleap.sql.Tokens;
import dev.pgleap.toc.DataLocation.Range;
import dev.pgleap.toc.EntryKind;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Makes the entries that have data: COPY's rows, runs of INSERTs, and large objects' contents. */
final class StoredData {
  private static final Tokens NO_SQL = new Tokens("", Encoding.UTF8, true);

  private final String file;
  private final ScriptReader reader;
  private final DataStore store;
  private final Banners banners;

  /** The entry whose statements are being read, and where they lie so far. */
  private @Nullable Draft open;

  private @Nullable Range range;

  /** How each INSERT of the latest table starts, and that table. */
  private @Nullable String insertStart;

  private @Nullable ObjectRef insertTable;
  private boolean inLargeObject;
  private boolean hasCopy;

  StoredData(String file, ScriptReader reader, DataStore store, Banners banners) {
    this.file = file;
    this.reader = reader;
    this.store = store;
    this.banners = banners;
  }

  /** Takes what goes on with data, without reading its tokens, as there may be millions. */
  boolean takeFollowing(Statement statement, DatabaseEntries database) throws IOException {
    String sql = statement.sql();
    if (insertStart != null
        && insertTable != null
        && statement.simple()
        && sql.startsWith(insertStart)) {
      extend(statement, open == null ? tableData(insertTable) : open, database);
      return true;
    }
    LargeObjectCall call = LargeObjectCall.of(sql);
    if (call == null || inLargeObject == call instanceof LargeObjectCall.Open) {
      return false;
    }
    if (open != null && open.kind != EntryKind.BLOBS) {
      end(true);
    }
    if (call instanceof LargeObjectCall.Open opening && opening.creates()) {
      end(true);
      String oid = Long.toString(opening.oid());
      String create = "SELECT pg_catalog.lo_create('" + oid + "');";
      database.add(Recogniser.largeObject(oid), new Tokens(create, Encoding.UTF8, true));
    }
    inLargeObject = !(call instanceof LargeObjectCall.Close);
    banners.take("BLOBS");
    extend(statement, open == null ? new Draft("BLOBS", null, "BLOBS") : open, database);
    return true;
  }

  /** Takes a COPY with its rows, or a table's first INSERT. */
  boolean takeFirst(Statement statement, Tokens sql, DatabaseEntries database) throws IOException {
    String schema = database.settings.searchedSchema;
    int from = sql.after("from", "stdin");
    if (sql.is(0, "copy") && from > 0) {
      ObjectRef table = ObjectRef.named("TABLE", sql, 1, schema);
      if (table == null || !sql.is(from, ";")) {
        throw new PgleapException(
            "%s, byte %s: a COPY has options, and only the text that pg_dump writes is read"
                .formatted(file, statement.start()),
            "run the file with psql -X -v ON_ERROR_STOP=1 -f FILE");
      }
      Draft draft = tableData(announcedTable(table, database));
      draft.barrier = !banners.take("TABLE DATA") && banners.areExpected();
      draft.copy =
          "COPY"
              + sql.sql().substring(sql.get(0).end(), sql.get(from - 2).start())
              + "FROM stdin;\n";
      draft.location = store.take(reader.rows());
      database.add(draft, NO_SQL);
      hasCopy = true;
      return true;
    }
    int values = sql.after("values");
    ObjectRef table = ObjectRef.named("TABLE", sql, 2, schema);
    if (!statement.simple()
        || !sql.sql().startsWith("INSERT INTO ")
        || values < 0
        || table == null) {
      return false;
    }
    ObjectRef announced = announcedTable(table, database);
    if (!banners.take("TABLE DATA") && banners.areExpected()) {
      return false;
    }
    insertStart = sql.text(0, values);
    insertTable = announced;
    extend(statement, tableData(announced), database);
    return true;
  }

  /** Ends the open entry. It is not whole if the file is cut short behind it. */
  void end(boolean whole) {
    if (open != null && range != null && (!whole || inLargeObject)) {
      open.location = range.cutShort();
    }
    open = null;
    range = null;
    inLargeObject = false;
  }

  /** Ends all that belongs to the last banner. A table without INSERTs has only that. */
  void endBanner(DatabaseEntries database) {
    end(true);
    insertStart = null;
    Banners.Banner banner = banners.pending();
    if (banner != null && banner.type().equals("TABLE DATA") && !hasCopy) {
      Draft empty = tableData(ObjectRef.of("TABLE", banner.schema(), banner.name()));
      empty.location = new Range(0, 0, true, 0);
      database.add(empty, NO_SQL);
    }
  }

  /** Whether the data so far can be used without what follows. */
  boolean canPause() {
    return !inLargeObject;
  }

  private void extend(Statement statement, Draft draft, DatabaseEntries database)
      throws IOException {
    range = store.take(statement, range);
    draft.location = range;
    if (open == null) {
      open = draft;
      database.add(draft, NO_SQL);
    }
  }

  /** With {@code --load-via-partition-root}, only the banner says whose rows they are. */
  private ObjectRef announcedTable(ObjectRef named, DatabaseEntries database) {
    Banners.Banner banner = banners.pending();
    Draft root = database.references.find(named);
    if (banner == null || root == null || !root.partitioned) {
      return named;
    }
    ObjectRef partition = ObjectRef.of("TABLE", banner.schema(), banner.name());
    return database.references.find(partition) == null ? named : partition;
  }

  private static Draft tableData(ObjectRef table) {
    return Draft.on("TABLE DATA", table);
  }
}
