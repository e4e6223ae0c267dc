package dev.pgleap.check;

import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.io.EntryData;
import dev.pgleap.sql.ColumnList;
import dev.pgleap.sql.CopyScanner;
import dev.pgleap.sql.InsertScanner;
import dev.pgleap.sql.RowScanner;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;

/** Picks the scanner for a table's text, and turns its findings into damage. */
final class RowChecks {
  private RowChecks() {}

  static RowScanner scannerFor(Toc toc, TocEntry tableData) {
    return tableData.copyStatement().isEmpty()
        ? new InsertScanner(toc.encoding(), toc.standardStrings())
        : new CopyScanner(ColumnList.ofCopy(tableData.copyStatement(), toc.encoding()).size());
  }

  static void requireSound(RowScanner scanner, EntryData text) throws CorruptArchiveException {
    String problem = scanner.problem();
    if (problem != null) {
      throw text.damaged(problem);
    }
  }

  static void requireComplete(RowScanner scanner, EntryData text) throws CorruptArchiveException {
    if (!scanner.complete()) {
      throw text.damaged("the text stops inside row " + (scanner.rows() + 1));
    }
  }
}
