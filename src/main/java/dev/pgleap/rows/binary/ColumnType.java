package dev.pgleap.rows.binary;

import dev.pgleap.rows.value.ValueType;

/** A column's type in the target, with its domains resolved. */
public sealed interface ColumnType {
  record Scalar(ValueType type) implements ColumnType {}

  /** The binary form names the element's type, which may be a domain, by its OID. */
  record Array(ColumnType element, int elementOid) implements ColumnType {}
}
