package dev.pgleap.check;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.api.PgleapException;
import dev.pgleap.format.Container;
import dev.pgleap.format.Contents;
import dev.pgleap.format.TinyArchives;
import dev.pgleap.progress.Observers;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** An archive that is cut short never verifies, and never reads as other data. */
class TruncationTest {
  private static final String ARCHIVES = "dev.pgleap.format.TinyArchives#names";

  @TempDir Path folder;

  @FunctionalInterface
  private interface Opening {
    Container open() throws IOException;
  }

  @ParameterizedTest
  @MethodSource(ARCHIVES)
  void isReportedAtSampledLengths(String name) throws IOException {
    truncate(name, 25, 0);
  }

  @Tag("slow")
  @ParameterizedTest
  @MethodSource(ARCHIVES)
  void isReportedAtEveryLength(String name) throws IOException {
    // The codec has no bearing on the table of contents, so once per format covers that part.
    boolean inToc = Set.of("gzip.piped", "gzip.dir", "none.tar").contains(name);
    try (Container container = Contents.open(TinyArchives.get(name))) {
      // A tar is mostly padding and restore.sql, so it is cut every few bytes.
      int cuts = name.endsWith(".tar") ? 2500 : Integer.MAX_VALUE;
      truncate(name, cuts, inToc ? 0 : container.toc().layout().end());
    }
  }

  private void truncate(String name, int cutsPerFile, long spared) throws IOException {
    Path archive = TinyArchives.copy(name, folder);
    Map<Integer, String> whole = Contents.readAll(Contents.open(archive));
    for (Path file : TinyArchives.files(archive)) {
      byte[] bytes = Files.readAllBytes(file);
      int step = 1 + bytes.length / cutsPerFile;
      long shortest = file.equals(archive) || file.endsWith("toc.dat") ? spared : 0;
      for (int length = bytes.length - 1; length >= shortest; length -= step) {
        if (leavesNoTrace(name, file, bytes, length)) {
          continue;
        }
        byte[] cut = Arrays.copyOf(bytes, length);
        try (FileChannel shrinking = FileChannel.open(file, StandardOpenOption.WRITE)) {
          shrinking.truncate(length);
        }
        String what = file.getFileName() + " cut to " + length;
        check(() -> Contents.open(archive), whole, what);
        if (file.equals(archive)) {
          check(() -> Contents.pipe(cut), whole, what + ", piped");
        }
      }
      Files.write(file, bytes);
    }
  }

  /** The cuts that leave a well-formed archive, which docs/damage.md lists. */
  private static boolean leavesNoTrace(String name, Path file, byte[] bytes, int length)
      throws IOException {
    String member = file.getFileName().toString();
    if (member.startsWith("blob_")) {
      return member.endsWith(".dat") || (length == 0 && !member.endsWith(".gz"));
    }
    if (name.endsWith(".redirected")) {
      return length == Files.size(TinyArchives.get("gzip.piped"));
    }
    boolean rowsOfCopy = name.equals("none.dir") && member.matches("\\d+\\.dat");
    int sparePadding = member.endsWith(".toc") ? 1 : rowsOfCopy ? 2 : 0;
    return bytes.length - length <= sparePadding;
  }

  private static void check(Opening archive, Map<Integer, String> whole, String what)
      throws IOException {
    try (Container container = archive.open()) {
      assertThat(Verifier.verifyAll(container, Observers.NONE).damage()).as(what).isNotEmpty();
      assertThat(Contents.readAll(archive.open())).as(what).isEqualTo(whole);
    } catch (PgleapException reported) {
      assertThat(reported.hint()).as(what).isPresent();
    }
  }
}
