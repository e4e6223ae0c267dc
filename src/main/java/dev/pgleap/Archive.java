package dev.pgleap;

import dev.pgleap.api.ArchiveInfo;
import dev.pgleap.api.Comparison;
import dev.pgleap.api.ConnectionOptions;
import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.api.Entry;
import dev.pgleap.api.ExtractOptions;
import dev.pgleap.api.ExtractResult;
import dev.pgleap.api.ExtractedFiles;
import dev.pgleap.api.IoStats;
import dev.pgleap.api.ReadOptions;
import dev.pgleap.api.RestoreOptions;
import dev.pgleap.api.RowReader;
import dev.pgleap.api.SeekableSource;
import dev.pgleap.api.TableInfo;
import dev.pgleap.api.TableSplit;
import dev.pgleap.api.Verification;
import dev.pgleap.catalog.Catalog;
import dev.pgleap.check.Repacker;
import dev.pgleap.check.Verifier;
import dev.pgleap.compare.Diff;
import dev.pgleap.export.Extraction;
import dev.pgleap.export.FolderExtraction;
import dev.pgleap.export.TableDescriptions;
import dev.pgleap.format.Container;
import dev.pgleap.format.OutputFiles;
import dev.pgleap.format.ReadPurpose;
import dev.pgleap.format.ReadSession;
import dev.pgleap.format.custom.locate.DataArea;
import dev.pgleap.format.open.Opener;
import dev.pgleap.format.plain.PlainDump;
import dev.pgleap.io.ByteSource;
import dev.pgleap.io.IoContext;
import dev.pgleap.plan.select.AddedStatements;
import dev.pgleap.progress.Observers;
import dev.pgleap.rows.TocCheck;
import dev.pgleap.store.Siblings;
import dev.pgleap.store.http.HttpSource;
import dev.pgleap.store.open.Locations;
import dev.pgleap.toc.EntryView;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * An open pg_dump archive in custom, directory or tar format, or a plain SQL dump.
 *
 * <p>Opening reads the table of contents; data is read when it is asked for. The format, and any
 * compression around the archive (gzip, zstd, lz4, xz, bzip2), is recognised by its contents. A
 * file, a folder or a URL with range requests serves any number of operations, one after another. A
 * stream or a compressed file only goes forward, so it serves one operation that reads data.
 *
 * <p>A plain dump has no table of contents, so opening reads all of it. As a stream it is read by
 * the first operation instead, where {@link #info} and {@link #entries} wrap a failure in an {@link
 * java.io.UncheckedIOException}.
 *
 * <p>The archive is never changed: a method that writes a file refuses the one that was opened.
 *
 * <p>{@link ReadOptions} gives every operation its messages, progress and cancellation.
 *
 * <p>Failures are {@link dev.pgleap.api.PgleapException}s, which carry a next step, and for damage
 * {@link CorruptArchiveException}s.
 */
public final class Archive implements Closeable {
  private final IoContext context;
  private final Container container;
  private final Supplier<Catalog> catalog;
  private final OutputFiles outputs;
  private final Observers observers;
  private @Nullable TableDescriptions descriptions;

  private Archive(ReadOptions options, IoContext context, Container container, @Nullable Path path)
      throws IOException {
    this.context = context;
    this.container = container;
    catalog = Catalog.onDemand(container::toc);
    observers = Observers.of(options);
    outputs = new OutputFiles(path, container.format());
    try {
      PlainParsing.onOpening(container, observers);
    } catch (IOException | RuntimeException e) {
      container.close();
      throw e;
    }
  }

  /**
   * Opens a file, a named pipe, or a directory archive by its folder or its {@code toc.dat}.
   *
   * @param path where the archive is
   * @return the archive, which the caller closes
   * @throws IOException if it cannot be read or is no archive
   */
  public static Archive open(Path path) throws IOException {
    return open(path, ReadOptions.defaults());
  }

  /**
   * Opens a file, a named pipe, or a directory archive by its folder or its {@code toc.dat}.
   *
   * @param path where the archive is
   * @param options how to read it
   * @return the archive, which the caller closes
   * @throws IOException if it cannot be read or is no archive
   */
  public static Archive open(Path path, ReadOptions options) throws IOException {
    Opener opener = new Opener(options);
    return new Archive(options, opener.context(), opener.open(path), path);
  }

  /**
   * Opens a custom, tar or plain archive on an HTTP server, such as a presigned URL of an object
   * store.
   *
   * @param url an http, https or s3 URL, whose password and query appear in no message
   * @return the archive, which the caller closes
   * @throws IOException if it cannot be read or is no archive
   */
  public static Archive open(URI url) throws IOException {
    return open(url, ReadOptions.defaults());
  }

  /**
   * Opens a custom, tar or plain archive on an HTTP server, such as a presigned URL of an object
   * store.
   *
   * @param url an http, https or s3 URL, whose password and query appear in no message
   * @param options how to read it
   * @return the archive, which the caller closes
   * @throws IOException if it cannot be read or is no archive
   */
  public static Archive open(URI url, ReadOptions options) throws IOException {
    if ("s3".equalsIgnoreCase(url.getScheme())) {
      return open("s3:" + url.getSchemeSpecificPart(), options);
    }
    return open(HttpSource.open(url, options.messages()), null, options);
  }

  /**
   * Opens what a person named, as the command line does.
   *
   * @param location an http or https URL, {@code s3://BUCKET/KEY} with a literal key, or else a
   *     path
   * @param options how to read it
   * @return the archive, which the caller closes
   * @throws IOException if it cannot be read or is no archive
   */
  public static Archive open(String location, ReadOptions options) throws IOException {
    if (Locations.isS3(location)) {
      Opener opener = new Opener(options);
      Container container = opener.open(Locations.find(location, options.messages()));
      return new Archive(options, opener.context(), container, null);
    }
    return isUrl(location)
        ? open(HttpSource.parse(location), options)
        : open(Path.of(location), options);
  }

  /**
   * {@return whether {@link #open(String, ReadOptions)} takes a location for a URL}
   *
   * @param location what a person named
   */
  public static boolean isUrl(String location) {
    return Locations.isRemote(location);
  }

  /**
   * Opens a custom, tar or plain archive that comes as a stream.
   *
   * @param stream the archive's bytes; closed with the archive, or at once if opening fails
   * @return the archive, which the caller closes
   * @throws IOException if it cannot be read or is no archive
   */
  public static Archive open(InputStream stream) throws IOException {
    return open(stream, ReadOptions.defaults());
  }

  /**
   * Opens a custom, tar or plain archive that comes as a stream.
   *
   * @param stream the archive's bytes; closed with the archive, or at once if opening fails
   * @param options how to read it
   * @return the archive, which the caller closes
   * @throws IOException if it cannot be read or is no archive
   */
  public static Archive open(InputStream stream, ReadOptions options) throws IOException {
    return open(ByteSource.of(stream, "input stream"), null, options);
  }

  /**
   * Opens an archive in storage that the caller knows how to read.
   *
   * @param file the archive, or a directory archive's {@code toc.dat}; closed with the archive, or
   *     at once if opening fails
   * @param options how to read it
   * @return the archive, which the caller closes
   * @throws IOException if it cannot be read or is no archive
   */
  public static Archive open(SeekableSource file, ReadOptions options) throws IOException {
    Opener opener = new Opener(options);
    Siblings folder = new Siblings(file);
    return new Archive(options, opener.context(), opener.open(folder.openFile(), folder), null);
  }

  /**
   * Opens the process's standard input. Unlike {@code System.in} it can seek when it is redirected
   * from a file, and it stays open when the archive is closed.
   *
   * @param options how to read it
   * @return the archive, which the caller closes
   * @throws IOException if it cannot be read or is no archive
   */
  public static Archive openStandardInput(ReadOptions options) throws IOException {
    return open(ByteSource.standardInput(), Path.of("/dev/stdin"), options);
  }

  private static Archive open(ByteSource source, @Nullable Path path, ReadOptions options)
      throws IOException {
    Opener opener = new Opener(options);
    return new Archive(options, opener.context(), opener.open(source, null), path);
  }

  /** {@return the archive's name as messages give it; of a URL, without password or query} */
  public String name() {
    return container.name();
  }

  /** {@return what made the archive, how it is stored, and what it needs from a server} */
  public ArchiveInfo info() {
    Toc toc = container.toc();
    List<String> databases = container instanceof PlainDump dump ? dump.databases() : List.of();
    return new ArchiveSummary(container.format(), toc, databases);
  }

  /** {@return the table of contents, in its own order} */
  public List<Entry> entries() {
    Toc toc = container.toc();
    return toc.entries().stream().<Entry>map(raw -> new EntryView(raw, toc.encoding())).toList();
  }

  /**
   * Checks, without reading any data, that the table of contents has lost no entries. Every method
   * that restores or extracts does so too.
   *
   * @throws IOException if it has, as in a plain dump that is cut short
   */
  public void checkEntries() throws IOException {
    PlainParsing.complete(container, true, observers);
    List<CorruptArchiveException> damage = container.tocDamage();
    if (!damage.isEmpty()) {
      throw damage.get(0);
    }
  }

  /**
   * Measures an entry's data as it is stored. In a custom archive without offsets this follows the
   * blocks up to the entry's end. Input that only goes forward is read through, so ask in order.
   *
   * @param entry one of {@link #entries}
   * @return the size in bytes, still compressed; 0 for an entry without data
   * @throws IOException if the data cannot be found
   */
  public long storedSize(Entry entry) throws IOException {
    TocEntry raw = raw(entry);
    try (ReadSession session = container.begin(List.of(), ReadPurpose.OUTPUT)) {
      return raw.hasData() ? session.measure(raw) : 0;
    }
  }

  /**
   * Describes a table, reading no data. Without its definition only the columns' names are known.
   *
   * @param table the {@code TABLE} or {@code TABLE DATA} one of {@link #entries}
   * @return its columns and keys; none for an entry that is no part of a table
   */
  public TableInfo describe(Entry table) {
    if (descriptions == null) {
      descriptions = new TableDescriptions(catalog.get());
    }
    return descriptions.of(raw(table));
  }

  /**
   * Streams a table's rows; those of a partitioned table come from all its partitions.
   *
   * @param table the name as the archive has it, or {@code schema.table} with SQL quoting
   * @return the rows, which the caller closes
   * @throws IOException if the name fits no table or several, or the archive lacks its rows
   */
  public RowReader rows(String table) throws IOException {
    return extraction(table, false).rows();
  }

  /**
   * Locates a table's rows, so that other processes can each read some. Each partition's data is a
   * split, and uncompressed COPY text is cut further. A compressed file makes one split.
   *
   * @param table as for {@link #rows}
   * @param maxBytes about how large a split of uncompressed text may be
   * @return one or more splits, in the order of the rows
   * @throws IOException as for {@link #rows}, or if the data cannot be found
   */
  public List<TableSplit> splits(String table, long maxBytes) throws IOException {
    return extraction(table, false).splits(maxBytes);
  }

  /**
   * Writes a table's rows as CSV, JSON Lines, COPY text or Parquet, in UTF-8.
   *
   * @param table as for {@link #rows}
   * @param out where to write; it is flushed and left open
   * @param options the format, and what to do about damage
   * @return the number of rows, and the damage that was salvaged
   * @throws IOException as for {@link #rows}, or if reading or writing fails
   */
  public ExtractResult extract(String table, OutputStream out, ExtractOptions options)
      throws IOException {
    return extraction(table, options.salvage()).writeTo(out, options);
  }

  /**
   * Writes a table's rows to a file, which appears whole or not at all.
   *
   * @param table as for {@link #rows}
   * @param file the file to create or replace; a device or a named pipe is written in place
   * @param options the format, and what to do about damage
   * @return the number of rows, and the damage that was salvaged
   * @throws IOException as for {@link #rows}, or if reading or writing fails
   */
  public ExtractResult extract(String table, Path file, ExtractOptions options) throws IOException {
    return extraction(table, options.salvage()).writeTo(outputs.checked(file), options);
  }

  /**
   * Writes a file for each table, named {@code SCHEMA.TABLE} with the format's extension. A
   * partitioned table's file has the rows of its partitions. A column whose Parquet type cannot
   * hold one of its values is written as text, and a table without columns is skipped, each with a
   * warning.
   *
   * @param folder is created if need be; each file in it appears whole or not at all
   * @param options the format, and what to do about damage
   * @param selection chooses the tables as for a restore, and gives the number of jobs
   * @return the files, and the damage that was salvaged
   * @throws IOException if a name fits no table, no table is left, or reading or writing fails
   */
  public ExtractedFiles extractAll(Path folder, ExtractOptions options, RestoreOptions selection)
      throws IOException {
    Container database = oneDatabase();
    if (!options.salvage()) {
      TocCheck.requireWhole(database);
    }
    return new FolderExtraction(database, catalog.get(), options, selection, observers)
        .writeTo(folder, outputs);
  }

  /**
   * Restores everything into a database.
   *
   * @param target gives PostgreSQL connections, one for each job; they come back with their
   *     settings unchanged
   * @throws IOException if the restore stops, or as {@link
   *     dev.pgleap.api.IncompleteRestoreException} if it went on past errors
   */
  public void restore(DataSource target) throws IOException {
    restore(target, RestoreOptions.defaults());
  }

  /**
   * Restores into a database.
   *
   * @param target gives PostgreSQL connections, one for each job; they come back with their
   *     settings unchanged
   * @param options what to restore, and how
   * @throws IOException if the restore stops, or as {@link
   *     dev.pgleap.api.IncompleteRestoreException} if it went on past errors
   */
  public void restore(DataSource target, RestoreOptions options) throws IOException {
    restoration().restore(target, options);
  }

  /**
   * Restores everything into a database.
   *
   * @param target a database name, a libpq keyword string, a URI or a JDBC URL, completed from the
   *     PG variables
   * @throws IOException if the restore stops, or as {@link
   *     dev.pgleap.api.IncompleteRestoreException} if it went on past errors
   */
  public void restore(String target) throws IOException {
    restore(target, RestoreOptions.defaults());
  }

  /**
   * Restores into a database.
   *
   * @param target a database name, a libpq keyword string, a URI or a JDBC URL, completed from the
   *     PG variables
   * @param options what to restore, and how
   * @throws IOException if the restore stops, or as {@link
   *     dev.pgleap.api.IncompleteRestoreException} if it went on past errors
   */
  public void restore(String target, RestoreOptions options) throws IOException {
    restore(ConnectionOptions.of(target), options);
  }

  /**
   * Restores into a database.
   *
   * @param target where and how to connect
   * @param options what to restore, and how
   * @throws IOException if the restore stops, or as {@link
   *     dev.pgleap.api.IncompleteRestoreException} if it went on past errors
   */
  public void restore(ConnectionOptions target, RestoreOptions options) throws IOException {
    restoration().restore(target, options);
  }

  /**
   * Says what a restore would do, what would fail and what could not be checked. It tries the
   * restore, with a sample of the rows, in a transaction that it rolls back; so it needs the same
   * privileges, and briefly locks what {@link dev.pgleap.api.RestoreFlag#CLEAN} would drop.
   *
   * @param target where and how to connect
   * @param options what to restore, and how
   * @param report takes the text, which is for people and may change
   * @return whether nothing is expected to fail
   * @throws IOException if the target cannot be read
   */
  public boolean dryRun(ConnectionOptions target, RestoreOptions options, Appendable report)
      throws IOException {
    return restoration().dryRun(target, options, report);
  }

  /**
   * Writes the psql script that pg_restore would, in the archive's encoding.
   *
   * @param out the destination, which is flushed and left open
   * @param options what to restore, and how
   * @throws IOException if reading or writing fails
   */
  public void writeScript(OutputStream out, RestoreOptions options) throws IOException {
    restoration().writeScript(out, options);
  }

  /**
   * Writes the psql script that pg_restore would, in the archive's encoding.
   *
   * @param file the script, which is written in place once the plan is made
   * @param options what to restore, and how
   * @throws IOException if reading or writing fails
   */
  public void writeScript(Path file, RestoreOptions options) throws IOException {
    restoration().writeScript(file, options);
  }

  /**
   * Writes the listing that {@code pg_restore -l} would, in the archive's encoding.
   *
   * @param out the destination, which is flushed and left open
   * @param options which entries to list
   * @throws IOException if writing fails
   */
  public void writeListing(OutputStream out, RestoreOptions options) throws IOException {
    restoration().writeListing(out, options);
  }

  /**
   * Writes the listing that {@code pg_restore -l} would, in the archive's encoding.
   *
   * @param file the listing, which is written in place
   * @param options which entries to list
   * @throws IOException if writing fails
   */
  public void writeListing(Path file, RestoreOptions options) throws IOException {
    try (OutputStream out = outputs.create(file)) {
      writeListing(out, options);
    }
  }

  /**
   * Decodes and checks all data, on all processors, carrying on past damage.
   *
   * @return what was found; damage is reported there, not thrown
   * @throws IOException if the archive cannot be read
   */
  public Verification verify() throws IOException {
    PlainParsing.complete(container, true, observers);
    Verification found = Verifier.verifyAll(container, observers);
    CorruptArchiveException damage = found.intact() ? restoration().damageToDefinitions() : null;
    return damage == null ? found : Verifier.adding(found, damage);
  }

  /**
   * Compares this archive with another: definitions, sequences, large objects and rows.
   *
   * @param other the second side, in any format; not this very object
   * @param selection what to compare, as for a restore, and how many tables of each side to read at
   *     once. If it names tables, their rows are compared one by one. A list of entries is refused
   * @return the differences, which the caller closes
   * @throws IOException if either archive cannot be read, or a selected name is in neither
   */
  public Comparison diff(Archive other, RestoreOptions selection) throws IOException {
    return Diff.ofArchives(oneDatabase(), other.oneDatabase(), selection, observers);
  }

  /**
   * Compares this archive with a database, which is read in one read-only snapshot. Of definitions
   * it compares which objects exist, and the names and types of tables' columns.
   *
   * @param database where and how to connect
   * @param selection as for {@link #diff(Archive, RestoreOptions)}; each job is a connection
   * @return the differences, which the caller closes
   * @throws IOException if either side cannot be read, or a selected name is in neither
   */
  public Comparison diff(ConnectionOptions database, RestoreOptions selection) throws IOException {
    return Diff.ofDatabase(oneDatabase(), database, selection, observers);
  }

  /**
   * Writes a copy of a custom archive with its offsets filled in, which any pg_restore can seek in.
   * A plain dump is copied as a custom archive.
   *
   * @param target the copy, which appears whole or not at all
   * @throws IOException if the archive is neither custom nor plain, its blocks are damaged, or
   *     writing fails
   */
  public void repack(Path target) throws IOException {
    Repacker.repack(container, outputs.checked(target), observers);
  }

  /**
   * Finds all data of a custom archive or a plain dump and saves the offsets, so that later runs
   * need not search.
   *
   * @param target the index, which appears whole or not at all; see {@link #indexBeside}
   * @throws IOException if the archive is neither custom nor plain, cannot seek or is damaged, or
   *     writing fails
   */
  public void writeIndex(Path target) throws IOException {
    Repacker.index(container, outputs.checked(target), observers);
  }

  /**
   * Makes the check that every method here makes before it writes a file.
   *
   * @param file a file that the caller is about to write
   * @throws IOException if writing it would change the archive
   */
  public void checkOutput(Path file) throws IOException {
    outputs.checked(file);
  }

  /**
   * {@return where an index is found without being named}
   *
   * @param archive the archive's path
   */
  public static Path indexBeside(Path archive) {
    return DataArea.indexBeside(archive);
  }

  /** {@return what has been read so far, and how; also after closing} */
  public IoStats ioStats() {
    return context.stats();
  }

  /** Closes the input and removes temporary files. Work that is still running fails. */
  @Override
  public void close() throws IOException {
    container.close();
  }

  private TocEntry raw(Entry entry) {
    TocEntry raw = container.toc().find(entry.id());
    if (raw == null) {
      throw new IllegalArgumentException(name() + " has no entry " + entry.id());
    }
    return raw;
  }

  private Extraction extraction(String table, boolean salvage) throws IOException {
    PlainParsing.complete(container, true, observers);
    if (!salvage) {
      TocCheck.requireWhole(container);
    }
    Container holder = PlainParsing.holding(table, container, observers.messages());
    Supplier<Catalog> tables = holder.equals(container) ? catalog : Catalog.onDemand(holder.toc());
    return new Extraction(holder, tables.get(), table, observers);
  }

  /** For work that reads a whole database's rows without running any SQL. */
  private Container oneDatabase() throws IOException {
    PlainParsing.complete(container, true, observers);
    container.requireOneDatabase();
    AddedStatements.warnOfAll(container.toc(), observers.messages());
    return container;
  }

  private Restoration restoration() {
    return new Restoration(container, catalog, outputs, observers);
  }
}
