package dev.pgleap.rows.value;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Parses an array, such as {@code [0:1]={"a b",NULL}}, into its shape and the text of its elements,
 * and holds the last one. The delimiter must be a comma.
 */
public final class ArrayText {
  private static final int MAX_DIMENSIONS = 6;

  private final int[] lengths = new int[MAX_DIMENSIONS];
  private final int[] lowerBounds = new int[MAX_DIMENSIONS];
  private final ValueText element = new ValueText();
  private int dimensions;
  private int count;

  /** The elements without quotes and escapes, end to end. */
  private byte[] contents = new byte[0];

  /** Where each element starts in the contents. NULL has a length of -1. */
  private int[] starts = new int[16];

  private int[] sizes = new int[16];
  private int filled;

  /** Returns whether the text is accepted. */
  public boolean parse(ValueText text) {
    dimensions = 0;
    count = 0;
    filled = 0;
    if (text.take("{}")) {
      return text.isAccepted();
    }
    if (contents.length < text.remaining()) {
      contents = new byte[2 * text.remaining()];
    }
    Arrays.fill(lengths, 0);
    Arrays.fill(lowerBounds, 1);
    int bounded = takeBounds(text);
    while (dimensions < Math.min(MAX_DIMENSIONS, text.remaining())
        && text.bytes()[text.position() + dimensions] == '{') {
      dimensions++;
    }
    text.require(dimensions > 0 && (bounded == 0 || bounded == dimensions));
    if (dimensions > 0) {
      takeDimension(text, 0);
    }
    return text.isAccepted();
  }

  /** Zero for the empty array. */
  public int dimensions() {
    return dimensions;
  }

  public int length(int dimension) {
    return lengths[dimension];
  }

  public int lowerBound(int dimension) {
    return lowerBounds[dimension];
  }

  /** The number of elements in all dimensions. */
  public int count() {
    return count;
  }

  /** Null for NULL; otherwise valid until the next call. */
  public @Nullable ValueText element(int index) {
    int start = starts[index];
    return sizes[index] < 0 ? null : element.view(contents, start, start + sizes[index]);
  }

  private int takeBounds(ValueText text) {
    int bounded = 0;
    for (; bounded < MAX_DIMENSIONS && text.take('['); bounded++) {
      long lower = Numbers.integer(text, Integer.MIN_VALUE, Integer.MAX_VALUE);
      text.expect(':');
      long upper = Numbers.integer(text, lower, Integer.MAX_VALUE - 1L);
      text.expect(']');
      text.require(upper - lower < text.remaining());
      lowerBounds[bounded] = (int) lower;
      lengths[bounded] = (int) (upper - lower + 1);
    }
    text.require(bounded == 0 || text.take('='));
    return bounded;
  }

  private void takeDimension(ValueText text, int dimension) {
    text.expect('{');
    int length = 0;
    do {
      if (dimension + 1 < dimensions) {
        takeDimension(text, dimension + 1);
      } else {
        takeElement(text);
      }
      length++;
    } while (text.take(','));
    text.expect('}');
    text.require(lengths[dimension] == 0 || lengths[dimension] == length);
    lengths[dimension] = length;
  }

  private void takeElement(ValueText text) {
    if (count == starts.length) {
      starts = Arrays.copyOf(starts, 2 * count);
      sizes = Arrays.copyOf(sizes, 2 * count);
    }
    int start = filled;
    boolean isNull = false;
    if (text.take('"')) {
      while (text.remaining() > 0 && text.peek() != '"') {
        text.take('\\');
        contents[filled++] = (byte) text.next();
      }
      text.expect('"');
    } else {
      for (int next; (next = text.peek()) != ',' && next != '}' && next != 0; text.skip(1)) {
        boolean isSpace = next == ' ' || (next >= '\t' && next <= '\r');
        text.require(!isSpace && next != '"' && next != '\\' && next != '{');
        contents[filled++] = (byte) next;
      }
      text.require(filled > start);
      isNull = filled - start == 4 && spellsNull(start);
    }
    starts[count] = start;
    sizes[count++] = isNull ? -1 : filled - start;
  }

  /** The server takes the word in any case. */
  private boolean spellsNull(int start) {
    return (contents[start] | 0x20) == 'n'
        && (contents[start + 1] | 0x20) == 'u'
        && (contents[start + 2] | 0x20) == 'l'
        && (contents[start + 3] | 0x20) == 'l';
  }
}
