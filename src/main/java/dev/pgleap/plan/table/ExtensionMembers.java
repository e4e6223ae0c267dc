package dev.pgleap.plan.table;

import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.ObjectClass;
import dev.pgleap.plan.step.Step;
import dev.pgleap.plan.target.Cause;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.TocEntry;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Picks or lists what users added to the members of the needed extensions: rows of configuration
 * tables, such as a custom SRID, and privileges. An archive has these without the members, and does
 * not say whose they are.
 */
final class ExtensionMembers extends TableRule {
  private final Set<TocEntry> needed;
  private final List<TocEntry> pickedRows = new ArrayList<>();

  ExtensionMembers(Shared shared, Set<TocEntry> needed) {
    super(shared);
    this.needed = needed;
  }

  /** A script cannot make a COPY depend on its target, so it loads no such rows. */
  void pick(boolean script) {
    if (needed.isEmpty()) {
      return;
    }
    boolean createsAny = needed.stream().anyMatch(picked::runs);
    for (TocEntry entry : toc.entries()) {
      if (catalog.whole(entry) != null || Catalog.relationName(entry).schema().isEmpty()) {
        continue;
      }
      switch (entry.kind()) {
        case TABLE_DATA -> considerRows(entry, script);
        case SEQUENCE_SET -> considerSequence(entry);
        case ACL, SECURITY_LABEL, POLICY, ROW_SECURITY -> {
          if (createsAny && !"pg_catalog".equals(entry.schema())) {
            omissions.skip(Cause.EXTENSION_MEMBER, entry, "it is about a member of an extension");
          }
        }
        default -> {}
      }
    }
    makeIndexesWait();
  }

  private void considerRows(TocEntry rows, boolean script) {
    TocEntry extension = extensionOf(rows);
    boolean exists = picked.targetHas(Catalog.relationName(rows));
    if (extension == null) {
      omissions.skip(
          Cause.EXTENSION_MEMBER, rows, "the archive does not tell which extension has the table");
    } else if (picked.runs(extension) && !script && !exists) {
      picked.put(rows);
      pickedRows.add(rows);
    } else if (needed.contains(extension)) {
      omissions.skip(
          Cause.EXTENSION_MEMBER,
          rows,
          "it configures %s; if rows were added there that the target lacks, load them with -a -t"
              .formatted(catalog.describe(extension)));
    }
  }

  private void considerSequence(TocEntry value) {
    if (pickedRows.stream()
        .anyMatch(
            rows ->
                Objects.equals(rows.schema(), value.schema())
                    && value.tag().startsWith(rows.tag() + '_'))) {
      picked.put(value);
    } else if (!picked.targetHas(Catalog.relationName(value))) {
      omissions.skip(Cause.EXTENSION_MEMBER, value, "it is about a member of an extension");
    }
  }

  /**
   * An extension's members get the OIDs that follow its own, until it is updated or pg_upgrade
   * renumbers it. PostGIS is too common to be left to that.
   */
  private @Nullable TocEntry extensionOf(TocEntry rows) {
    TocEntry postgis = catalog.find(ObjectClass.EXTENSION.named("postgis"));
    if (postgis != null && rows.tag().equals("spatial_ref_sys")) {
      return postgis;
    }
    return toc.entries().stream()
        .filter(each -> each.tableOid() != 0 && Integer.compareUnsigned(each.oid(), rows.oid()) < 0)
        .max(Comparator.comparing(TocEntry::oid, Integer::compareUnsigned))
        .filter(each -> each.kind() == EntryKind.EXTENSION)
        .orElse(null);
  }

  /** An index or a constraint may read the configuration, which parallel jobs must load first. */
  private void makeIndexesWait() {
    List<Integer> ids = pickedRows.stream().map(TocEntry::dumpId).toList();
    for (Step.OfEntry step : ids.isEmpty() ? List.<Step.OfEntry>of() : picked.steps()) {
      if (step.entry().kind() == EntryKind.INDEX || step.entry().kind() == EntryKind.CONSTRAINT) {
        picked.put(step.entry().with(copy -> copy.dependencies.addAll(ids)));
      }
    }
  }
}
