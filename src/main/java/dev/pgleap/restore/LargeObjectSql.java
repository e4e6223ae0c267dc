package dev.pgleap.restore;

import dev.pgleap.plan.step.EntrySql;
import dev.pgleap.plan.step.Plan;

/** Before version 1.12 large objects had no entries, so their data drops and creates them. */
public final class LargeObjectSql {
  private LargeObjectSql() {}

  public static boolean createdByData(Plan plan) {
    return !plan.toc().header().version().since(12);
  }

  /** The statement that makes room for the object; empty if none is due. */
  public static String unlinkFirst(Plan plan, long oid) {
    return createdByData(plan) && plan.settings().loading().cleans()
        ? EntrySql.unlinkIfExists(Long.toString(oid))
        : "";
  }

  public static String create(long oid) {
    return "pg_catalog.lo_create('" + oid + "')";
  }
}
