package dev.pgleap.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.rows.binary.BinaryRows;
import dev.pgleap.rows.binary.ColumnType;
import dev.pgleap.rows.binary.RowEncoder;
import dev.pgleap.rows.value.Bytes;
import dev.pgleap.rows.value.Decimals;
import dev.pgleap.rows.value.ValueText;
import dev.pgleap.rows.value.ValueType;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/** The parsers behind binary COPY. The JDK's own parsers judge the values that they know. */
final class ValueTargets {
  private ValueTargets() {}

  @FuzzTarget(
      examples = {
        "-9223372036854775808",
        "12.50",
        "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11",
        "1.5e-07",
        "2024-02-29",
        "0044-03-15 01:02:03.5+05:30 BC",
        "-1 years +2 days 03:04:05",
        "\\\\x00ff1234ab",
        "[0:1][1:1]={{\"1\"},{NULL}}",
        "a\\tb"
      })
  static void values(byte[] input, Path folder) {
    String text = new String(input, ISO_8859_1).split("\n", 2)[0];
    for (ValueType type : ValueType.values()) {
      ColumnType scalar = new ColumnType.Scalar(type);
      encode(text, new ColumnType.Array(scalar, 1));
      ByteBuffer value = encode(text, scalar);
      if (value != null && !text.equals("\\N") && !text.matches(".*(nfinity|NaN|BC)")) {
        check(type, text, value);
      }
    }
    checkExtracted(text);
  }

  /** The parsers that only extraction uses. */
  private static void checkExtracted(String text) {
    ValueText view = new ValueText();
    long unscaled =
        Decimals.unscaled(view.view(text.getBytes(ISO_8859_1), 0, text.length()), 18, 4);
    if (view.isAccepted()) {
      assertThat(BigDecimal.valueOf(unscaled, 4)).isEqualByComparingTo(text);
    }
    BigDecimal exact = Decimals.exact(view.view(text.getBytes(ISO_8859_1), 0, text.length()));
    if (view.isAccepted()) {
      assertThat(exact).isEqualTo(new BigDecimal(text));
    }
    int length = Bytes.byteaInPlace(view.view(text.getBytes(ISO_8859_1), 0, text.length()));
    if (view.isAccepted()) {
      assertThat(new String(view.bytes(), 0, length, ISO_8859_1))
          .isEqualTo(
              text.startsWith("\\x")
                  ? new String(HexFormat.of().parseHex(text.substring(2)), ISO_8859_1)
                  : PlainCopyText.unescape(text));
    }
  }

  private static void check(ValueType type, String text, ByteBuffer value) {
    switch (type) {
      case BIGINT -> assertThat(value.getLong()).isEqualTo(Long.parseLong(text));
      case REAL -> assertThat(value.getFloat()).isEqualTo(Float.parseFloat(text));
      case DOUBLE -> assertThat(value.getDouble()).isEqualTo(Double.parseDouble(text));
      case NUMERIC -> assertThat(numeric(value)).isEqualTo(new BigDecimal(text));
      case DATE -> {
        int[] parts = Stream.of(text.split("-", -1)).mapToInt(Integer::parseInt).toArray();
        LocalDate date = LocalDate.of(parts[0], parts[1], parts[2]);
        assertThat(value.getInt())
            .isEqualTo(ChronoUnit.DAYS.between(LocalDate.of(2000, 1, 1), date));
      }
      case UUID -> assertThat(new UUID(value.getLong(), value.getLong())).hasToString(text);
      case BYTEA ->
          assertThat(value).isEqualTo(ByteBuffer.wrap(HexFormat.of().parseHex(text.substring(3))));
      case TEXT ->
          assertThat(ISO_8859_1.decode(value).toString()).isEqualTo(PlainCopyText.unescape(text));
      default -> {}
    }
  }

  /** The value's bytes, or null if the row is left to text. */
  private static ByteBuffer encode(String text, ColumnType type) {
    byte[] row = (text + '\n' + " ".repeat(RowEncoder.PADDING)).getBytes(ISO_8859_1);
    BinaryRows out = new BinaryRows();
    int end = new RowEncoder(List.of(type), 18_00_00).encode(row, 0, out);
    assertThat(end).isEqualTo(out.size() == 0 ? -1 : text.length() + 1);
    int header = Short.BYTES + Integer.BYTES;
    return end < 0 ? null : ByteBuffer.wrap(out.bytes(), header, out.size() - header);
  }

  private static BigDecimal numeric(ByteBuffer value) {
    int groups = value.getShort();
    int weight = value.getShort();
    boolean negative = value.getShort() != 0;
    int scale = value.getShort();
    BigDecimal sum = BigDecimal.ZERO;
    for (int group = 0; group < groups; group++) {
      sum = sum.add(BigDecimal.valueOf(value.getShort()).scaleByPowerOfTen(4 * (weight - group)));
    }
    return (negative ? sum.negate() : sum).setScale(scale);
  }
}
