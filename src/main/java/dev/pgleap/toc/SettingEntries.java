package dev.pgleap.toc;

import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.sql.EncodingNames;
import java.util.List;

/** The entries that say how to read all the others, which therefore must make sense. */
final class SettingEntries {
  private SettingEntries() {}

  /** The quoted value in a SET statement, or nothing. */
  static String value(String sql) {
    String[] pieces = sql.split("'", 3);
    return pieces.length == 3 ? pieces[1] : "";
  }

  static void check(TocEntry entry, FieldReader fields) throws CorruptArchiveException {
    boolean valid =
        switch (entry.kind()) {
          case ENCODING -> EncodingNames.official(value(entry.definition())).isPresent();
          case STDSTRINGS -> List.of("on", "off").contains(value(entry.definition()));
          default -> true;
        };
    if (!valid) {
      throw fields.damaged("invalid " + entry.description() + " item");
    }
  }
}
