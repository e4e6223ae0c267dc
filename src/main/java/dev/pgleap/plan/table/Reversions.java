package dev.pgleap.plan.table;

import dev.pgleap.api.Message;
import dev.pgleap.catalog.ObjectName;
import dev.pgleap.plan.target.Definition;
import dev.pgleap.plan.target.Loss;
import dev.pgleap.plan.target.Obstacle;
import dev.pgleap.toc.Toc;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compares the definitions of live relations with those of their replacements. */
public final class Reversions {
  private final Toc toc;
  private final boolean keepsOwners;
  private final Map<String, Definition> live;
  private final Map<String, Definition> restored;
  private final List<Obstacle> losses = new ArrayList<>();
  private final List<Message> warnings = new ArrayList<>();

  public Reversions(
      Toc toc, boolean keepsOwners, List<Definition> live, List<Definition> restored) {
    this.toc = toc;
    this.keepsOwners = keepsOwners;
    this.live = byTitle(live);
    this.restored = byTitle(restored);
    Set<ObjectName> replaced = new HashSet<>();
    restored.forEach(each -> replaced.add(each.relation()));
    for (Definition before : live) {
      // What goes as a whole is named once, and not aspect by aspect.
      if (replaced.contains(before.relation()) && isReported(before, this.restored)) {
        compare(before, this.restored.get(before.title()));
      }
    }
    for (Definition after : restored) {
      if (!this.live.containsKey(after.title()) && isReported(after, this.live)) {
        checkReturning(after);
      }
    }
  }

  public static Map<String, Definition> byTitle(List<Definition> definitions) {
    Map<String, Definition> map = new LinkedHashMap<>();
    definitions.forEach(each -> map.put(each.title(), each));
    return map;
  }

  public List<Obstacle> losses() {
    return losses;
  }

  /** The changes that stop nothing: less access, and the owner that {@code -O} asks for. */
  public List<Message> warnings() {
    return warnings;
  }

  private static boolean isReported(Definition definition, Map<String, Definition> otherSide) {
    return definition.kind() != Definition.Kind.IMPLIED
        && (definition.aspect().isEmpty() || otherSide.containsKey(definition.object()));
  }

  private void compare(Definition before, @Nullable Definition after) {
    if (before.kind() == Definition.Kind.PRIVILEGES) {
      String revoked = privilegesOnlyIn(before, after);
      if (!revoked.isEmpty()) {
        String text = "%s loses %s on %s".formatted(before.aspect(), revoked, before.object());
        warnings.add(Message.warning(display(text), "grant it again if it is still needed"));
      }
      if (after != null) {
        checkGrants(after, before);
      }
    } else if (after == null) {
      losses.add(Loss.drop(display(before.title())));
    } else if (!before.value().equals(after.value())) {
      String change =
          display("%s from %s to %s".formatted(before.title(), shown(before), shown(after)));
      if (before.kind() == Definition.Kind.OWNER && !keepsOwners) {
        warnings.add(Message.warning("-O changes " + change, null));
      } else {
        losses.add(Loss.of("change " + change));
      }
    }
  }

  private void checkReturning(Definition after) {
    if (after.kind() == Definition.Kind.PRIVILEGES) {
      checkGrants(after, null);
    } else if (after.kind() == Definition.Kind.ACCESS) {
      losses.add(Loss.of("bring back " + display(after.title())));
    }
  }

  private void checkGrants(Definition after, @Nullable Definition before) {
    String granted = privilegesOnlyIn(after, before);
    if (!granted.isEmpty()) {
      losses.add(
          Loss.of(
              display("grant %s on %s to %s".formatted(granted, after.object(), after.aspect()))));
    }
  }

  private static String privilegesOnlyIn(Definition one, @Nullable Definition other) {
    List<String> others = other == null ? List.of() : List.of(other.value().split(","));
    return Stream.of(one.value().split(","))
        .filter(privilege -> !others.contains(privilege))
        .collect(Collectors.joining(", "));
  }

  private static String shown(Definition definition) {
    String line = definition.value().replaceAll("[ \n]*\n *", " ").trim();
    return line.isEmpty() ? "none" : '"' + line + '"';
  }

  private String display(String raw) {
    return toc.encoding().display(raw);
  }
}
