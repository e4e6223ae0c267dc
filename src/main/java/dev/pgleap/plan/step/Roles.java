package dev.pgleap.plan.step;

import dev.pgleap.api.PgleapException;
import dev.pgleap.catalog.SqlText;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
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

  /** The roles that a restore acts for: owners, grantors and those with default privileges. */
  public static SortedSet<String> actedFor(Plan plan) {
    SortedSet<String> roles = new TreeSet<>();
    for (Step.OfEntry step : plan.entrySteps()) {
      TocEntry entry = step.entry();
      if (step instanceof Step.Define define && define.setsOwner()) {
        roles.add(Objects.requireNonNull(entry.owner()));
      }
      if (step.pass() == Pass.ACL) {
        for (SqlText sql : SqlText.of(plan.toc(), entry).statements()) {
          int at = Math.max(sql.after("for", "role"), sql.after("set", "session", "authorization"));
          roles.add(sql.get(at).value());
        }
      }
    }
    roles.remove("");
    return roles;
  }

  /** A role's name as the user typed it, in the archive's encoding. */
  public static String raw(Toc toc, String role) throws PgleapException {
    return toc.encoding()
        .raw(role)
        .orElseThrow(
            () ->
                new PgleapException(
                    "the archive's encoding, %s, cannot hold the role name \"%s\""
                        .formatted(toc.encoding().name(), role),
                    "use a role with an ASCII name"));
  }

  /** Whether the entry is of a kind whose SQL names roles. */
  public static boolean areNamedIn(TocEntry entry) {
    return switch (entry.kind()) {
      case ACL, ACL_LANGUAGE, DEFAULT_ACL, POLICY, USER_MAPPING, DATABASE_PROPERTIES, SCHEMA ->
          true;
      default -> false;
    };
  }

  /** Where one statement of such an entry names roles. A setting names its role in a string. */
  public static List<Integer> positionsIn(SqlText sql) {
    List<Integer> lists = new ArrayList<>();
    if (sql.is(0, "alter", "role")) {
      lists.add(2);
    } else if (sql.is(0, "set", "session", "authorization")) {
      lists.add(3);
    } else if (sql.is(1, "user", "mapping", "for")) {
      lists.add(4);
    } else if (sql.is(0, "create", "schema")) {
      lists.add(sql.after("authorization"));
    } else if (!sql.is(0, "alter", "database")) {
      lists.addAll(List.of(sql.after("for", "role"), sql.after("to"), sql.after("from")));
    }
    List<Integer> positions = new ArrayList<>();
    lists.forEach(list -> positions.addAll(sql.nameList(sql.is(list, "group") ? list + 1 : list)));
    int value = sql.after("to");
    if (sql.is(value - 3, "set")
        && sql.get(value - 2).value().equals("role")
        && !sql.get(value).value().equals("none")) {
      positions.add(value);
    }
    return positions;
  }

  private static void add(Toc toc, TocEntry entry, boolean withOwner, Set<String> roles) {
    if (entry.owner() != null && withOwner) {
      roles.add(entry.owner());
    }
    if (areNamedIn(entry)) {
      for (SqlText sql : SqlText.of(toc, entry).statements()) {
        positionsIn(sql).forEach(at -> roles.add(sql.get(at).value()));
      }
    }
    roles.removeAll(Set.of("", "public"));
  }
}
