package dev.pgleap.format.plain.entries;

import dev.pgleap.api.Compression;
import dev.pgleap.api.PgleapException;
import dev.pgleap.api.Section;
import dev.pgleap.sql.Encoding;
import dev.pgleap.sql.Lexer;
import dev.pgleap.sql.Token;
import dev.pgleap.toc.DataLocation;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Header;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import dev.pgleap.toc.Version;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Takes the pieces of a plain dump in order, and gives its entries at any point on the way. */
public final class EntryBuilder {
  private final List<TocEntry> entries = new ArrayList<>();

  /** Whether an INSERT that comes next starts a table's rows, or else is a statement like any. */
  public boolean startsRows(String insert) {
    return insert.startsWith("INSERT INTO ");
  }

  /** Returns the entry of the data that the item starts, placed at its offset; else null. */
  public @Nullable TocEntry add(ScriptItem item) throws PgleapException {
    if (item instanceof ScriptItem.Sql sql) {
      add("SQL", null, "", sql.text() + '\n', "", DataLocation.NONE);
    } else if (item instanceof ScriptItem.TableRows rows) {
      List<Token> tokens = Lexer.tokens(rows.statement(), Encoding.SQL_ASCII, true);
      int at = tokens.get(0).is("copy") ? 1 : 2;
      boolean qualified = tokens.get(at + 1).is(".");
      return add(
          "TABLE DATA",
          qualified ? tokens.get(at).value() : "public",
          tokens.get(qualified ? at + 2 : at).value(),
          "",
          at == 1 ? rows.statement() + '\n' : "",
          new DataLocation.At(item.offset()));
    } else if (item instanceof ScriptItem.LargeObjectData) {
      return add("BLOBS", null, "BLOBS", "", "", new DataLocation.At(item.offset()));
    }
    return null;
  }

  /** Ends the last entry, at the end of the file. */
  public void finish() {}

  /** The entries that have ended. Later items neither change nor renumber them. */
  public Toc toc() {
    Header header =
        new Header(new Version(1, 15, 0), 4, 8, false, Compression.NONE, null, null, null, null);
    return new Toc(header, entries, new Toc.Layout(0, new long[entries.size()], 0));
  }

  private TocEntry add(
      String type, @Nullable String schema, String tag, String sql, String copy, DataLocation at) {
    boolean data = at instanceof DataLocation.At;
    TocEntry entry =
        new TocEntry(
            entries.size() + 1,
            data,
            0,
            0,
            tag,
            type,
            EntryKind.of(type),
            data ? Section.DATA : Section.NONE,
            sql,
            null,
            copy,
            schema,
            null,
            null,
            false,
            null,
            List.of(),
            at);
    entries.add(entry);
    return entry;
  }
}
