package dev.pgleap.basebackup;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.pgleap.testing.Command;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Result;
import dev.pgleap.testing.Scratch;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarConstants;
import org.apache.commons.io.function.IOConsumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Damage fails combine, which leaves nothing, and verify, and both say where it is. */
class DamagedBackupTest {
  private static final int BLOCK = Pages.BYTES;
  private static final Cluster CLUSTER = Cluster.shared();
  private static final String WIDE = CLUSTER.wide;
  private static final String CHANGES = Names.incremental(WIDE);
  private static final String CONTROL = Names.CONTROL;

  /** JUnit's own folders warn of each link that leads out of them. */
  private final Path folder = Scratch.folder();

  @AfterEach
  void removeFiles() {
    Command.of("rm", "-rf", folder).run().succeeded();
  }

  static Stream<Arguments> commonDamage() {
    return Stream.of(
        plain(0, WIDE + "\", block 3: the page fails", it -> it.flip(WIDE, 3 * BLOCK + 5000)),
        plain(
            0,
            WIDE + "\": the file's CRC32C",
            it -> it.edit(WIDE, bytes -> bytes.put(3 * BLOCK, new byte[BLOCK]))),
        plain(0, "in the manifest", it -> it.cut(WIDE, BLOCK)),
        plain(2, CHANGES + "\": it is in the manifest, but not", it -> it.delete(CHANGES)),
        plain(1, CHANGES + "\", block 1: the page", it -> it.flip(CHANGES, BLOCK + 5000)),
        plain(2, "incorrect checksum in the WAL record", it -> it.flip(it.firstSegment(), 66)),
        tar("tar", 1, "end blocks", it -> it.cut("base.tar", 512)));
  }

  static Stream<Arguments> rarerDamage() {
    return Stream.of(
        // A changed LSN makes the page look torn.
        plain(
            0,
            "block 3: the page fails",
            it -> {
              long start = Tampering.manifestOf(it.backup()).walRanges().get(0).start().lsn();
              it.edit(WIDE, bytes -> bytes.putInt(3 * BLOCK + 4, (int) start));
            }),
        plain(0, "pg_checksums|block 3", it -> it.flip(WIDE, 3 * BLOCK + 5000).seal(WIDE)),
        plain(0, "builds on it, but it is missing", it -> Files.delete(unlisted(it, WIDE))),
        plain(1, "the file's CRC32C|block 0", it -> it.flip(CHANGES, 12)),
        plain(2, "the file's CRC32C", it -> it.flip(CHANGES, 8)),
        plain(2, "magic", it -> it.flip(CHANGES, 0).seal(CHANGES)),
        plain(2, "header calls for", it -> it.cut(CHANGES, BLOCK).seal(CHANGES)),
        plain(
            2,
            "out of order",
            it -> it.edit(CHANGES, bytes -> bytes.putInt(12, 300)).seal(CHANGES)),
        plain(2, "exceeds", it -> it.edit(CHANGES, bytes -> bytes.putInt(4, -1)).seal(CHANGES)),
        plain(
            2, "exceeds", it -> it.edit(CHANGES, bytes -> bytes.putInt(8, 131_073)).seal(CHANGES)),
        plain(2, "both whole and", it -> it.put(WIDE, new byte[0]).seal(WIDE)),
        plain(2, "pg_hba.conf\": the file's CRC32C", it -> it.flip("pg_hba.conf", 9)),
        plain(2, "but not in the manifest", it -> it.put("stray", new byte[1])),
        plain(
            2, "a link", it -> Files.createSymbolicLink(it.delete("link"), Path.of("PG_VERSION"))),
        plain(2, "but there is no pg_tblspc/", it -> Files.delete(tablespaceLink(it))),
        plain(1, "its CRC is incorrect", it -> it.flip(CONTROL, 100)),
        plain(1, "control file version", it -> it.flip(CONTROL, 8)),
        plain(1, "manifest checksum mismatch", it -> it.flip(Names.MANIFEST, 72)),
        plain(1, "no backup_manifest", it -> it.delete(Names.MANIFEST)),
        plain(1, "backup_label\": it is missing", it -> it.delete(Names.LABEL)),
        plain(1, "must come together", it -> it.cut(Names.LABEL, 24).seal(Names.LABEL)),
        plain(
            1,
            "identifier is not the manifest's",
            it -> {
              Manifest own = Tampering.manifestOf(it.backup());
              it.write(new Manifest(OptionalLong.of(-1), own.files(), own.walRanges()));
            }),
        plain(2, "recovery needs this WAL", it -> it.delete(it.firstSegment())),
        plain(2, "a WAL segment has", it -> it.cut(it.firstSegment(), BLOCK)),
        plain(2, "from another position", it -> it.flip(it.firstSegment(), 11)),
        plain(2, "another database system", it -> it.flip(it.firstSegment(), 24)),
        tar(
            "tar",
            0,
            WIDE + "\", block 3",
            it -> it.flip("base.tar", data(it, WIDE) + 3 * BLOCK + 5000)),
        tar("tar", 0, "corrupt tar header", it -> it.flip("base.tar", data(it, WIDE) - 510)),
        tar("tar", 0, "truncated", it -> it.cut("base.tar", 5 << 20)),
        tar("tar", 2, "WAL record", it -> it.flip("pg_wal.tar", 512 + 66)),
        tar("tar", 2, "recovery needs this WAL", it -> it.delete("pg_wal.tar")),
        tar("tar", 2, "tablespace_map names it", it -> it.delete("16384.tar")),
        tar("tar", 2, "is in the manifest, but not", it -> it.delete("16385.tar")),
        tar("tar", 2, "does not belong", it -> it.put("notes", new byte[1])),
        tar("tar", 2, "a second tar", it -> it.put("base.tar.gz", new byte[1])),
        tar("tar", 2, "lead outside", it -> append(it, "../../escaped", TarConstants.LF_NORMAL)),
        tar(
            "tar",
            2,
            "lead outside",
            it -> append(it, it.backup() + "/../escaped", TarConstants.LF_NORMAL)),
        tar(
            "tar",
            2,
            "lead outside",
            it -> append(it, "global/INCREMENTAL...", TarConstants.LF_NORMAL)),
        tar("tar", 2, "a link", it -> append(it, "pg_wal/link", TarConstants.LF_SYMLINK)),
        tar("tar", 2, "twice", it -> append(it, "postgresql.auto.conf", TarConstants.LF_NORMAL)),
        tar("gzip", 2, "in the compression", it -> it.cut("base.tar.gz", 4)),
        tar("lz4", 2, "in the compression", it -> it.cut("base.tar.lz4", 4)),
        tar("zstd", 0, "in the compression", it -> it.cut("base.tar.zst", 100_000)));
  }

  @ParameterizedTest(name = "{0} {1}: {2}")
  @MethodSource("commonDamage")
  void isFoundAndNamed(String form, int which, String words, IOConsumer<Tampering> damage)
      throws IOException {
    List<Path> chain = new ArrayList<>(CLUSTER.chain("plain"));
    Tampering copy = Tampering.ofCopy(CLUSTER.chain(form).get(which), folder.resolve("in"));
    damage.accept(copy);
    chain.set(which, copy.backup());

    for (Result result :
        List.of(CLUSTER.combine(folder.resolve("out"), chain), Pgleap.run("verify", chain))) {
      assertThat(result.exited(1).err())
          .contains("backup \"" + copy.backup() + '"')
          .containsAnyOf(words.split("\\|"));
    }
    assertThat(folder.toFile().list()).containsExactly("in");
  }

  @Tag("slow")
  @ParameterizedTest(name = "{0} {1}: {2}")
  @MethodSource("rarerDamage")
  void soIsTheRest(String form, int which, String words, IOConsumer<Tampering> damage)
      throws IOException {
    isFoundAndNamed(form, which, words, damage);
  }

  @ParameterizedTest
  @CsvSource({"1 2, must be a full one", "0 2, builds on a backup", "0 0, only the first may be"})
  void aChainMustBeWholeAndInOrder(String order, String words) {
    List<Path> chain =
        Stream.of(order.split(" "))
            .map(at -> CLUSTER.chain("tar").get(Integer.parseInt(at)))
            .toList();
    assertThat(CLUSTER.combine(folder, chain, "--no-verify").exited(1).err()).contains(words);
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void verifyListsEveryProblemUnlessToldOtherwise() throws IOException {
    Tampering copy = Tampering.ofCopy(CLUSTER.backup("plain", "full"), folder);
    copy.flip(WIDE, 7 * BLOCK + 5000).delete("pg_hba.conf");
    Path wal = Files.move(copy.backup().resolve("pg_wal"), folder.resolve("wal"));
    Path manifest = Files.move(copy.backup().resolve(Names.MANIFEST), folder.resolve("manifest"));
    List<Object> verify = List.of("verify", "--json", "-m", manifest, copy.backup());

    assertThat(Pgleap.run(verify).exited(1).out())
        .contains("\"file\" : \"" + WIDE + '"', "\"block\" : 7", "pg_hba.conf", "pg_wal/0000");
    assertThat(Pgleap.run(verify, "-e").exited(1).out()).containsOnlyOnce("\"problem\"");
    Pgleap.run(verify, "-s", "-i", "pg_hba.conf", "-w", wal).succeeded();
    Pgleap.run(verify, "-n", "-i", "pg_hba.conf", "-i", "base/").succeeded();
  }

  /** The rules of reconstruction, on files that no server would make so varied. */
  @Test
  void madeUpFilesAreRebuiltAsPgCombinebackupDoes() throws IOException {
    Random random = new Random(1);
    List<Path> plain = new ArrayList<>();
    for (Path backup : CLUSTER.chain("plain")) {
      Tampering copy = Tampering.ofCopy(backup, folder.resolve("in"));
      List<String> paths = new ArrayList<>();
      for (int file = 0; file < 60; file++) {
        boolean whole = plain.isEmpty() || random.nextInt(5) == 0;
        String path = "global/" + (whole ? "" : "INCREMENTAL.") + "made-up" + file;
        copy.put(path, whole ? bytes(random, random.nextInt(12) * BLOCK / 2) : incremental(random));
        paths.add(path);
      }
      for (String odd : List.of("caf\u00e9", "caf\u00c3\u00a9 \"+\"", "INCREMENTAL.1")) {
        copy.put(odd, bytes(random, 3));
        paths.add(odd);
      }
      copy.seal(paths.toArray(String[]::new));
      plain.add(copy.backup());
    }
    Path reference = folder.resolve("reference");
    CLUSTER.stock("pg_combinebackup", "-N", CLUSTER.into(reference, plain)).succeeded();
    Path packed = folder.resolve("packed.tar");
    Command.of("tar", "-chf", packed, "--exclude=tablespace_map", "-C", plain.get(1), ".")
        .run()
        .succeeded();

    CLUSTER.combine(folder.resolve("a"), plain).succeeded();
    CLUSTER
        .combine(
            folder.resolve("b"), List.of(plain.get(0), packed, plain.get(2)), "-itablespace_map")
        .succeeded();

    CLUSTER.assertSame(reference, folder.resolve("a"));
    CLUSTER.assertSame(reference, folder.resolve("b"));
  }

  private static byte[] incremental(Random random) {
    int[] blocks = IntStream.range(0, 8).filter(block -> random.nextInt(5) == 0).toArray();
    ByteBuffer file = ByteBuffer.allocate(blocks.length == 0 ? 12 : (blocks.length + 1) * BLOCK);
    file.order(ByteOrder.LITTLE_ENDIAN)
        .putInt(0xD3AE1F0D)
        .putInt(blocks.length)
        .putInt(random.nextInt(8));
    file.asIntBuffer().put(blocks);
    byte[] data = bytes(random, blocks.length * BLOCK);
    return file.put(file.capacity() - data.length, data).array();
  }

  private static byte[] bytes(Random random, int count) {
    byte[] bytes = new byte[count];
    random.nextBytes(bytes);
    return bytes;
  }

  private static Arguments plain(int which, String words, IOConsumer<Tampering> damage) {
    return tar("plain", which, words, damage);
  }

  private static Arguments tar(String form, int which, String words, IOConsumer<Tampering> damage) {
    return arguments(form, which, words, damage);
  }

  /** Takes a file out of the manifest, and gives where it now lies. */
  private static Path unlisted(Tampering it, String path) throws IOException {
    Path moved = Files.move(it.backup().resolve(path), it.backup().resolve("moved"));
    it.seal(path);
    return moved;
  }

  private static Path tablespaceLink(Tampering it) {
    return it.backup().resolve("pg_tblspc/16384");
  }

  /** Where a member's data starts in base.tar. */
  private static int data(Tampering it, String member) throws IOException {
    return new String(it.read("base.tar"), ISO_8859_1).indexOf(member + '\0') + 512;
  }

  private static void append(Tampering it, String name, byte type) throws IOException {
    byte[] tar = it.read("base.tar");
    byte[] header = new byte[512];
    new TarArchiveEntry(name, type, true).writeEntryHeader(header);
    it.put(
        "base.tar",
        ByteBuffer.allocate(tar.length + 512).put(tar).put(tar.length - 1024, header).array());
  }
}
