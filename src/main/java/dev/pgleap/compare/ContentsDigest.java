package dev.pgleap.compare;

import dev.pgleap.sql.Encoding;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.List;
import org.apache.commons.codec.digest.DigestUtils;

/** The size and SHA-256 of a large object or a long value, which stand in for it. */
final class ContentsDigest {
  /** Large objects are compared as the rows of a table with these columns. */
  static final List<String> COLUMNS = List.of("oid", "bytes", "sha256");

  private final MessageDigest sha256 = DigestUtils.getSha256Digest();
  private long size;

  void add(ByteBuffer bytes) {
    size += bytes.remaining();
    sha256.update(bytes);
  }

  /** Ends the digest. */
  String hex() {
    return HexFormat.of().formatHex(sha256.digest());
  }

  void writeRow(long oid, RowSet.Writer rows) throws IOException {
    byte[] row = (oid + "\t" + size + '\t' + hex()).getBytes(Encoding.RAW);
    rows.add(row, row.length);
  }
}
