package dev.pgleap.basebackup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.apache.commons.codec.digest.DigestUtils;

/** Opens this package's parsers to the fuzzer, each with the property that it must keep. */
public final class Parsers {
  private Parsers() {}

  /** The text is given its checksum line. What is accepted can be written and read back. */
  public static Object manifest(byte[] text) throws IOException {
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    file.write(text);
    file.write('\n');
    String checksum = DigestUtils.sha256Hex(file.toByteArray());
    file.write(("\"Manifest-Checksum\": \"" + checksum + "\"}\n").getBytes(UTF_8));
    Manifest manifest = ManifestReader.read(new ByteArrayInputStream(file.toByteArray()));
    file.reset();
    manifest.write(file, Instant.EPOCH);
    assertThat(ManifestReader.read(new ByteArrayInputStream(file.toByteArray())))
        .isEqualTo(manifest);
    Path root = Path.of("/backup");
    for (String path : manifest.files().keySet()) {
      assertThat(Names.resolve(root, Names.whole(path)).normalize())
          .startsWithRaw(root)
          .isNotEqualTo(root);
    }
    return manifest;
  }

  public static Object label(byte[] text) throws IOException {
    BackupLabel label = BackupLabel.parse(text);
    assertThat(BackupLabel.parse(label.asFull()).parent()).isNull();
    return label;
  }

  public static Object tablespaceMap(byte[] text) throws IOException {
    return TablespaceMap.parse(text);
  }

  /** The bytes follow the magic number, and the file is as long as their block count calls for. */
  public static Object incrementalHeader(byte[] bytes) throws IOException {
    ByteBuffer file = ByteBuffer.allocate(bytes.length + (1 << 20)).order(ByteOrder.LITTLE_ENDIAN);
    long count = file.putInt(0xD3AE1F0D).put(bytes).clear().getInt(4);
    long size = count == 0 ? 12 : ((12 + 4 * count + 8191) / 8192 + count) * 8192;
    IncrementalHeader header =
        IncrementalHeader.read(
            length ->
                file.position(file.position() + length).slice(file.position() - length, length),
            size);
    assertThat(header.blocks().stream()).allMatch(block -> header.offsetOf(block) + 8192 <= size);
    return header;
  }

  /** The bytes follow a sound segment header. The walk ends, and no record escapes its bounds. */
  public static Object wal(byte[] bytes) throws IOException {
    int segment = 1 << 20;
    WalPosition start = new WalPosition(1, segment + 40);
    WalCheck check =
        new WalCheck(
            new ControlFile(7, 1800, true, 8192, segment, true),
            new BackupLabel("CHECKPOINT LOCATION: 0/100028\n", start, null),
            new Manifest(
                OptionalLong.of(7), Map.of(), List.of(new Manifest.WalRange(start, 2L * segment))),
            new HashSet<>());
    ByteBuffer file = ByteBuffer.allocate(segment).order(ByteOrder.LITTLE_ENDIAN);
    file.putInt(0x0002D118)
        .putInt(1)
        .putLong(segment)
        .putLong(0)
        .putLong(7)
        .putInt(segment)
        .putInt(8192);
    check.enter(segment);
    check.accept(file.put(bytes, 0, Math.min(bytes.length, file.remaining())).clear());
    assertThat(check.fault()).isNotNull();
    WalRecord record = new WalRecord();
    record.begin(Math.max(bytes.length, WalRecord.HEADER_BYTES));
    record.add(bytes, 0, bytes.length);
    record.forEachReplacedPage(0x1c, page -> assertThat(page.block()).isNotNegative());
    return check;
  }
}
