package dev.pgleap.rows.binary;

import dev.pgleap.rows.value.ArrayText;
import dev.pgleap.rows.value.ValueText;
import org.jspecify.annotations.Nullable;

/** Writes the values of one column in their binary form. For one thread at a time. */
abstract class ValueEncoder {
  static ValueEncoder of(ColumnType type, int serverVersion) {
    if (type instanceof ColumnType.Array array) {
      return new ArrayEncoder(of(array.element(), serverVersion), array.elementOid());
    }
    return new ScalarEncoder(((ColumnType.Scalar) type).type(), serverVersion);
  }

  /** Writes a value, or NULL, behind its length; false if the text was not accepted. */
  final boolean write(@Nullable ValueText text, BinaryRows out) {
    if (text == null) {
      out.putInt(-1);
      return true;
    }
    int lengthAt = out.reserve(Integer.BYTES);
    writeContents(text, out);
    out.setInt(lengthAt, out.size() - lengthAt - Integer.BYTES);
    return text.isAccepted();
  }

  abstract void writeContents(ValueText text, BinaryRows out);

  private static final class ArrayEncoder extends ValueEncoder {
    private final ArrayText array = new ArrayText();
    private final ValueEncoder elements;
    private final int elementOid;

    ArrayEncoder(ValueEncoder elements, int elementOid) {
      this.elements = elements;
      this.elementOid = elementOid;
    }

    @Override
    void writeContents(ValueText text, BinaryRows out) {
      if (!array.parse(text)) {
        return;
      }
      out.putInt(array.dimensions());
      out.putInt(0); // The flag for NULLs, which the server works out for itself.
      out.putInt(elementOid);
      for (int dimension = 0; dimension < array.dimensions(); dimension++) {
        out.putInt(array.length(dimension));
        out.putInt(array.lowerBound(dimension));
      }
      for (int index = 0; index < array.count(); index++) {
        text.require(elements.write(array.element(index), out));
      }
    }
  }
}
