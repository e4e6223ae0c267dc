package dev.pgleap.sql;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Writes names and literals as pg_restore 18 does. All text here is raw (see {@link Encoding}). */
public final class Quoting {
  /** PostgreSQL 18's keywords, less the unreserved ones. */
  private static final Set<String> KEYWORDS =
      Set.of(
          """
          all analyse analyze and any array as asc asymmetric authorization between bigint binary
          bit boolean both case cast char character check coalesce collate collation column
          concurrently constraint create cross current_catalog current_date current_role
          current_schema current_time current_timestamp current_user dec decimal default
          deferrable desc distinct do else end except exists extract false fetch float for
          foreign freeze from full grant greatest group grouping having ilike in initially inner
          inout int integer intersect interval into is isnull join json json_array json_arrayagg
          json_exists json_object json_objectagg json_query json_scalar json_serialize json_table
          json_value lateral leading least left like limit localtime localtimestamp merge_action
          national natural nchar none normalize not notnull null nullif numeric offset on only or
          order out outer overlaps overlay placing position precision primary real references
          returning right row select session_user setof similar smallint some substring symmetric
          system_user table tablesample then time timestamp to trailing treat trim true union
          unique user using values varchar variadic verbose when where window with xmlattributes
          xmlconcat xmlelement xmlexists xmlforest xmlnamespaces xmlparse xmlpi xmlroot
          xmlserialize xmltable
          """
              .split("\\s"));

  private Quoting() {}

  /** A name, in double quotes only if it needs them. */
  public static String identifier(String name) {
    return isBare(name) ? name : '"' + name.replace("\"", "\"\"") + '"';
  }

  /** A name behind its schema, if it has one. */
  public static String qualified(@Nullable String schema, String name) {
    return schema == null || schema.isEmpty()
        ? identifier(name)
        : identifier(schema) + '.' + identifier(name);
  }

  /** A string literal for a session with the given encoding and standard_conforming_strings. */
  public static String literal(String text, Encoding encoding, boolean standardStrings) {
    StringBuilder quoted = new StringBuilder("'");
    for (int at = 0; at < text.length(); ) {
      char lead = text.charAt(at);
      if (lead == '\'' || (lead == '\\' && !standardStrings)) {
        quoted.append(lead);
      }
      boolean pair =
          encoding.step(lead) == 2 && at + 1 < text.length() && !isQuote(text.charAt(at + 1));
      int next = at + (pair ? 2 : 1);
      quoted.append(text, at, next);
      at = next;
    }
    return quoted.append('\'').toString();
  }

  /** No encoding has a quote as a second byte, so a stray lead byte must not hide one. */
  public static boolean isQuote(int current) {
    return current == '\'' || current == '"';
  }

  private static boolean isBare(String name) {
    for (int at = 0; at < name.length(); at++) {
      char c = name.charAt(at);
      if (!((c >= 'a' && c <= 'z') || c == '_' || (at > 0 && c >= '0' && c <= '9'))) {
        return false;
      }
    }
    return !name.isEmpty() && !KEYWORDS.contains(name);
  }
}
