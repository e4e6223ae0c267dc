package dev.pgleap.api;

import java.util.List;
import java.util.Optional;

/** A table's columns and keys. Only pgleap implements this interface and its members. */
public interface TableInfo {
  /** {@return the columns in the table's order, inherited and generated ones included} */
  List<Column> columns();

  /** {@return the primary key, unique constraints and foreign keys that the archive gives it} */
  List<Key> keys();

  /** One column. */
  interface Column {
    /** {@return the name, without quotes} */
    String name();

    /** {@return the type as pg_dump spells it; empty if the archive lacks the definition} */
    Optional<String> sqlType();

    /** {@return the same, with a domain of the archive replaced by its base type} */
    Optional<String> baseType();

    /** {@return what the values are read as} */
    ColumnType type();

    /** {@return whether the server computes the values, which a dump then leaves out} */
    boolean generated();
  }

  /** One constraint that is a key. */
  interface Key {
    /** The kinds of key. */
    enum Kind {
      /** PRIMARY KEY. */
      PRIMARY,
      /** UNIQUE. */
      UNIQUE,
      /** FOREIGN KEY. */
      FOREIGN
    }

    /** {@return the constraint's name} */
    String name();

    /** {@return the kind of key} */
    Kind kind();

    /** {@return the names of its columns, in the key's order} */
    List<String> columns();

    /** {@return the table that a foreign key points at, as schema.table with SQL quoting} */
    Optional<String> referencedTable();

    /** {@return the columns that a foreign key points at; none for another key} */
    List<String> referencedColumns();
  }
}
