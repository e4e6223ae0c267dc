package dev.pgleap.export;

import dev.pgleap.api.PgleapException;
import dev.pgleap.format.Container;
import dev.pgleap.format.ReadPurpose;
import dev.pgleap.format.ReadSession;
import dev.pgleap.rows.InsertRows;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Finds the columns of a table that has INSERT statements and no definition, in its first row. */
final class InsertColumns {
  private InsertColumns() {}

  /** Raw names. Those that the statement lacks are the server's for VALUES: column1 and so on. */
  static List<String> of(Container container, TocEntry data) throws IOException {
    if (container.forwardOnly()) {
      throw new PgleapException(
          "%s: only the INSERT statements of %s tell its columns, and they cannot be read twice"
              .formatted(container.name(), container.toc().displayName(data)),
          "save the archive as a file, with no compression around it");
    }
    try (ReadSession session = container.begin(List.of(data), ReadPurpose.OUTPUT);
        InsertRows rows = new InsertRows(session.openRows(data), container.toc())) {
      List<String> names = new ArrayList<>(rows.columns());
      ByteBuffer text = names.isEmpty() ? rows.next() : null;
      if (text != null && !(text.get(0) == '\\' && text.get(1) == '.')) {
        for (byte next = '\t'; next != '\n'; next = text.get()) {
          if (next == '\t') {
            names.add("column" + (names.size() + 1));
          }
        }
      }
      return names;
    }
  }
}
