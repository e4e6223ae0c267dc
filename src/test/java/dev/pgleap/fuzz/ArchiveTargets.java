package dev.pgleap.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.pgleap.Archive;
import dev.pgleap.api.ArchiveInfo;
import dev.pgleap.api.Damage;
import dev.pgleap.api.Entry;
import dev.pgleap.api.Locator;
import dev.pgleap.api.ReadOptions;
import dev.pgleap.api.RestoreFlag;
import dev.pgleap.api.RestoreOptions;
import dev.pgleap.api.Verification;
import dev.pgleap.testing.Fixtures;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/** Whole archives, through the library's front door. */
final class ArchiveTargets {
  private static final int TAR_BLOCK = 512;
  private static final int TAR_CHECKSUM = 148;

  private static final List<EditableArchive> EDITABLE =
      Fixtures.archives("{small*.dump,small.tar,rich-10.dump}").stream()
          .map(EditableArchive::of)
          .toList();

  private interface Use<T> {
    T apply(Archive archive) throws IOException;
  }

  private ArchiveTargets() {}

  /** What opens can be described, listed and planned, and its own listing selects all of it. */
  @FuzzTarget(fixtures = "archives/{small-gzip-piped,rich-9.5}.dump")
  static void toc(byte[] input, Path folder) throws IOException {
    Outcome<Archive> opened = Outcome.of(() -> Archive.open(new ByteArrayInputStream(input)));
    if (!opened.succeeded()) {
      return;
    }
    try (Archive archive = opened.result()) {
      ArchiveInfo info = archive.info();
      info.roles();
      info.extensions();
      List<Entry> entries = archive.entries();
      assertEquals(entries.size(), entries.stream().map(Entry::id).distinct().count());
      Outcome.of(() -> script(archive, definitions(RestoreFlag.CLEAN, RestoreFlag.IF_EXISTS)));
      for (Entry table :
          entries.stream().filter(entry -> entry.type().equals("TABLE")).limit(1).toList()) {
        RestoreOptions.Builder whole = definitions(RestoreFlag.WITH_DEPENDENTS);
        Outcome.of(() -> script(archive, whole.table(table.name())));
      }
      Outcome<String> all = Outcome.of(() -> script(archive, definitions()));
      if (all.succeeded()) {
        ByteArrayOutputStream listing = new ByteArrayOutputStream();
        archive.writeListing(listing, definitions().build());
        List<String> lines = listing.toString(ISO_8859_1).lines().toList();
        assertEquals(all.result(), script(archive, definitions().list(lines)));
      }
    }
  }

  @FuzzTarget(fixtures = "archives/small-*.dump")
  static void framing(byte[] input, Path folder) throws IOException {
    Locator[] exact = {Locator.AUTO, Locator.WALK, Locator.PARALLEL, Locator.TRAILER};
    checkFileAndPipe(input, folder, exact[Math.floorMod(Arrays.hashCode(input), exact.length)]);
  }

  @FuzzTarget(fixtures = "archives/*.tar")
  static void tar(byte[] input, Path folder) throws IOException {
    checkFileAndPipe(withTarChecksums(input), folder, Locator.AUTO);
  }

  @FuzzTarget(fixtures = "plain/*.sql")
  static void plain(byte[] input, Path folder) throws IOException {
    checkFileAndPipe(input, folder, Locator.AUTO);
  }

  /** The first byte chooses a fixture, and the others are edits close to its framing. */
  @FuzzTarget(examples = {"\0", "\2\1\6\3\0", "\11\2\0\1\3", "\16\4\6\5\61"})
  static void framingEdits(byte[] input, Path folder) throws IOException {
    ByteBuffer edits = ByteBuffer.wrap(input);
    if (edits.hasRemaining()) {
      EditableArchive archive = EDITABLE.get((edits.get() & 0xff) % EDITABLE.size());
      framing(withTarChecksums(archive.edited(edits)), folder);
    }
  }

  /** A file that verify calls intact is so as a pipe too, and both give one and the same script. */
  private static void checkFileAndPipe(byte[] bytes, Path folder, Locator locator)
      throws IOException {
    Path path = Files.write(folder.resolve("archive"), bytes);
    ReadOptions options = ReadOptions.builder().locator(locator).build();
    Outcome.Work<Archive> file = () -> Archive.open(path, options);
    Outcome.Work<Archive> pipe = () -> Archive.open(new ByteArrayInputStream(bytes));
    Outcome<Verification> verified = use(file, Archive::verify);
    Outcome<Verification> verifiedPipe = use(pipe, Archive::verify);
    if (!verified.succeeded() && !verifiedPipe.succeeded()) {
      return;
    }
    Use<String> script = archive -> script(archive, options());
    Outcome<String> fromFile = use(file, script);
    Outcome<String> fromPipe = use(pipe, script);
    if (verified.succeeded() && verified.result().intact()) {
      assertEquals(
          List.of(), verifiedPipe.required().damage().stream().map(Damage::problem).toList());
      assertEquals(verified.result().rows(), verifiedPipe.result().rows());
      assertEquals(fromFile.required(), fromPipe.required());
    } else {
      Use<String> salvage = archive -> script(archive, options(RestoreFlag.SALVAGE));
      use(file, salvage);
      use(pipe, salvage);
    }
  }

  /**
   * Corrects the checksum of each header, or no changed name or size would get past it. A checksum
   * that no longer ends in pg_dump's space stays wrong.
   */
  private static byte[] withTarChecksums(byte[] input) {
    byte[] tar = input.clone();
    for (int header = 0; header + TAR_BLOCK <= tar.length; header += TAR_BLOCK) {
      int field = header + TAR_CHECKSUM;
      if (new String(tar, header + 257, 5, ISO_8859_1).equals("ustar") && tar[field + 7] == ' ') {
        Arrays.fill(tar, field, field + 8, (byte) ' ');
        int sum = 0;
        for (int at = header; at < header + TAR_BLOCK; at++) {
          sum += tar[at] & 0xff;
        }
        System.arraycopy("%07o".formatted(sum).getBytes(ISO_8859_1), 0, tar, field, 7);
      }
    }
    return tar;
  }

  private static <T> Outcome<T> use(Outcome.Work<Archive> opener, Use<T> use) throws IOException {
    return Outcome.of(
        () -> {
          try (Archive archive = opener.run()) {
            return use.apply(archive);
          }
        });
  }

  private static RestoreOptions.Builder definitions(RestoreFlag... flags) {
    return options(flags).with(RestoreFlag.SCHEMA_ONLY);
  }

  /** With a fixed key, so that scripts can be compared. */
  static RestoreOptions.Builder options(RestoreFlag... flags) {
    return RestoreOptions.builder().restrictKey("key").with(flags);
  }

  static String script(Archive archive, RestoreOptions.Builder options) throws IOException {
    ByteArrayOutputStream script = new ByteArrayOutputStream();
    archive.writeScript(script, options.build());
    return script.toString(ISO_8859_1);
  }
}
