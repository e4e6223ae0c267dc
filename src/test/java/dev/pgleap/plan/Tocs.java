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
import java.util.function.Consumer;

/** Builds a table of contents by hand. Entries are numbered from 1, in the order of adding. */
public final class Tocs {
  private final List<TocEntry> entries = new ArrayList<>();

  /** A shop with a partitioned table, a view, a trigger, grants and comments. */
  public static Toc shop() {
    return new Tocs()
        .owned("TYPE", "mood", "CREATE TYPE public.mood AS ENUM ('ok');") // 1
        .owned(
            "FUNCTION",
            "stamp()",
            "CREATE FUNCTION public.stamp() RETURNS trigger LANGUAGE c AS 'x';") // 2
        .owned(
            "TABLE", "users", "CREATE TABLE public.users (id integer, mood public.mood);", 1) // 3
        .add(
            "COMMENT", "TABLE users", Section.NONE, "COMMENT ON TABLE public.users IS 'c';", 3) // 4
        .owned(
            "TABLE", "logs", "CREATE TABLE public.logs (id integer)\nPARTITION BY RANGE (id);") // 5
        .owned("TABLE", "logs_1", "CREATE TABLE public.logs_1 (id integer);") // 6
        .add(
            "TABLE ATTACH",
            "logs_1",
            Section.PRE_DATA,
            "ALTER TABLE ONLY public.logs ATTACH PARTITION public.logs_1 DEFAULT;",
            6,
            5) // 7
        .owned("VIEW", "happy", "CREATE VIEW public.happy AS SELECT id FROM public.users;", 3) // 8
        .rows("users", 3) // 9
        .rows("logs_1", 6) // 10
        .add(
            "CONSTRAINT",
            "users users_pkey",
            Section.POST_DATA,
            "ALTER TABLE ONLY public.users ADD CONSTRAINT users_pkey PRIMARY KEY (id);",
            3) // 11
        .add(
            "INDEX",
            "users_mood",
            Section.POST_DATA,
            "CREATE INDEX users_mood ON public.users USING btree (mood);",
            3) // 12
        .add(
            "TRIGGER",
            "users touch",
            Section.POST_DATA,
            "CREATE TRIGGER touch BEFORE UPDATE ON public.users FOR EACH ROW EXECUTE FUNCTION public.stamp();",
            2,
            3) // 13
        .add(
            "ACL",
            "TABLE users",
            Section.NONE,
            "GRANT SELECT ON TABLE public.users TO bob;",
            3) // 14
        .add(
            "FK CONSTRAINT",
            "logs logs_user",
            Section.POST_DATA,
            "ALTER TABLE public.logs ADD CONSTRAINT logs_user FOREIGN KEY (id) REFERENCES public.users(id);",
            5,
            3,
            11) // 15
        .standardStrings("on")
        .add(
            "SEARCHPATH",
            "SEARCHPATH",
            Section.PRE_DATA,
            "SELECT pg_catalog.set_config('search_path', '', false);")
        .build();
  }

  /** Adds an entry in schema public. */
  public Tocs add(String description, String tag, Section section, String sql, Integer... needs) {
    boolean hasData = description.equals("TABLE DATA");
    entries.add(
        new TocEntry(
            entries.size() + 1,
            hasData,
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

  /** Adds a definition that alice owns, and that can be dropped. */
  public Tocs owned(String description, String tag, String sql, Integer... needs) {
    return add(description, tag, Section.PRE_DATA, sql, needs)
        .edit(
            last -> {
              last.owner = "alice";
              last.dropStatement = "DROP " + description + " public." + tag + ";\n";
            });
  }

  public Tocs rows(String table, int tableId) {
    return add("TABLE DATA", table, Section.DATA, "", tableId)
        .edit(last -> last.copyStatement = "COPY public." + table + " (id) FROM stdin;\n");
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

  private Tocs edit(Consumer<TocEntry.Changes> changes) {
    entries.add(entries.remove(entries.size() - 1).with(changes));
    return this;
  }
}
