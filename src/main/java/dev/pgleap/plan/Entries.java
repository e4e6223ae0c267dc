package dev.pgleap.plan;

import dev.pgleap.toc.TocEntry;

/** Makes the entries that a plan has and its archive does not. */
public final class Entries {
  private Entries() {}

  public static TocEntry withDefinition(TocEntry entry, String definition) {
    return new TocEntry(
        entry.dumpId(),
        entry.hasData(),
        entry.tableOid(),
        entry.oid(),
        entry.tag(),
        entry.description(),
        entry.kind(),
        entry.section(),
        definition,
        entry.dropStatement(),
        entry.copyStatement(),
        entry.schema(),
        entry.tablespace(),
        entry.accessMethod(),
        entry.partitioned(),
        entry.owner(),
        entry.dependencies(),
        entry.location());
  }
}
