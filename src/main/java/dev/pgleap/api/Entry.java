package dev.pgleap.api;

import java.util.List;
import java.util.Optional;

/** One item of an archive's table of contents. Only pgleap implements this interface. */
public interface Entry {
  /** {@return the dump ID, which is unique in the archive and starts the entry's listing line} */
  int id();

  /** {@return the kind as pg_dump spells it, such as {@code TABLE} or {@code TABLE DATA}} */
  String type();

  /** {@return the schema, for an object that is in one} */
  Optional<String> schema();

  /** {@return the name, without quotes or schema} */
  String name();

  /** {@return schema and name with SQL quoting, the form in which methods take a table's name} */
  String qualifiedName();

  /** {@return the owning role, for an object that has one} */
  Optional<String> owner();

  /** {@return the part of the dump that the entry belongs to} */
  Section section();

  /** {@return the SQL that creates the object; empty for rows} */
  String definition();

  /** {@return the IDs of the entries that this one needs; some may be absent from the archive} */
  List<Integer> dependencies();

  /** {@return whether rows or large objects are stored for this entry} */
  boolean hasData();
}
