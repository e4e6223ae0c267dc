package dev.pgleap.rows.binary;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.rows.value.ValueType;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class CommonValuesTest {
  private final Random random = new Random(1);

  @Test
  void decimalsRoundAsTheJdkRoundsThem() {
    for (int round = 0; round < 20_000; round++) {
      long digits = random.nextLong() >> random.nextInt(Long.SIZE);
      String text = BigDecimal.valueOf(digits, random.nextInt(17)).toPlainString();
      assertThat(encode(ValueType.DOUBLE, text).getDouble()).isEqualTo(Double.parseDouble(text));
      assertThat(encode(ValueType.REAL, text).getFloat()).isEqualTo(Float.parseFloat(text));
    }
    assertThat(encode(ValueType.DOUBLE, "-0").getLong()).isEqualTo(Long.MIN_VALUE);
  }

  @Test
  void aRealNearTheMiddleOfTwoIsRoundedOnce() {
    int wrongIfRoundedTwice = 0;
    for (int round = 0; round < 5000; round++) {
      float below = 1 + 8 * random.nextFloat();
      double middle = ((double) below + Math.nextUp(below)) / 2;
      String text = new BigDecimal(middle).round(new MathContext(15)).toPlainString();
      assertThat(encode(ValueType.REAL, text).getFloat()).isEqualTo(Float.parseFloat(text));
      wrongIfRoundedTwice += (float) Double.parseDouble(text) == Float.parseFloat(text) ? 0 : 1;
    }
    assertThat(wrongIfRoundedTwice).isPositive();
  }

  @Test
  void integersKeepToTheirRange() {
    assertThat(encode(ValueType.SMALLINT, "32767").getShort()).isEqualTo(Short.MAX_VALUE);
    assertThat(encode(ValueType.SMALLINT, "-32768").getShort()).isEqualTo(Short.MIN_VALUE);
    assertThat(encode(ValueType.INTEGER, "-2147483647").getInt()).isEqualTo(-Integer.MAX_VALUE);
    for (String text : List.of("32768", "-32769", "", "-", "1.", "1.0", "1 ")) {
      assertThat(encode(ValueType.SMALLINT, text)).as(text).isNull();
    }
    assertThat(encode(ValueType.INTEGER, "2147483648")).isNull();
    assertThat(encode(ValueType.BIGINT, "18446744073709551617")).isNull();
  }

  @Test
  void textOfEveryShortLengthIsKept() {
    for (int length = 0; length <= 10; length++) {
      String text = "abcdefghij".substring(0, length);
      assertThat(US_ASCII.decode(encode(ValueType.TEXT, text)).toString()).isEqualTo(text);
    }
  }

  /** The value's bytes, or null if its row must go as text. */
  private static ByteBuffer encode(ValueType type, String text) {
    byte[] row = (text + "\n").getBytes(US_ASCII);
    BinaryRows out = new BinaryRows();
    RowEncoder encoder = new RowEncoder(List.of(new ColumnType.Scalar(type)), 18_00_00);
    if (encoder.encode(Arrays.copyOf(row, row.length + RowEncoder.PADDING), 0, out) < 0) {
      return null;
    }
    ByteBuffer value = ByteBuffer.wrap(out.bytes(), Short.BYTES, out.size() - Short.BYTES);
    int length = value.getInt();
    assertThat(value.remaining()).isEqualTo(length);
    return value;
  }
}
