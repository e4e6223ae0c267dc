package dev.pgleap.export;

import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.api.Damage;
import dev.pgleap.api.Message;
import dev.pgleap.api.PgleapException;
import dev.pgleap.io.EntryData;
import dev.pgleap.rows.CopyScanner;
import dev.pgleap.rows.FoundDamage;
import dev.pgleap.rows.InsertRows;
import dev.pgleap.rows.Utf8Text;
import dev.pgleap.rows.WholeRows;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A table's parts, from a session of an open archive. */
class SessionRows implements RowSource {
  private final Reading reading;
  private final Iterator<StoredTable.Part> parts;
  private final boolean asStored;
  private final int job;
  private final boolean alone;
  private final List<Damage> damage = new ArrayList<>();
  private StoredTable.@Nullable Part current;

  /**
   * @param asStored whether to leave the text in the archive's encoding
   * @param alone whether this is all that is read, so that it finishes and closes the reading
   */
  SessionRows(Reading reading, StoredTable table, boolean asStored, int job, boolean alone) {
    this.reading = reading;
    this.parts = table.parts().iterator();
    this.asStored = asStored;
    this.job = job;
    this.alone = alone;
  }

  @Override
  public @Nullable Part next() throws IOException {
    reading.progress().countDone(alone && current != null ? 1 : 0);
    StoredTable.Part part = parts.hasNext() ? parts.next() : null;
    current = part;
    if (part == null) {
      if (alone) {
        reading.finish(damage);
      }
      return null;
    }
    Toc toc = reading.session().toc();
    reading.progress().show(job, toc, part.data());
    EntryData text = reading.session().openRowsAhead(part.data(), 0);
    if (part.data().copyStatement().isEmpty()) {
      InsertRows inserts = new InsertRows(text, toc);
      part = asListed(part, inserts);
      text = inserts;
    }
    int width = part.fields().size();
    EntryData converted = asStored ? text : Utf8Text.of(text, toc.encoding());
    return new Part(
        toc.displayName(part.data()),
        width,
        part.places(),
        new WholeRows(converted, new CopyScanner(width)));
  }

  /** The statements' order of columns, which need not be the definition's. */
  private StoredTable.Part asListed(StoredTable.Part part, InsertRows inserts) throws IOException {
    Toc toc = reading.session().toc();
    String name = toc.displayName(part.data());
    try {
      List<String> listed = inserts.columns();
      if (!listed.isEmpty() && !Set.copyOf(listed).equals(Set.copyOf(part.fields()))) {
        throw new PgleapException(
            "the INSERT statements of " + name + " have other columns than its definition",
            "restore the table into a database, and read it there");
      }
      if (listed.isEmpty() && inherits(toc, part.data())) {
        reading
            .messages()
            .report(
                Message.warning(
                    "the INSERT statements of %s name no columns, so as in a restore its values are in the wrong ones if a parent gained a column later"
                        .formatted(name),
                    "pg_dump --column-inserts names them"));
      }
      return listed.isEmpty() ? part : new StoredTable.Part(part.data(), listed, part.columns());
    } catch (IOException e) {
      inserts.close();
      throw e;
    }
  }

  private static boolean inherits(Toc toc, TocEntry data) {
    return data.dependencies().stream()
        .map(toc::find)
        .anyMatch(table -> table != null && table.definition().contains("\nINHERITS ("));
  }

  @Override
  public void check() throws IOException {
    reading.stop().check();
  }

  @Override
  public void damaged(CorruptArchiveException found, long rowsBefore)
      throws CorruptArchiveException {
    if (!reading.salvage() || current == null) {
      throw found;
    }
    damage.add(FoundDamage.in(reading.session().toc(), current.data(), found, rowsBefore));
  }

  /** What was salvaged past. */
  List<Damage> damage() {
    return damage;
  }

  @Override
  public void close() throws IOException {
    if (alone) {
      reading.close();
    }
  }
}
