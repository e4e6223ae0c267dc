package dev.pgleap.export;

import dev.pgleap.api.ColumnType;
import dev.pgleap.api.ColumnType.Kind;
import dev.pgleap.catalog.SqlText;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Tells what values are from a type's name as pg_dump spells it. For one thread at a time. */
final class ColumnTypes {
  private static final Pattern NUMERIC =
      Pattern.compile("numeric\\((\\d{1,4})(?:, ?(-?\\d{1,4}))?\\)");

  /** Types whose arrays have another delimiter than the comma. */
  private static final Set<String> OTHER_DELIMITER = Set.of("box", "geometry", "geography");

  /** Types of extensions whose arrays are known to have commas. */
  private static final Set<String> COMMA = Set.of("citext", "hstore", "ltree");

  private final Toc toc;
  private @Nullable Map<List<String>, SqlText> definitions;

  ColumnTypes(Toc toc) {
    this.toc = toc;
  }

  /** Takes a raw type in which domains are resolved. */
  ColumnType of(String type) {
    boolean array = type.endsWith("[]");
    String element = array ? type.substring(0, type.length() - 2) : type;
    if (element.endsWith("[]")) {
      return ColumnType.TEXT;
    }
    String plain = element.replace("\"", "");
    Matcher numeric = NUMERIC.matcher(plain);
    if (numeric.matches()) {
      // Since PostgreSQL 15 the scale may be negative, or above the precision.
      int scale = numeric.group(2) == null ? 0 : Integer.parseInt(numeric.group(2));
      int digits = Integer.parseInt(numeric.group(1)) - Math.min(0, scale);
      return new ColumnType(Kind.DECIMAL, Math.max(digits, scale), Math.max(0, scale), array);
    }
    Kind kind = builtIn(plain.replaceFirst("\\(.*\\)", ""));
    if (kind != null) {
      return new ColumnType(kind, 0, 0, array);
    }
    List<String> name = new SqlText(toc, element).name(0);
    SqlText definition = definitions().get(name);
    boolean isEnum = definition != null && definition.after("as", "enum") >= 0;
    return new ColumnType(
        isEnum ? Kind.ENUM : Kind.TEXT, 0, 0, array && hasCommas(name, definition));
  }

  private static @Nullable Kind builtIn(String name) {
    return switch (name) {
      case "boolean" -> Kind.BOOLEAN;
      case "smallint" -> Kind.SMALLINT;
      case "integer" -> Kind.INTEGER;
      case "bigint", "oid" -> Kind.BIGINT;
      case "real" -> Kind.REAL;
      case "double precision" -> Kind.DOUBLE;
      case "numeric" -> Kind.DECIMAL;
      case "date" -> Kind.DATE;
      case "time without time zone" -> Kind.TIME;
      case "timestamp without time zone" -> Kind.TIMESTAMP;
      case "timestamp with time zone" -> Kind.TIMESTAMPTZ;
      case "uuid" -> Kind.UUID;
      case "bytea" -> Kind.BINARY;
      case "json", "jsonb" -> Kind.JSON;
      case "text", "character varying", "character" -> Kind.TEXT;
      default -> null;
    };
  }

  /** An array that is cut at the wrong character could still look sound, so a doubt means no. */
  private static boolean hasCommas(List<String> name, @Nullable SqlText definition) {
    if (definition != null) {
      return !definition.contains("delimiter", "=");
    }
    return name.size() == 1
        ? !OTHER_DELIMITER.contains(name.get(0))
        : name.size() == 2 && COMMA.contains(name.get(1));
  }

  private Map<List<String>, SqlText> definitions() {
    if (definitions == null) {
      definitions = new HashMap<>();
      for (TocEntry entry : toc.entries()) {
        if (entry.kind() == EntryKind.TYPE) {
          SqlText sql = SqlText.of(toc, entry);
          definitions.put(sql.name(sql.after("create", "type")), sql);
        }
      }
    }
    return definitions;
  }
}
