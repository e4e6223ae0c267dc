package dev.pgleap.restore.merge;

import dev.pgleap.catalog.ObjectName;

/** A live foreign key, from the table that has it to the one that it refers to. */
record ForeignKey(
    String name, ObjectName from, ObjectName to, Action onDelete, Action onUpdate, Match match) {
  enum Action {
    NONE,
    CASCADE,
    SET_NULL,
    SET_DEFAULT;

    /** Takes the letter of {@code pg_constraint}. */
    static Action of(String code) {
      return switch (code) {
        case "c" -> CASCADE;
        case "n" -> SET_NULL;
        case "d" -> SET_DEFAULT;
        default -> NONE;
      };
    }

    /** Whether referring rows stay, and lose their reference. */
    boolean unlinks() {
      return this == SET_NULL || this == SET_DEFAULT;
    }
  }
}
