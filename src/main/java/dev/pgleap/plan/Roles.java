package dev.pgleap.plan;

import dev.pgleap.api.RestoreFlag;
import dev.pgleap.plan.target.ObjectClass;
import dev.pgleap.plan.target.Snippets;
import dev.pgleap.sql.Quoting;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Predicate;

/** The roles that entries name. Names are raw. */
public final class Roles {
  private Roles() {}

  /** The owners, grantees, grantors and other roles of the entries, in order of name. */
  public static SortedSet<String> needed(Toc toc, List<TocEntry> entries) {
    return needed(toc, entries, entry -> true);
  }

  /** The roles without which a statement of the plan fails. */
  public static SortedSet<String> needed(Plan plan) {
    boolean actsAsOwner = plan.has(RestoreFlag.USE_SET_SESSION_AUTHORIZATION);
    return needed(
        plan.toc(),
        plan.steps().stream().map(Step::entry).toList(),
        entry -> !plan.has(RestoreFlag.NO_OWNER) && (actsAsOwner || canBeHandedOver(entry)));
  }

  /** Whether a restore gives the entry's object to its owner, unless told not to. */
  public static boolean canBeHandedOver(TocEntry entry) {
    String drop = entry.dropStatement();
    return drop != null && !drop.isEmpty() && entry.owner() != null && !entry.owner().isEmpty();
  }

  /** The server reserves such names for its own roles. */
  public static boolean isPredefined(String role) {
    return role.startsWith("pg_");
  }

  /** Creates the role, without login, unless it exists. */
  public static String creation(Toc toc, String role) {
    return Snippets.block(
        "IF NOT %s THEN\n  CREATE ROLE %s NOLOGIN;\nEND IF;"
            .formatted(ObjectClass.ROLE.named(role).exists(toc), Quoting.identifier(role)));
  }

  private static SortedSet<String> needed(
      Toc toc, List<TocEntry> entries, Predicate<TocEntry> ownerCounts) {
    SortedSet<String> roles = new TreeSet<>();
    for (TocEntry entry : entries) {
      if (entry.owner() != null && ownerCounts.test(entry)) {
        roles.add(entry.owner());
      }
      switch (entry.kind()) {
        case ACL, ACL_LANGUAGE, DEFAULT_ACL, POLICY, USER_MAPPING, DATABASE_PROPERTIES ->
            SqlText.of(toc, entry).statements().forEach(sql -> addNamed(sql, roles));
        default -> {}
      }
    }
    roles.removeAll(Set.of("", "public"));
    return roles;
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
