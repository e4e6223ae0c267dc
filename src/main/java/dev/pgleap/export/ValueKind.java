package dev.pgleap.export;

import dev.pgleap.api.ColumnType;

/** What a column's values are to JSON and to a spreadsheet. */
enum ValueKind {
  NUMBER,
  BOOLEAN,
  JSON,
  TEXT;

  static ValueKind of(ColumnType type) {
    return switch (type.array() ? ColumnType.Kind.TEXT : type.kind()) {
      case SMALLINT, INTEGER, BIGINT, REAL, DOUBLE, DECIMAL -> NUMBER;
      case BOOLEAN -> BOOLEAN;
      case JSON -> JSON;
      default -> TEXT;
    };
  }

  /** Whether a value of a {@link #NUMBER} column is written in digits, unlike NaN or -Infinity. */
  static boolean isFinite(byte[] value, int length) {
    for (int at = 0; at < length; at++) {
      byte c = value[at];
      if ((c < '0' || c > '9') && c != '.' && c != '-' && c != '+' && c != 'e') {
        return false;
      }
    }
    return length > 0;
  }
}
