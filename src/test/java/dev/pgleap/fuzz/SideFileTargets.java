package dev.pgleap.fuzz;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.pgleap.Archive;
import dev.pgleap.api.PgleapException;
import dev.pgleap.api.ReadOptions;
import dev.pgleap.io.Probe;
import dev.pgleap.store.s3.ListingPage;
import dev.pgleap.testing.Fixtures;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Result;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Optional;
import java.util.zip.CRC32;

/** The small files that are read along with an archive. */
final class SideFileTargets {
  private static final Path ARCHIVE = Fixtures.archive("small-gzip-piped.dump");

  private SideFileTargets() {}

  /**
   * No index changes the script of a sound archive. The input is XORed onto the end of the true
   * index, or is the index if it is longer; the checksum is then made to fit.
   */
  @FuzzTarget(examples = {"", "\1\0\0\0\0\0\0\0\0\0\0\0\0"})
  static void index(byte[] input, Path folder) throws IOException {
    Path trueIndex = folder.resolve("true.index");
    Path trueScript = folder.resolve("true.sql");
    if (!Files.exists(trueIndex)) {
      try (Archive archive = Archive.open(ARCHIVE)) {
        archive.writeIndex(trueIndex);
        Files.writeString(trueScript, ArchiveTargets.script(archive, ArchiveTargets.options()));
      }
    }
    byte[] index = Files.readAllBytes(trueIndex);
    if (input.length > index.length) {
      index = new byte[input.length];
    }
    for (int at = 0; at < input.length; at++) {
      index[index.length - input.length + at] ^= input[at];
    }
    int checked = index.length - Integer.BYTES;
    CRC32 checksum = new CRC32();
    checksum.update(index, 0, checked);
    ByteBuffer.wrap(index).putInt(checked, (int) checksum.getValue());
    Path changed = Files.write(folder.resolve("changed.index"), index);
    ReadOptions options = ReadOptions.builder().offsetIndex(changed).build();
    try (Archive archive = Archive.open(ARCHIVE, options)) {
      assertEquals(
          Files.readString(trueScript), ArchiveTargets.script(archive, ArchiveTargets.options()));
    }
  }

  /** As a -L list or a filter file, the input is refused or selects entries, each at most once. */
  @FuzzTarget(
      examples = {
        "; note\n220; 1259 1 TABLE public customers ann\n +0219\n;221\nx\n",
        "# note\ninclude table orders # why\nexclude schema \"a\nb\"\ninclude function f( a ,b )\n",
      })
  static void selection(byte[] input, Path folder) throws IOException {
    Path file = Files.write(folder.resolve("selection"), input);
    for (String option : List.of("--use-list", "--filter")) {
      Result result = Pgleap.run("--list", option, file, ARCHIVE);
      assertFalse(
          result.err().lines().anyMatch(line -> line.startsWith("pgleap: error: internal error")),
          result::toString);
      if (result.exitCode() == 0) {
        List<String> listed = result.out().lines().filter(line -> !line.startsWith(";")).toList();
        assertEquals(listed.stream().distinct().toList(), listed);
      } else {
        assertTrue(result.exited(1).err().contains("error: "), result::toString);
        assertEquals("", result.out());
      }
    }
  }

  /** Lines added to a saved probe never fail a run, and what is loaded can be saved again. */
  @FuzzTarget(examples = {"", "io_concurrency=0\n", "skip_distance:\\u0031\\\n 2\nprefetch false"})
  static void probe(byte[] input, Path folder) throws IOException {
    Path file = new Probe(4096, true, false, 4, 1 << 17).save(folder, folder);
    Files.write(file, input, StandardOpenOption.APPEND);
    Optional<Probe> loaded = Probe.load(folder, folder);
    assertTrue(loaded.isPresent() || input.length > 0);
    if (loaded.isPresent()) {
      loaded.get().save(folder, folder);
      assertEquals(loaded, Probe.load(folder, folder));
    }
  }

  /** A bucket's listing is refused with a clear error, or has sizes and a way to its next page. */
  @FuzzTarget(
      examples = {
        "<ListBucketResult><EncodingType>url</EncodingType><IsTruncated>true</IsTruncated>"
            + "<NextContinuationToken>t</NextContinuationToken>"
            + "<Contents><Key>a+%2B</Key><Size>1</Size><ETag>&quot;e&quot;</ETag></Contents>"
            + "<CommonPrefixes><Prefix>b/</Prefix></CommonPrefixes></ListBucketResult>",
        "<!DOCTYPE a [<!ENTITY b 'c'>]><ListBucketResult>&b;</ListBucketResult>"
      })
  static void listing(byte[] input, Path folder) {
    try {
      ListingPage page = ListingPage.parse(input, "listing");
      assertNotEquals("", page.next());
      page.objects().forEach(object -> assertNotEquals(-1, Long.signum(object.size())));
    } catch (PgleapException refused) {
      assertEquals("listing: the answer is no whole S3 listing", refused.getMessage());
    }
  }
}
