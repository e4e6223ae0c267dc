package dev.pgleap.basebackup;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadFeature;
import dev.pgleap.api.ManifestChecksum;
import dev.pgleap.basebackup.Manifest.Listed;
import dev.pgleap.basebackup.Manifest.WalRange;
import java.io.ByteArrayOutputStream;
import java.io.CharConversionException;
import java.io.IOException;
import java.io.InputStream;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.io.function.IOConsumer;
import org.apache.commons.io.input.ObservableInputStream;

/** Parses a manifest as it streams by, and checks its own checksum. */
final class ManifestReader {
  private static final JsonFactory JSON =
      JsonFactory.builder().disable(StreamReadFeature.AUTO_CLOSE_SOURCE).build();
  private static final Set<String> FILE_KEYS =
      Set.of("Path", "Encoded-Path", "Size", "Last-Modified", "Checksum-Algorithm", "Checksum");
  private static final Set<String> RANGE_KEYS = Set.of("Timeline", "Start-LSN", "End-LSN");

  private final JsonParser json;
  private final Map<String, Listed> files = new HashMap<>();
  private final List<WalRange> ranges = new ArrayList<>();
  private OptionalLong identifier = OptionalLong.empty();
  private String checksum = "";

  private ManifestReader(JsonParser json) {
    this.json = json;
  }

  static Manifest read(InputStream in) throws IOException {
    AllButLastLine lines = new AllButLastLine();
    try (JsonParser json = JSON.createParser(new ObservableInputStream(in, lines))) {
      ManifestReader reader = new ManifestReader(json);
      reader.readObject();
      Malformed.unless(!reader.checksum.isEmpty(), "the manifest has no checksum");
      Malformed.unless(lines.endsLine, "the manifest's last line is not ended");
      Malformed.unless(
          lines.sha256().equalsIgnoreCase(reader.checksum), "manifest checksum mismatch");
      return new Manifest(reader.identifier, reader.files, reader.ranges);
    } catch (JsonProcessingException e) {
      throw new Malformed("could not parse backup manifest: " + e.getOriginalMessage());
    } catch (IllegalArgumentException | CharConversionException e) {
      throw new Malformed("could not parse backup manifest: " + e.getMessage());
    }
  }

  private void readObject() throws IOException {
    Malformed.unless(
        json.nextToken() == JsonToken.START_OBJECT
            && "PostgreSQL-Backup-Manifest-Version".equals(json.nextFieldName()),
        "the manifest does not start with its version");
    String version = scalar();
    Malformed.unless(version.matches("[12]"), "unexpected manifest version " + version);
    for (String key; (key = json.nextFieldName()) != null; ) {
      switch (key) {
        case "System-Identifier" -> identifier = OptionalLong.of(Long.parseUnsignedLong(scalar()));
        case "Files" -> readArray(FILE_KEYS, this::addFile);
        case "WAL-Ranges" -> readArray(RANGE_KEYS, this::addRange);
        case "Manifest-Checksum" -> checksum = scalar();
        default -> throw unknown(key);
      }
    }
    Malformed.unless(json.nextToken() == null, "text follows the manifest");
    Malformed.unless(
        version.equals("1") || identifier.isPresent(), "the manifest has no system identifier");
  }

  private void readArray(Set<String> keys, IOConsumer<Map<String, String>> add) throws IOException {
    Malformed.unless(json.nextToken() == JsonToken.START_ARRAY, "the manifest lacks an array");
    while (json.nextToken() == JsonToken.START_OBJECT) {
      Map<String, String> fields = new HashMap<>();
      for (String key; (key = json.nextFieldName()) != null; ) {
        if (!keys.contains(key)) {
          throw unknown(key);
        }
        fields.put(key, scalar());
      }
      add.accept(fields);
    }
    Malformed.unless(json.currentToken() == JsonToken.END_ARRAY, "the manifest lacks an object");
  }

  private void addFile(Map<String, String> fields) throws Malformed {
    String encoded = fields.get("Encoded-Path");
    Malformed.unless(encoded == null || !fields.containsKey("Path"), "a file has two paths");
    String path =
        encoded == null
            ? Names.raw(required(fields, "Path"))
            : new String(HexFormat.of().parseHex(encoded), ISO_8859_1);
    long size = Long.parseLong(required(fields, "Size"));
    ManifestChecksum algorithm = algorithm(fields.getOrDefault("Checksum-Algorithm", "NONE"));
    String sum = fields.getOrDefault("Checksum", "").toLowerCase(Locale.ROOT);
    if (size < 0 || HexFormat.of().parseHex(sum).length * 2 != FileChecksum.hexDigits(algorithm)) {
      throw new Malformed("invalid size or checksum for \"" + Names.text(path) + '"');
    }
    // A chain names each file many times over, and its manifests must fit the heap together.
    if (!Names.isSafe(path) || files.put(path.intern(), new Listed(size, algorithm, sum)) != null) {
      throw new Malformed("unsafe or duplicate path \"" + Names.text(path) + '"');
    }
  }

  private void addRange(Map<String, String> fields) throws Malformed {
    ranges.add(
        new WalRange(
            WalPosition.parse(required(fields, "Timeline"), required(fields, "Start-LSN")),
            WalPosition.parseLsn(required(fields, "End-LSN"))));
  }

  private String scalar() throws IOException {
    JsonToken token = json.nextToken();
    Malformed.unless(token != null && token.isScalarValue(), "the manifest lacks a value");
    return json.getText();
  }

  private static ManifestChecksum algorithm(String name) throws Malformed {
    try {
      return ManifestChecksum.valueOf(name.toUpperCase(Locale.ROOT));
    } catch (IllegalArgumentException unknown) {
      throw new Malformed("unrecognized checksum algorithm \"" + name + '"');
    }
  }

  private static String required(Map<String, String> fields, String key) throws Malformed {
    String value = fields.get(key);
    if (value == null) {
      throw new Malformed("an entry of the manifest lacks its " + key);
    }
    return value;
  }

  private static Malformed unknown(String key) {
    return new Malformed("the manifest has the unknown key \"" + key + '"');
  }

  /** Digests a line only once it is known that another follows. */
  private static final class AllButLastLine extends ObservableInputStream.Observer {
    private final MessageDigest digest = DigestUtils.getSha256Digest();
    private final ByteArrayOutputStream lastLine = new ByteArrayOutputStream();
    private boolean endsLine;

    @Override
    public void data(int value) {
      data(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void data(byte[] bytes, int offset, int length) {
      int end = offset + length;
      int lineStart = end - 1;
      while (lineStart > offset && bytes[lineStart - 1] != '\n') {
        lineStart--;
      }
      if (lineStart > offset || endsLine) {
        digest.update(lastLine.toByteArray());
        digest.update(bytes, offset, lineStart - offset);
        lastLine.reset();
      }
      lastLine.write(bytes, lineStart, end - lineStart);
      endsLine = bytes[end - 1] == '\n';
    }

    String sha256() {
      return HexFormat.of().formatHex(digest.digest());
    }
  }
}
