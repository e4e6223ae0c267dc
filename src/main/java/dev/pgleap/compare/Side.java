package dev.pgleap.compare;

import dev.pgleap.catalog.Catalog;
import dev.pgleap.io.ByteRuns;
import dev.pgleap.progress.ProgressMeter;
import dev.pgleap.toc.TocEntry;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One of the two things that are compared. */
interface Side extends Closeable {
  Catalog catalog();

  /** Whether the entries hold whole definitions, or only outlines of them. */
  boolean hasDefinitions();

  /** Whether floats have 17 digits, as before PostgreSQL 12, and not the fewest that read back. */
  boolean hasLongFloats();

  /** Announces the entries whose data is wanted, and returns how many jobs may read them. */
  int begin(List<TocEntry> data, int jobs, ProgressMeter progress) throws IOException;

  /** The raw names of a {@code TABLE DATA} entry's fields; null if only its rows can tell. */
  @Nullable List<String> fields(TocEntry data);

  /** COPY text in runs of whole rows, and the names of their fields, or else their numbers. */
  record Text(ByteRuns rows, List<String> fields) {}

  /** Fields that the rows do not name get the expected names, if those are as many. */
  Text open(TocEntry data, List<String> expected, int job) throws IOException;

  /** Describes each object of a {@code BLOBS} entry in a row of {@link ContentsDigest#COLUMNS}. */
  void largeObjects(TocEntry data, int job, RowSet.Writer rows) throws IOException;

  /** The {@code setval} call of each {@code SEQUENCE SET} entry, or at least its last arguments. */
  List<String> sequenceValues(List<TocEntry> entries) throws IOException;

  /** Makes the last checks, once all data has been read. */
  void finish() throws IOException;
}
