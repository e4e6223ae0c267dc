package dev.pgleap.plan.target;

import dev.pgleap.catalog.ObjectClass;
import dev.pgleap.catalog.ObjectName;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a plan knows of the database that it is for. Text is raw.
 *
 * @param version as {@code server_version_num}
 * @param objects of the classes that were asked for
 * @param affectedObjects what dropping the tables to be replaced would touch
 * @param fingerprint of the affected objects, by which the restore sees that they have not changed
 */
public record Target(
    int version,
    TargetFacts facts,
    Set<ObjectName> objects,
    List<AffectedObject> affectedObjects,
    String fingerprint) {
  private static final Set<AffectedObject.Kind> REPLACED =
      Set.of(
          AffectedObject.Kind.DROPPED, AffectedObject.Kind.DEPENDENT, AffectedObject.Kind.EMPTIED);

  public boolean has(ObjectName object) {
    return objects.contains(object);
  }

  public List<ObjectName> all(ObjectClass type) {
    return objects.stream()
        .filter(object -> object.type() == type)
        .sorted(Comparator.comparing(ObjectName::name))
        .toList();
  }

  /** The live relations and routines that the plan drops, and the schemas that it empties. */
  public List<ObjectName> replaced() {
    return affectedObjects.stream()
        .filter(each -> REPLACED.contains(each.kind()))
        .map(each -> Objects.requireNonNull(each.name()))
        .toList();
  }

  /** The publications that take in any new table of the schema. */
  public List<ObjectName> publishersOf(String schema) {
    return Stream.concat(
            all(ObjectClass.ALL_TABLES_PUBLICATION).stream(),
            all(ObjectClass.SCHEMA_PUBLICATION).stream().filter(it -> it.schema().equals(schema)))
        .map(publication -> ObjectClass.PUBLICATION.named(publication.name()))
        .toList();
  }

  /** The same database once these objects are gone. */
  public Target without(Predicate<ObjectName> gone) {
    Set<ObjectName> left = objects.stream().filter(gone.negate()).collect(Collectors.toSet());
    return new Target(version, facts, left, affectedObjects, fingerprint);
  }
}
