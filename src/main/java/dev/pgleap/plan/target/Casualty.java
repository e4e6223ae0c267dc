package dev.pgleap.plan.target;

import org.jspecify.annotations.Nullable;

/**
 * Something in the target that dropping a table takes along or is stopped by. Text is raw.
 *
 * @param name null if it is of no class that a table's restore brings back
 * @param description as the server identifies it, such as {@code index public.by_day}
 * @param table the table that it is on or under, where the kind says so
 */
public record Casualty(
    Kind kind, @Nullable ObjectName name, String description, ObjectName table, String detail) {

  public enum Kind {
    /** A relation to be dropped, or a partition of one. The detail is its {@code relkind}. */
    DROPPED,
    /** An index that comes and goes with a constraint, or with an index of the parent. */
    IMPLIED,
    SEQUENCE,
    /** An owned sequence that something outside the dropped tables uses too. */
    SHARED_SEQUENCE,
    /** On a table that stays. The detail is its definition. */
    INCOMING_KEY,
    /** A dropped relation's place under {@code table}. */
    PARENT,
    /** Of {@code table}. The detail is its name. */
    COLUMN,
    OTHER
  }
}
