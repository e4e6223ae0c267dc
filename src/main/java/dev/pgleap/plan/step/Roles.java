package dev.pgleap.plan.step;

import dev.pgleap.catalog.SqlText;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/** The roles that entries name. Names are raw. */
public final class Roles {
  private Roles() {}

  /** The owners, grantees, grantors and other roles of the entries, in order of name. */
  public static SortedSet<String> needed(Toc toc, List<TocEntry> entries) {
    SortedSet<String> roles = new TreeSet<>();
    entries.forEach(entry -> add(toc, entry, true, roles));
    return roles;
  }

  /** The roles without which a statement of the plan fails. */
  public static SortedSet<String> needed(Plan plan) {
    SortedSet<String> roles = new TreeSet<>();
    for (Step.OfEntry step : plan.entrySteps()) {
      boolean setsOwner = step instanceof Step.Define define && define.setsOwner();
      add(plan.toc(), step.entry(), setsOwner || plan.settings().identity().actsAsOwner(), roles);
    }
    return roles;
  }

  /** The server reserves such names for its own roles. */
  public static boolean isPredefined(String role) {
    return role.startsWith("pg_");
  }

  private static void add(Toc toc, TocEntry entry, boolean withOwner, Set<String> roles) {
    if (entry.owner() != null && withOwner) {
      roles.add(entry.owner());
    }
    switch (entry.kind()) {
      case ACL, ACL_LANGUAGE, DEFAULT_ACL, POLICY, USER_MAPPING, DATABASE_PROPERTIES ->
          SqlText.of(toc, entry).statements().forEach(sql -> addNamed(sql, roles));
      default -> {}
    }
    roles.removeAll(Set.of("", "public"));
  }

  private static void addNamed(SqlText sql, Set<String> roles) {
    List<Integer> lists = new ArrayList<>();
    if (sql.is(0, "alter", "role")) {
      lists.add(2);
    } else if (sql.is(0, "set", "session", "authorization")) {
      lists.add(3);
    } else if (sql.is(0, "create", "user", "mapping", "for")) {
      lists.add(4);
    } else if (!sql.is(0, "alter", "database")) {
      lists.addAll(List.of(sql.after("for", "role"), sql.after("to"), sql.after("from")));
    }
    for (int list : lists) {
      for (int at : sql.nameList(sql.is(list, "group") ? list + 1 : list)) {
        roles.add(sql.get(at).value());
      }
    }
  }
}
