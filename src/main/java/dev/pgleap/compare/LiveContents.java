package dev.pgleap.compare;

import dev.pgleap.api.Section;
import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.ObjectClass;
import dev.pgleap.catalog.ObjectName;
import dev.pgleap.db.Session;
import dev.pgleap.sql.Encoding;
import dev.pgleap.toc.DataLocation;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A database's objects as the entries that a dump would have, with outlines for definitions. */
final class LiveContents {
  private final List<TocEntry> entries = new ArrayList<>();
  private final Map<Integer, String> conditions = new HashMap<>();
  private final Catalog catalog;

  /** The archive says which foreign tables have rows to compare. */
  LiveContents(Session session, Encoding encoding, Toc archive) throws IOException {
    addObjects(rows(session, LiveQuery.objects(session.serverVersion())));
    Set<ObjectName> dumped = new HashSet<>();
    archive.entries().stream()
        .filter(TocEntry::hasData)
        .forEach(data -> dumped.add(Catalog.relationName(data)));
    for (List<String> row : rows(session, LiveQuery.data(session.serverVersion()))) {
      String kind = row.get(0);
      if (kind.equals("S")) {
        add("SEQUENCE SET", row.get(1), row.get(2), "", "", List.of());
      } else if (kind.equals("r")
          || dumped.contains(ObjectClass.RELATION.named(row.get(1), row.get(2)))) {
        add("TABLE DATA", row.get(1), row.get(2), "", row.get(3), List.of());
        conditions.put(entries.size(), row.get(4));
      }
    }
    add("BLOBS", "", "BLOBS", "", "", List.of());
    add("ENCODING", "", "", "SET client_encoding = '" + encoding.name() + "';\n", "", List.of());
    add("STDSTRINGS", "", "", "SET standard_conforming_strings = 'on';\n", "", List.of());
    Toc.Layout nowhere = new Toc.Layout(0, new long[entries.size()], 0);
    catalog = Catalog.onDemand(new Toc(archive.header(), entries, nowhere)).get();
  }

  Catalog catalog() {
    return catalog;
  }

  /** The WHERE clause by which an extension says which of its table's rows are dumped, or "". */
  String condition(TocEntry data) {
    return conditions.getOrDefault(data.dumpId(), "");
  }

  private void addObjects(List<List<String>> rows) {
    // Objects of different catalogs may have the same OID.
    Map<String, Integer> relations = new HashMap<>();
    Map<String, Integer> domains = new HashMap<>();
    for (int index = 0; index < rows.size(); index++) {
      switch (EntryKind.of(rows.get(index).get(0))) {
        case TABLE, FOREIGN_TABLE, VIEW, MATERIALIZED_VIEW ->
            relations.put(rows.get(index).get(4), index + 1);
        case DOMAIN -> domains.put(rows.get(index).get(4), index + 1);
        default -> {}
      }
    }
    for (List<String> row : rows) {
      EntryKind kind = EntryKind.of(row.get(0));
      boolean onTypes =
          kind == EntryKind.TABLE || kind == EntryKind.FOREIGN_TABLE || kind == EntryKind.DOMAIN;
      List<Integer> needs =
          Arrays.stream(row.get(5).split(" "))
              .map((onTypes ? domains : relations)::get)
              .filter(Objects::nonNull)
              .toList();
      add(row.get(0), row.get(1), row.get(2), row.get(3), "", needs);
    }
  }

  private void add(
      String type, String schema, String tag, String outline, String copy, List<Integer> needs) {
    entries.add(
        entry(entries.size() + 1, type, schema.isEmpty() ? null : schema, tag)
            .with(
                to -> {
                  to.definition = outline.isEmpty() ? to.definition : outline;
                  to.copyStatement = copy;
                  to.dependencies.addAll(needs);
                }));
  }

  /** An entry that says only that something exists. */
  static TocEntry entry(int id, String type, @Nullable String schema, String tag) {
    EntryKind kind = EntryKind.of(type);
    boolean hasData = kind == EntryKind.TABLE_DATA || kind == EntryKind.BLOBS;
    Section section =
        switch (kind) {
          case TABLE_DATA, BLOBS, SEQUENCE_SET -> Section.DATA;
          case EVENT_TRIGGER, PUBLICATION, PUBLICATION_TABLES_IN_SCHEMA -> Section.POST_DATA;
          case CHECK_CONSTRAINT -> Section.PRE_DATA;
          default -> ObjectKey.isPart(kind) ? Section.POST_DATA : Section.PRE_DATA;
        };
    // A selection passes over entries that define nothing.
    String definition = hasData ? "" : ";";
    return new TocEntry(
        id,
        hasData,
        0,
        0,
        tag,
        type,
        kind,
        section,
        definition,
        null,
        "",
        schema,
        null,
        null,
        false,
        null,
        List.of(),
        DataLocation.NONE);
  }

  private static List<List<String>> rows(Session session, String query) throws IOException {
    return session.query(query).stream()
        .map(row -> row.stream().map(value -> value == null ? "" : value).toList())
        .toList();
  }
}
