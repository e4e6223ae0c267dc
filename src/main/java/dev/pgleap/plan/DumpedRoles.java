package dev.pgleap.plan;

import dev.pgleap.api.Message;
import dev.pgleap.catalog.SqlText;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The roles that pg_dumpall's output defines beside one of its databases. Names are raw. */
public final class DumpedRoles {
  private final Map<String, String> definitions = new HashMap<>();
  private final Map<String, List<String>> groups = new HashMap<>();

  DumpedRoles(Toc toc) {
    for (TocEntry entry : toc.entries()) {
      if (entry.kind() == EntryKind.ROLE) {
        definitions.put(entry.tag(), entry.definition());
      } else if (entry.kind() == EntryKind.ROLE_MEMBERSHIP) {
        SqlText sql = SqlText.of(toc, entry);
        String member = sql.get(sql.after("to")).value();
        // The grantor need not be among the roles that are created.
        int grantor = sql.after("granted", "by");
        String grant = sql.text(0, grantor < 0 ? sql.size() - 1 : grantor - 2) + ";\n";
        definitions.computeIfPresent(member, (role, definition) -> definition + grant);
        groups.computeIfAbsent(member, role -> new ArrayList<>()).add(sql.get(1).value());
      }
    }
  }

  /** Takes names for people. */
  public static Message kept(List<String> roles) {
    return Message.note(
        "these roles exist, and keep their passwords, attributes and memberships: "
            + String.join(", ", roles));
  }

  /** The statements that create the role, with its memberships; null if the dump has none. */
  @Nullable String definition(String role) {
    return definitions.get(role);
  }

  /** The roles, each behind those that it is a member of. */
  List<String> withTheirGroups(Collection<String> roles) {
    List<String> ordered = new ArrayList<>();
    Set<String> seen = new HashSet<>();
    roles.forEach(role -> add(role, seen, ordered));
    return ordered;
  }

  private void add(String role, Set<String> seen, List<String> ordered) {
    if (seen.add(role)) {
      groups.getOrDefault(role, List.of()).forEach(group -> add(group, seen, ordered));
      ordered.add(role);
    }
  }
}
