package dev.pgleap.basebackup;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.pgleap.api.ManifestChecksum;
import dev.pgleap.testing.Command;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Changes a copy of a backup whose files are hard links, so each is replaced and not overwritten.
 */
record Tampering(Path backup) {
  static Tampering ofCopy(Path original, Path folder) {
    Command.bash("mkdir -p \"$2\" && cp -al \"$1\" \"$2\"", original, folder).run().succeeded();
    return new Tampering(folder.resolve(original.getFileName()));
  }

  static Manifest manifestOf(Path backup) throws IOException {
    try (InputStream in = Files.newInputStream(backup.resolve(Names.MANIFEST))) {
      return ManifestReader.read(in);
    }
  }

  byte[] read(String path) throws IOException {
    return Files.readAllBytes(Names.resolve(backup, path));
  }

  Tampering put(String path, byte[] bytes) throws IOException {
    Files.write(delete(path), bytes);
    return this;
  }

  Path delete(String path) throws IOException {
    Files.deleteIfExists(Names.resolve(backup, path));
    return Names.resolve(backup, path);
  }

  Tampering edit(String path, Consumer<ByteBuffer> edit) throws IOException {
    byte[] bytes = read(path);
    edit.accept(ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN));
    return put(path, bytes);
  }

  Tampering flip(String path, int offset) throws IOException {
    return edit(path, bytes -> bytes.put(offset, (byte) (bytes.get(offset) ^ 1)));
  }

  Tampering cut(String path, int bytes) throws IOException {
    byte[] whole = read(path);
    return put(path, Arrays.copyOf(whole, whole.length - bytes));
  }

  /** Makes the manifest agree with these files, as if the server had sent them so. */
  void seal(String... paths) throws IOException {
    Manifest old = manifestOf(backup);
    Map<String, Manifest.Listed> files = new HashMap<>(old.files());
    for (String path : paths) {
      files.remove(path);
      if (Files.exists(Names.resolve(backup, path))) {
        FileChecksum crc = new FileChecksum(ManifestChecksum.CRC32C);
        crc.update(ByteBuffer.wrap(read(path)));
        files.put(path, new Manifest.Listed(read(path).length, crc.algorithm, crc.hex()));
      }
    }
    write(new Manifest(old.systemIdentifier(), files, old.walRanges()));
  }

  void write(Manifest manifest) throws IOException {
    try (OutputStream out = Files.newOutputStream(delete(Names.MANIFEST))) {
      manifest.write(out, Instant.EPOCH);
    }
  }

  /** The name of the first WAL segment that recovery needs. */
  String firstSegment() throws IOException {
    String label = new String(read(Names.LABEL), UTF_8);
    return "pg_wal/" + label.replaceFirst("(?s).*?\\(file (\\w+)\\).*", "$1");
  }
}
