package dev.pgleap.plan.table;

import dev.pgleap.catalog.ObjectName;

/** That the target has, or lacks, an object. */
record Condition(ObjectName object, boolean exists) {
  static Condition has(ObjectName object) {
    return new Condition(object, true);
  }

  static Condition lacks(ObjectName object) {
    return new Condition(object, false);
  }

  Condition negated() {
    return new Condition(object, !exists);
  }
}
