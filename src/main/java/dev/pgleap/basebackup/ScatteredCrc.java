package dev.pgleap.basebackup;

import java.nio.ByteBuffer;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;

/**
 * The CRC-32C of a file whose pieces come in any order, each once. A CRC is linear: the whole is
 * the sum of the pieces' CRCs, each multiplied by x to the number of bits that follow the piece.
 */
final class ScatteredCrc {
  /** Polynomials have their lowest power in the highest bit. */
  private static final int POLYNOMIAL = 0x82F63B78;

  /** At n, the factor for 2^n following bytes. */
  private static final int[] SHIFTS =
      IntStream.iterate(1 << 23, shift -> multiply(shift, shift)).limit(Long.SIZE).toArray();

  private final long length;
  private int sum;

  ScatteredCrc(long length) {
    this.length = length;
  }

  /** Leaves the buffer's position alone. */
  void add(long position, ByteBuffer piece) {
    CRC32C crc = new CRC32C();
    crc.update(piece.duplicate());
    int term = (int) crc.getValue();
    for (long after = length - position - piece.remaining(); after != 0; after &= after - 1) {
      term = multiply(term, SHIFTS[Long.numberOfTrailingZeros(after)]);
    }
    sum ^= term;
  }

  int value() {
    return sum;
  }

  private static int multiply(int left, int right) {
    int product = 0;
    int addend = right;
    for (int bits = left; bits != 0; bits <<= 1) {
      product ^= addend & (bits >> 31);
      addend = (addend >>> 1) ^ (POLYNOMIAL & -(addend & 1));
    }
    return product;
  }
}
