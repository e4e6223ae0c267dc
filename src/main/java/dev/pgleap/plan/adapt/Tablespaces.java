package dev.pgleap.plan.adapt;

import dev.pgleap.catalog.ObjectClass;
import dev.pgleap.catalog.SqlText;
import dev.pgleap.plan.target.Cause;
import dev.pgleap.plan.target.Target;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.Map;
import java.util.function.UnaryOperator;

/** Puts into the default tablespace what belongs in one that the server lacks. */
record Tablespaces(Toc toc, Target target, Changes changes) implements UnaryOperator<TocEntry> {
  @Override
  public TocEntry apply(TocEntry entry) {
    if (entry.kind() == EntryKind.DATABASE) {
      SqlText sql = SqlText.of(toc, entry);
      int name = sql.after("tablespace", "=");
      return name >= 0 && isReplaced(sql.get(name).value())
          ? entry.withDefinition(sql.with(Map.of(name, "DEFAULT")))
          : entry;
    }
    String name = entry.tablespace();
    return name != null && isReplaced(name) ? entry.with(copy -> copy.tablespace = "") : entry;
  }

  private boolean isReplaced(String name) {
    if (name.isEmpty() || target.has(ObjectClass.TABLESPACE.named(name))) {
      return false;
    }
    changes.adapted(
        Cause.TABLESPACE_MISSING,
        null,
        "using the default tablespace in place of %s, which the server lacks"
            .formatted(changes.name(name)),
        null);
    return true;
  }
}
