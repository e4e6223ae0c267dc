package example;

import dev.pgleap.Archive;
import dev.pgleap.api.ExtractFormat;
import dev.pgleap.api.ExtractOptions;
import dev.pgleap.api.ReadOptions;
import dev.pgleap.api.RowReader;
import java.io.IOException;
import java.nio.file.Path;

/** Restores the first archive into a database, and reads rows from each one. */
public final class Seed {
  private Seed() {}

  public static void main(String[] arguments) throws IOException {
    try (Archive archive = Archive.open(Path.of(arguments[1]))) {
      archive.restore(arguments[0]);
      archive.extract(
          "tags", System.out, ExtractOptions.builder().format(ExtractFormat.JSONL).build());
    }
    ReadOptions throughNativeCalls = ReadOptions.builder().prefetch(true).build();
    for (int i = 1; i < arguments.length; i++) {
      try (Archive archive = Archive.open(Path.of(arguments[i]), throughNativeCalls);
          RowReader rows = archive.rows("tags")) {
        while (rows.next()) {
          System.out.println(rows.get("name"));
        }
        if (i == 1) {
          System.out.println("prefetch " + archive.ioStats().prefetch());
        }
      }
    }
  }
}
