package dev.pgleap.plan.target;

import dev.pgleap.catalog.ObjectName;
import org.jspecify.annotations.Nullable;

/**
 * Something in the target that dropping a table takes along or is stopped by. Text is raw.
 *
 * @param name null if it is of no class that a table's restore brings back
 * @param description as the server identifies it, such as {@code index public.by_day}
 * @param table the table that it is on or under, where the kind says so
 */
public record AffectedObject(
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
    /** The rows of {@code table}, a dropped table or materialized view. */
    ROWS,
    /** A view or routine that rests on the dropped relations, directly or not. */
    DEPENDENT,
    /** A schema that stays, and loses all that it holds. */
    EMPTIED,
    /** What such a schema holds beside tables and views. The detail is the SQL that drops it. */
    CONTENT,
    /** Anything else in the way, such as another table's column. It is never dropped. */
    OUTSIDER,
    /** A part that goes with a dropped relation or a dependent. */
    OTHER
  }
}
