package dev.pgleap.api;

import java.nio.file.Path;
import java.util.List;

/** The outcome of extracting many tables. Only pgleap implements this interface and its member. */
public interface ExtractedFiles extends ExtractResult {
  /** {@return the files that were written, in the archive's order} */
  List<TableFile> files();

  /** One table's file. */
  interface TableFile {
    /** {@return the table, as schema.table with SQL quoting} */
    String table();

    /** {@return where the file is} */
    Path path();

    /** {@return how many rows it has} */
    long rows();

    /**
     * {@return the columns that were written as text because their types could not hold a value}
     */
    List<String> columnsMadeText();
  }
}
