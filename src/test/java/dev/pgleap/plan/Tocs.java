package dev.pgleap.plan;

import dev.pgleap.api.Compression;
import dev.pgleap.api.Section;
import dev.pgleap.toc.DataLocation;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Header;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import dev.pgleap.toc.Version;
import java.util.ArrayList;
import java.util.List;

/** Builds a table of contents by hand. Entries are numbered from 1, in the order of adding. */
public final class Tocs {
  private final List<TocEntry> entries = new ArrayList<>();

  /** Adds an entry in schema public. */
  public Tocs add(String description, String tag, Section section, String sql, Integer... needs) {
    entries.add(
        new TocEntry(
            entries.size() + 1,
            false,
            0,
            0,
            tag,
            description,
            EntryKind.of(description),
            section,
            sql,
            null,
            "",
            "public",
            null,
            null,
            false,
            null,
            List.of(needs),
            DataLocation.NONE));
    return this;
  }

  public Tocs standardStrings(String value) {
    String sql = "SET standard_conforming_strings = '" + value + "';\n";
    return add("STDSTRINGS", "STDSTRINGS", Section.PRE_DATA, sql);
  }

  public Toc build() {
    Header header =
        new Header(new Version(1, 16, 0), 4, 8, true, Compression.NONE, null, "shop", "19", "19");
    return new Toc(header, entries, new Toc.Layout(0, new long[entries.size()], 0));
  }
}
