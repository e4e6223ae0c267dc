package dev.pgleap.plan;

import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.api.PgleapException;
import dev.pgleap.catalog.SqlText;
import dev.pgleap.plan.step.Roles;
import dev.pgleap.sql.Quoting;
import dev.pgleap.sql.Token;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** The rewrite of {@code --map-role}. Each name is mapped once, so two roles can swap. */
final class RoleMapping implements UnaryOperator<TocEntry> {
  private final Toc toc;
  private final Map<String, String> newNames = new HashMap<>();

  RoleMapping(Toc toc, Map<String, String> typed) throws PgleapException {
    this.toc = toc;
    for (Map.Entry<String, String> pair : typed.entrySet()) {
      String newName = TocRewrites.newName(toc, "--map-role", pair.getValue());
      toc.encoding().raw(pair.getKey()).ifPresent(old -> newNames.put(old, newName));
    }
  }

  /** Warns of a role that the archive lacks, and of one that a policy compares with as text. */
  static void check(Toc archived, Toc mapped, Set<String> oldNames, MessageListener messages) {
    Set<String> roles =
        Roles.needed(archived, archived.entries()).stream()
            .map(mapped.encoding()::display)
            .collect(Collectors.toSet());
    for (String old : oldNames) {
      if (!roles.contains(old)) {
        messages.report(
            Message.warning(
                "--map-role: the archive has no role \"" + old + '"',
                "names are exact; \"pgleap inspect\" lists the archive's"));
      }
    }
    for (TocEntry entry : mapped.entries()) {
      if (entry.kind() == EntryKind.POLICY) {
        SqlText.of(mapped, entry).tokens().stream()
            .filter(token -> token.kind() == Token.Kind.STRING)
            .map(token -> mapped.encoding().display(token.value()))
            .filter(oldNames::contains)
            .distinct()
            .map(
                old ->
                    "--map-role leaves the string '%s' in policy %s as it is"
                        .formatted(old, mapped.displayName(entry)))
            .forEach(
                text ->
                    messages.report(Message.warning(text, "alter the policy if that is a role")));
      }
    }
  }

  @Override
  public TocEntry apply(TocEntry entry) {
    TocEntry mapped =
        Roles.areNamedIn(entry) ? TocRewrites.withStatements(toc, entry, this::map) : entry;
    return mapped.with(
        copy -> {
          copy.owner = newNames.getOrDefault(copy.owner, copy.owner);
          if (entry.kind() == EntryKind.USER_MAPPING) {
            String user = SqlText.of(toc, entry).get(4).value();
            copy.tag =
                copy.tag.replace(
                    "USER MAPPING " + user + " SERVER ",
                    "USER MAPPING " + newNames.getOrDefault(user, user) + " SERVER ");
          }
        });
  }

  private String map(SqlText statement) {
    Map<Integer, String> replacements = new HashMap<>();
    for (int at : Roles.positionsIn(statement)) {
      String name = newNames.get(statement.get(at).value());
      if (name != null) {
        replacements.put(
            at, statement.get(at).isName() ? Quoting.identifier(name) : toc.literal(name));
      }
    }
    return statement.with(replacements);
  }
}
