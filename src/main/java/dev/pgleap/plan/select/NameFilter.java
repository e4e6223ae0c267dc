package dev.pgleap.plan.select;

import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.api.PgleapException;
import dev.pgleap.api.RestoreFlag;
import dev.pgleap.api.RestoreOptions;
import dev.pgleap.catalog.Spelling;
import dev.pgleap.catalog.TableNames;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Applies {@code -n -N -t -I -P -T}, and remembers which of the names have matched. */
final class NameFilter {
  private static final Set<EntryKind> ROUTINES =
      EnumSet.of(EntryKind.FUNCTION, EntryKind.AGGREGATE, EntryKind.PROCEDURE);

  private final Toc toc;
  private final boolean strict;
  private final Names schemas;
  private final Names excludedSchemas;
  private final Names tables;
  private final Names indexes;
  private final List<Names> objects;

  NameFilter(Toc toc, RestoreOptions options) {
    this.toc = toc;
    strict = options.has(RestoreFlag.STRICT_NAMES);
    schemas = exact("schema", options.schemas(), TocEntry::schema);
    excludedSchemas = exact("schema", options.excludedSchemas(), TocEntry::schema);
    tables =
        new Names(
            "table",
            options.tables(),
            name -> TableNames.matcher(toc, name),
            name -> TableNames.nearest(toc, name));
    indexes = byTag("index", options.indexes(), Set.of(EntryKind.INDEX));
    objects =
        List.of(
            tables,
            indexes,
            byTag("function", options.functions(), ROUTINES),
            byTag("trigger", options.triggers(), Set.of(EntryKind.TRIGGER)));
  }

  /** Whether any name was given. */
  boolean selects() {
    return schemas.given() || excludedSchemas.given() || selectsObjects();
  }

  boolean accepts(TocEntry entry) {
    if ((schemas.given() && !schemas.match(entry)) || excludedSchemas.match(entry)) {
      return false;
    }
    if (!selectsObjects()) {
      return true;
    }
    if (entry.kind() != EntryKind.STATISTICS_DATA) {
      return objects.stream().anyMatch(names -> names.match(entry));
    }
    return entry.dependencies().stream()
        .map(toc::find)
        .anyMatch(subject -> subject != null && (tables.match(subject) || indexes.match(subject)));
  }

  void check(MessageListener messages) throws PgleapException {
    schemas.check(messages);
    for (Names names : objects) {
      names.check(messages);
    }
  }

  private boolean selectsObjects() {
    return objects.stream().anyMatch(Names::given);
  }

  private Names byTag(String noun, List<String> typed, Set<EntryKind> kinds) {
    return exact(noun, typed, entry -> kinds.contains(entry.kind()) ? entry.tag() : null);
  }

  private Names exact(
      String noun, List<String> typed, Function<TocEntry, @Nullable String> nameOf) {
    return new Names(
        noun,
        typed,
        name -> {
          String raw = toc.encoding().raw(name).orElse(null);
          return entry -> raw != null && raw.equals(nameOf.apply(entry));
        },
        name ->
            Spelling.nearest(
                name,
                toc.entries().stream()
                    .map(nameOf)
                    .filter(Objects::nonNull)
                    .map(toc.encoding()::display),
                Function.identity()));
  }

  /** The names that one option was given. */
  private final class Names {
    private final String noun;
    private final List<String> typed;
    private final List<Predicate<TocEntry>> matchers = new ArrayList<>();
    private final Function<String, List<String>> nearest;
    private final Set<Integer> matched = new HashSet<>();

    Names(
        String noun,
        List<String> typed,
        Function<String, Predicate<TocEntry>> matcher,
        Function<String, List<String>> nearest) {
      this.noun = noun;
      this.typed = typed;
      this.nearest = nearest;
      typed.forEach(name -> matchers.add(matcher.apply(name)));
    }

    boolean given() {
      return !typed.isEmpty();
    }

    boolean match(TocEntry entry) {
      boolean any = false;
      for (int index = 0; index < matchers.size(); index++) {
        if (matchers.get(index).test(entry)) {
          matched.add(index);
          any = true;
        }
      }
      return any;
    }

    void check(MessageListener messages) throws PgleapException {
      for (int index = 0; index < typed.size(); index++) {
        if (matched.contains(index)) {
          continue;
        }
        String name = typed.get(index);
        String problem = noun + " \"" + name + "\" not found";
        boolean inArchive = toc.entries().stream().anyMatch(matchers.get(index));
        String hint =
            inArchive
                ? "the archive has it, but the other options leave it out"
                : Spelling.hint(nearest.apply(name));
        if (strict) {
          throw new PgleapException(problem, hint);
        }
        if (!inArchive) {
          messages.report(Message.warning(problem, hint));
        }
      }
    }
  }
}
