package dev.pgleap.plan.target;

import dev.pgleap.catalog.ObjectName;

/**
 * One thing that a server says of a relation or of a part of it. Text is raw.
 *
 * @param object as the server identifies it, such as {@code index public.by_day}
 * @param aspect such as {@code the default}; empty for the object itself
 * @param replay SQL that makes the server parse and store this value anew, at any cost to the
 *     relation; empty if the value holds no expression
 */
public record Definition(
    Kind kind, ObjectName relation, String object, String aspect, String value, String replay) {

  public enum Kind {
    /** Must stay as it is. That it comes back, where it was dropped, is what a restore is for. */
    PLAIN,
    /** Decides who sees the rows, so it must not come back unasked either. */
    ACCESS,
    /** Follows from another definition, which speaks for it. */
    IMPLIED,
    /** The aspect is a role, and the value lists its privileges. */
    PRIVILEGES,
    OWNER
  }

  /** For people, and unique among the definitions of a database. */
  public String title() {
    if (kind == Kind.PRIVILEGES) {
      return "the privileges of " + aspect + " on " + object;
    }
    return aspect.isEmpty() ? object : aspect + " of " + object;
  }
}
