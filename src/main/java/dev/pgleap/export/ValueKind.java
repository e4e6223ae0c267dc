package dev.pgleap.export;

/** What a column's values are to JSON and to a spreadsheet. */
enum ValueKind {
  NUMBER,
  BOOLEAN,
  JSON,
  TEXT;

  /** Takes a type as the catalog gives it, in quotes if pg_dump was told to quote all names. */
  static ValueKind of(String type) {
    return switch (type.replace("\"", "").replaceFirst("\\(.*\\)", "")) {
      case "smallint", "integer", "bigint", "real", "double precision", "oid", "numeric" -> NUMBER;
      case "boolean" -> BOOLEAN;
      case "json", "jsonb" -> JSON;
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
