package dev.pgleap.format.plain;

import dev.pgleap.api.ArchiveFormat;
import dev.pgleap.api.Compression;
import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.api.PgleapException;
import dev.pgleap.format.Container;
import dev.pgleap.format.ReadPurpose;
import dev.pgleap.format.ReadSession;
import dev.pgleap.format.plain.entries.DatabaseEntries;
import dev.pgleap.sql.Encoding;
import dev.pgleap.toc.Header;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import dev.pgleap.toc.Version;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A plain SQL dump as an archive: the whole script, or one part of pg_dumpall's. A script has no
 * table of contents, so it is parsed when that is first asked for.
 */
public final class PlainDump extends Container {
  private static final Toc UNPARSED = tocOf(null, List.of(), List.of());

  private final PlainScript script;
  private final @Nullable String chosen;
  private @Nullable Toc parsed;

  /** Null for a whole cluster. */
  private @Nullable DatabaseEntries part;

  /** Takes the name of the one database to read, as a person typed it. */
  public PlainDump(PlainScript script, @Nullable String chosen) {
    super(ArchiveFormat.PLAIN, script.file, UNPARSED, () -> true);
    this.script = script;
    this.chosen = chosen;
  }

  private PlainDump(PlainScript script, @Nullable DatabaseEntries part, Toc toc) {
    this(script, null);
    this.part = part;
    parsed = toc;
  }

  public PlainScript script() {
    return script;
  }

  @Override
  public synchronized void readToc() throws IOException {
    if (parsed != null) {
      return;
    }
    script.parse(true);
    List<PlainDump> parts = parts();
    if (isCluster()) {
      List<TocEntry> all = new ArrayList<>();
      for (PlainDump each : parts) {
        all.addAll(all.isEmpty() ? each.toc().entries() : each.requirePart().entries());
      }
      parsed = tocOf(null, all, List.of());
    } else if (parts.isEmpty()) {
      throw noSuchDatabase();
    } else {
      part = parts.get(0).part;
      parsed = parts.get(0).toc();
    }
  }

  @Override
  public boolean hasAllEntries() {
    return script.hasEnded();
  }

  /** Callers that can report a failure call {@link #readToc} first. */
  @Override
  public synchronized Toc toc() {
    try {
      readToc();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return Objects.requireNonNull(parsed);
  }

  /**
   * Whether the script, as far as it is parsed, has more than one database's and none is chosen.
   */
  public boolean isCluster() {
    return part == null
        && chosen == null
        && (script.parser.globals() != null || script.parser.databases().size() > 1);
  }

  /** What has been parsed so far: a cluster's roles and each database, or else the one database. */
  public List<PlainDump> parts() {
    DatabaseEntries globals = isCluster() ? script.parser.globals() : null;
    return Stream.concat(Stream.ofNullable(globals), script.parser.databases().stream())
        .filter(each -> chosen == null || chosen.equals(nameOf(each)))
        .map(each -> new PlainDump(script, each, tocOf(each)))
        .toList();
  }

  /** The names of all databases in pg_dumpall's output, for people; none for another script. */
  public List<String> databases() {
    boolean several = script.parser.globals() != null || script.parser.databases().size() > 1;
    return several ? script.parser.databases().stream().map(PlainDump::nameOf).toList() : List.of();
  }

  /** The name of this part, for people. */
  public String databaseName() {
    return nameOf(requirePart());
  }

  /** Whether this part is a cluster's roles and tablespaces. */
  public boolean isGlobals() {
    return part != null && part == script.parser.globals();
  }

  public boolean has(DatabaseEntries.Trait trait) {
    return part != null && part.has(trait);
  }

  /** The same dump without some entries. */
  public PlainDump without(Predicate<TocEntry> unwanted) {
    List<TocEntry> entries = toc().entries().stream().filter(unwanted.negate()).toList();
    return new PlainDump(script, part, tocOf(part, entries, toc().layout().barriers()));
  }

  @Override
  public void requireOneDatabase() throws IOException {
    readToc();
    if (isCluster()) {
      throw severalDatabases("");
    }
  }

  /** Takes the other cure, if there is one, with a comma before it. */
  public PgleapException severalDatabases(String otherCure) {
    return new PgleapException(
        "%s is a dump of a whole cluster, with the databases: %s".formatted(name(), listed()),
        "choose one with --from-database=NAME" + otherCure);
  }

  public IOException noSuchDatabase() {
    CorruptArchiveException damage = script.damage();
    return damage != null ? damage : noSuchDatabase(name(), String.valueOf(chosen), databases());
  }

  public static PgleapException noSuchDatabase(String file, String wanted, List<String> databases) {
    return new PgleapException(
        "--from-database: %s has no database \"%s\"".formatted(file, wanted),
        databases.isEmpty()
            ? "the option is for the output of pg_dumpall, so leave it out"
            : "it has " + String.join(", ", databases));
  }

  @Override
  public ReadSession begin(List<TocEntry> entries, ReadPurpose purpose) throws IOException {
    readToc();
    return new PlainSession(this, entries);
  }

  @Override
  public long size() {
    return script.isSeekable() ? script.size() : -1;
  }

  @Override
  public boolean forwardOnly() {
    return !script.isSeekable();
  }

  @Override
  protected @Nullable CorruptArchiveException damageAtEnd() {
    return script.damage();
  }

  @Override
  protected void closeInput() throws IOException {
    script.close();
  }

  private DatabaseEntries requirePart() {
    return Objects.requireNonNull(part);
  }

  private String listed() {
    return databases().isEmpty() ? "none" : String.join(", ", databases());
  }

  /** A database's roles stand before its entries, where {@code --create-roles} finds them. */
  private Toc tocOf(DatabaseEntries database) {
    List<TocEntry> entries = new ArrayList<>(database.settingEntries());
    DatabaseEntries globals = script.parser.globals();
    if (globals != null && chosen != null) {
      globals.entries().stream().filter(entry -> entry.kind().isOfRoles()).forEach(entries::add);
    }
    entries.addAll(script.hasEnded() ? database.otherDrops() : List.of());
    entries.addAll(database.entries());
    return tocOf(database, entries, database.barriers());
  }

  private static Toc tocOf(
      @Nullable DatabaseEntries part, List<TocEntry> entries, List<Integer> barriers) {
    Header header =
        new Header(
            new Version(1, Version.NEWEST_MINOR, 0),
            Integer.BYTES,
            Long.BYTES,
            false,
            Compression.NONE,
            null,
            part == null ? null : part.name(),
            part == null ? null : part.serverVersion(),
            part == null ? null : part.dumpVersion());
    return new Toc(header, entries, new Toc.Layout(0, new long[entries.size()], 0, true, barriers));
  }

  private static String nameOf(DatabaseEntries database) {
    return Encoding.UTF8.display(Objects.requireNonNullElse(database.name(), ""));
  }
}
