package dev.pgleap.plan.step;

import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One thing that a restore does. All text is raw. */
public sealed interface Step {
  /** The type of object, as an archive spells it. */
  String description();

  /** The object's name, with its schema if it has one. */
  String label();

  Pass pass();

  /** A step that carries out an entry, as the archive has it or rewritten. */
  sealed interface OfEntry extends Step {
    TocEntry entry();

    /** The same step for a rewritten entry. */
    OfEntry with(TocEntry rewritten);

    @Override
    default String description() {
      return entry().description();
    }

    @Override
    default String label() {
      return entry().label();
    }

    @Override
    default Pass pass() {
      return Pass.of(entry());
    }
  }

  /** What a definition restores. Data is such as a sequence's value. */
  enum Content {
    SCHEMA,
    DATA,
    STATISTICS
  }

  /** Runs an entry's definition, and then gives its object to its owner if told to. */
  record Define(TocEntry entry, Content content, boolean setsOwner) implements OfEntry {
    @Override
    public Define with(TocEntry rewritten) {
      return new Define(rewritten, content, setsOwner);
    }

    /** Whether these are planner statistics that a server of that version cannot import. */
    public boolean isUnknownTo(int serverVersion) {
      boolean extended = entry.kind() == EntryKind.EXTENDED_STATISTICS_DATA;
      return content == Content.STATISTICS && serverVersion < (extended ? 19_00_00 : 18_00_00);
    }
  }

  /** Loads an entry's stored rows or large objects, which are found by its dump ID. */
  record Load(TocEntry entry) implements OfEntry {
    @Override
    public Load with(TocEntry rewritten) {
      return new Load(rewritten);
    }
  }

  /** Runs an entry's drop statement. */
  record Drop(TocEntry entry, boolean ifExists) implements OfEntry {
    @Override
    public Drop with(TocEntry rewritten) {
      return new Drop(rewritten, ifExists);
    }
  }

  /** SQL of the planner's own, which runs as the user who logged in. */
  sealed interface Added extends Step {
    String sql();
  }

  /** Looks at the target, and fails where the restore must not go on. */
  record Check(String label, String sql) implements Added {
    @Override
    public String description() {
      return "CHECK";
    }

    @Override
    public Pass pass() {
      return Pass.MAIN;
    }
  }

  /** Gathers planner statistics. Any number of these can run side by side. */
  record Analyze(String label, String sql) implements Added {
    @Override
    public String description() {
      return "ANALYZE";
    }

    @Override
    public Pass pass() {
      return Pass.ANALYZE;
    }
  }

  enum Verb {
    CREATE,
    ALTER,
    DROP
  }

  /**
   * Changes an object in a way that no entry does.
   *
   * @param schema where an old archive's unqualified names are to be found
   */
  record Change(Verb verb, EntryKind kind, @Nullable String schema, String name, String sql)
      implements Added {
    @Override
    public String description() {
      return kind == EntryKind.OTHER ? "OBJECT" : kind.name().replace('_', ' ');
    }

    @Override
    public String label() {
      return schema == null ? name : schema + '.' + name;
    }

    @Override
    public Pass pass() {
      return kind == EntryKind.ACL ? Pass.ACL : Pass.MAIN;
    }
  }

  /** Cuts steps at a plain dump's barriers. Only steps of one stretch may change places. */
  static List<List<Step>> stretches(Toc toc, List<Step> steps) {
    List<List<Step>> stretches = new ArrayList<>();
    int from = 0;
    int passed = -1;
    for (int at = 0; at < steps.size() && !toc.layout().barriers().isEmpty(); at++) {
      if (steps.get(at) instanceof OfEntry step && toc.find(step.entry().dumpId()) != null) {
        int barriers = toc.barriersUpTo(step.entry());
        if (passed >= 0 && barriers != passed) {
          stretches.add(steps.subList(from, at));
          from = at;
        }
        passed = barriers;
      }
    }
    stretches.add(steps.subList(from, steps.size()));
    return stretches;
  }

  /** Whether the step creates part of the schema from an entry. */
  default boolean definesSchema() {
    return this instanceof Define define && define.content() == Content.SCHEMA;
  }

  /** Whether the step carries out an entry of that kind. */
  default boolean is(EntryKind kind) {
    return this instanceof OfEntry step && step.entry().kind() == kind;
  }
}
