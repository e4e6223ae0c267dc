package dev.pgleap.toc;

import dev.pgleap.api.CorruptArchiveException;
import java.util.List;

/** The entries that say how to read all the others, which therefore must make sense. */
final class Settings {
  /** PostgreSQL's encodings; the last line has the names of releases before 8.1. */
  private static final List<String> ENCODINGS =
      List.of(
          """
          UTF8 SQL_ASCII LATIN1 LATIN2 LATIN3 LATIN4 LATIN5 LATIN6 LATIN7 LATIN8 LATIN9 LATIN10 \
          WIN866 WIN874 WIN1250 WIN1251 WIN1252 WIN1253 WIN1254 WIN1255 WIN1256 WIN1257 WIN1258 \
          ISO_8859_5 ISO_8859_6 ISO_8859_7 ISO_8859_8 KOI8R KOI8U MULE_INTERNAL EUC_CN EUC_JP \
          EUC_JIS_2004 EUC_KR EUC_TW SJIS SHIFT_JIS_2004 BIG5 GBK GB18030 UHC JOHAB \
          UNICODE WIN ALT TCVN KOI8\
          """
              .split(" "));

  private Settings() {}

  /** The quoted value in a SET statement, or nothing. */
  static String value(String sql) {
    String[] pieces = sql.split("'", 3);
    return pieces.length == 3 ? pieces[1] : "";
  }

  static void check(TocEntry entry, FieldReader fields) throws CorruptArchiveException {
    boolean valid =
        switch (entry.kind()) {
          case ENCODING -> ENCODINGS.contains(value(entry.definition()));
          case STDSTRINGS -> List.of("on", "off").contains(value(entry.definition()));
          default -> true;
        };
    if (!valid) {
      throw fields.damaged("invalid " + entry.description() + " item");
    }
  }
}
