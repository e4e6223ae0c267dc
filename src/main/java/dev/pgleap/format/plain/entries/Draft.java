package dev.pgleap.format.plain.entries;

import static java.util.stream.Collectors.toUnmodifiableList;

import dev.pgleap.api.Section;
import dev.pgleap.toc.DataLocation;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.TocEntry;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An entry while the statements behind it may still add to it. */
final class Draft {
  final String description;
  final EntryKind kind;
  final @Nullable String schema;
  final String tag;

  /** What it creates. Like the next field, it is given up once the entry is complete. */
  @Nullable ObjectRef object;

  /** What it is a part of, or else acts on. */
  @Nullable ObjectRef subject;

  /** Boxed once, for all the entries that depend on it. */
  Integer id = 0;

  Section section;
  String definition = "";
  @Nullable String drop;
  String copy = "";
  @Nullable String owner;
  @Nullable String tablespace;
  @Nullable String accessMethod;
  boolean partitioned;
  DataLocation location = DataLocation.NONE;
  final List<Draft> dependencies = new ArrayList<>(2);

  /** The entry of {@link #subject}, if the file has it. */
  @Nullable Draft whole;

  /** Whether it has or had a subject. */
  boolean isPart;

  /** The last entry before it that creates something of the same schema and name. */
  @Nullable Draft namesake;

  /** Of a table: its unique indexes and what attaches them, and its partitions. */
  List<Draft> keys = List.of();

  /** Whether it must wait for all entries before it. */
  boolean barrier;

  Draft(String description, @Nullable String schema, String tag) {
    this.description = description.intern();
    this.schema = schema == null ? null : schema.intern();
    this.tag = tag;
    kind = EntryKind.of(description);
    section = sectionOf(kind);
  }

  /** An entry that is named after the object that it acts on. */
  static Draft on(String description, ObjectRef subject) {
    return new Draft(description, subject.schema(), subject.tag()).about(subject);
  }

  Draft about(@Nullable ObjectRef subject) {
    this.subject = subject;
    isPart = subject != null;
    return this;
  }

  Draft creating(ObjectRef object, @Nullable String drop) {
    this.object = object;
    this.drop = drop == null ? null : drop + ";\n";
    return this;
  }

  /** Frees what only the statements of the entry itself need. */
  void complete() {
    object = kind == EntryKind.VIEW ? object : null;
    subject = null;
  }

  void addKey(Draft key) {
    keys = keys.isEmpty() ? new ArrayList<>(1) : keys;
    keys.add(key);
  }

  void append(String sql) {
    definition += sql + '\n';
  }

  /** Whether its object has an owner of its own, which only ALTER ... OWNER TO can name. */
  boolean takesOwner() {
    return drop != null
        && !isPart
        && switch (kind) {
          case EXTENSION, CAST, ACCESS_METHOD, USER_MAPPING, ROLE, TABLESPACE, OTHER -> false;
          default -> true;
        };
  }

  TocEntry toEntry() {
    Draft owned = this;
    while (owned.owner == null && !owned.takesOwner() && owned.whole != null) {
      owned = owned.whole;
    }
    return new TocEntry(
        id,
        !(location instanceof DataLocation.None),
        0,
        kind == EntryKind.BLOB ? (int) Long.parseLong(tag) : 0,
        tag,
        description,
        kind,
        section,
        definition,
        drop,
        copy,
        schema,
        tablespace,
        accessMethod,
        partitioned,
        kind == EntryKind.STATISTICS_DATA ? null : owned.owner,
        dependencies.stream().map(each -> each.id).distinct().collect(toUnmodifiableList()),
        location);
  }

  private static Section sectionOf(EntryKind kind) {
    return switch (kind) {
      case ACL, COMMENT, SECURITY_LABEL, STATEMENT -> Section.NONE;
      case TABLE_DATA, BLOBS, SEQUENCE_SET, STATISTICS_DATA, TRIGGER_SWITCH -> Section.DATA;
      case CONSTRAINT,
          CHECK_CONSTRAINT,
          FK_CONSTRAINT,
          INDEX,
          INDEX_ATTACH,
          RULE,
          TRIGGER,
          POLICY,
          ROW_SECURITY,
          STATISTICS,
          EXTENDED_STATISTICS_DATA,
          PUBLICATION,
          PUBLICATION_TABLE,
          PUBLICATION_TABLES_IN_SCHEMA,
          SUBSCRIPTION,
          EVENT_TRIGGER,
          DEFAULT_ACL,
          MATERIALIZED_VIEW_DATA ->
          Section.POST_DATA;
      default -> Section.PRE_DATA;
    };
  }
}
