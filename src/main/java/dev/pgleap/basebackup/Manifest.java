package dev.pgleap.basebackup;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.pgleap.api.ManifestChecksum;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.Collectors;
import org.apache.commons.codec.digest.DigestUtils;

/**
 * The file {@code backup_manifest}.
 *
 * @param systemIdentifier empty in version 1, before PostgreSQL 17
 * @param files by path
 * @param walRanges in the file's order
 */
record Manifest(
    OptionalLong systemIdentifier, Map<String, Listed> files, List<WalRange> walRanges) {
  private static final DateTimeFormatter CLOCK =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss 'GMT'", Locale.ROOT)
          .withZone(ZoneOffset.UTC);

  /** What is known of a file; the checksum is in lower-case hexadecimal. */
  record Listed(long size, ManifestChecksum algorithm, String checksum) {
    static Listed withoutChecksum(long size) {
      return new Listed(size, ManifestChecksum.NONE, "");
    }
  }

  /** The end is exclusive. */
  record WalRange(WalPosition start, long end) {}

  long bytes() {
    return files.values().stream().mapToLong(Listed::size).sum();
  }

  long endLsn() {
    return walRanges.stream().mapToLong(WalRange::end).max().orElse(0);
  }

  /** The layout matters, since the last line holds the checksum of the others. */
  void write(OutputStream out, Instant modified) throws IOException {
    MessageDigest digest = DigestUtils.getSha256Digest();
    Writer text =
        new BufferedWriter(new OutputStreamWriter(new DigestOutputStream(out, digest), UTF_8));
    text.write("{ \"PostgreSQL-Backup-Manifest-Version\": ");
    text.write(
        systemIdentifier.isEmpty()
            ? "1"
            : "2,\n\"System-Identifier\": " + Long.toUnsignedString(systemIdentifier.getAsLong()));
    text.write(",\n\"Files\": [");
    String time = CLOCK.format(modified);
    String separator = "\n";
    for (Map.Entry<String, Listed> file : files.entrySet()) {
      text.write(separator + line(file.getKey(), file.getValue(), time));
      separator = ",\n";
    }
    text.write("\n],\n\"WAL-Ranges\": [\n");
    text.write(walRanges.stream().map(Manifest::line).collect(Collectors.joining(",\n")));
    text.write("\n],\n");
    text.flush();
    text.write("\"Manifest-Checksum\": \"" + HexFormat.of().formatHex(digest.digest()) + "\"}\n");
    text.flush();
  }

  private static String line(String path, Listed file, String time) {
    String name = Names.text(path);
    StringBuilder line = new StringBuilder("{ ");
    if (Names.raw(name).equals(path)) {
      JsonStringEncoder.getInstance().quoteAsString(name, line.append("\"Path\": \""));
    } else {
      line.append("\"Encoded-Path\": \"")
          .append(HexFormat.of().formatHex(path.getBytes(ISO_8859_1)));
    }
    line.append("\", \"Size\": ").append(file.size());
    line.append(", \"Last-Modified\": \"").append(time);
    if (file.algorithm() != ManifestChecksum.NONE) {
      line.append("\", \"Checksum-Algorithm\": \"").append(file.algorithm());
      line.append("\", \"Checksum\": \"").append(file.checksum());
    }
    return line.append("\" }").toString();
  }

  private static String line(WalRange range) {
    return "{ \"Timeline\": %s, \"Start-LSN\": \"%s\", \"End-LSN\": \"%s\" }"
        .formatted(
            range.start().timeline(),
            WalPosition.format(range.start().lsn()),
            WalPosition.format(range.end()));
  }
}
