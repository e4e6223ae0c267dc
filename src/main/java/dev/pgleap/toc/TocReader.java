package dev.pgleap.toc;

import static java.util.Objects.requireNonNullElse;

import dev.pgleap.api.Compression;
import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.api.PgleapException;
import dev.pgleap.api.Section;
import java.io.IOException;
import java.io.InputStream;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Parses the header and table of contents that all formats share: see formats/custom.md. */
public final class TocReader {
  private static final int MAX_NAME_BYTES = 1 << 20;
  private static final int MAX_SQL_BYTES = 1 << 30;
  private static final int MAX_ENTRIES = 100_000_000;
  private static final int MAX_DEPENDENCIES = 10_000_000;
  private static final Version OLDEST = new Version(1, 0, 0);

  private final FieldReader fields;
  private final Header header;

  /**
   * Kinds, schemas and owners repeat in every entry; sharing them keeps a large TOC in the heap.
   */
  private final Map<String, String> shared = new HashMap<>();

  private boolean withOids;

  private TocReader(FieldReader fields, Header header) {
    this.fields = fields;
    this.header = header;
  }

  /** Reads from the magic bytes to the end of the last entry, and no further. */
  public static Toc read(InputStream in, String file, MessageListener messages) throws IOException {
    FieldReader start = new FieldReader(in, file, 0, OLDEST, 0);
    Version version = readVersion(start, file);
    int intSize = start.readByte();
    if (intSize == 0 || intSize > 32) {
      throw start.damaged("integers cannot have " + intSize + " bytes");
    }
    FieldReader fields = new FieldReader(in, file, start.position(), version, intSize);
    return new TocReader(fields, readHeader(fields, version, intSize)).readEntries(messages);
  }

  private static Version readVersion(FieldReader fields, String file) throws IOException {
    for (char expected : "PGDMP".toCharArray()) {
      if (fields.readByte() != expected) {
        throw new PgleapException(
            file + ": did not find magic string in file header",
            "leave out -F to detect the format");
      }
    }
    int major = fields.readByte();
    int minor = fields.readByte();
    if (major != 1 || minor > Version.NEWEST_MINOR) {
      throw new PgleapException(
          file + ": unsupported version (" + major + "." + minor + ") in file header",
          "pgleap reads versions up to 1." + Version.NEWEST_MINOR + "; get a newer pgleap");
    }
    int revision = minor == 0 ? 0 : fields.readByte();
    if (revision > Byte.MAX_VALUE) {
      throw fields.damaged("the version cannot have the revision " + revision);
    }
    return new Version(major, minor, revision);
  }

  private static Header readHeader(FieldReader fields, Version version, int intSize)
      throws IOException {
    int offsetSize = version.since(7) ? fields.readByte() : intSize;
    if (offsetSize == 0 || offsetSize > 32) {
      throw fields.damaged("offsets cannot have " + offsetSize + " bytes");
    }
    int format = fields.readByte();
    if (format != 1 && format != 3) {
      throw fields.damaged("unknown format code " + format);
    }
    return new Header(
        version,
        intSize,
        offsetSize,
        format == 1,
        readCompression(fields, version),
        version.since(4) ? readClock(fields) : null,
        version.since(4) ? fields.readString(MAX_NAME_BYTES) : null,
        version.since(10) ? fields.readString(MAX_NAME_BYTES) : null,
        version.since(10) ? fields.readString(MAX_NAME_BYTES) : null);
  }

  private static Compression readCompression(FieldReader fields, Version version)
      throws IOException {
    if (version.since(15)) {
      int algorithm = fields.readByte();
      return switch (algorithm) {
        case 0 -> Compression.NONE;
        case 1 -> Compression.GZIP;
        case 2 -> Compression.LZ4;
        case 3 -> Compression.ZSTD;
        default -> throw fields.damaged("unknown compression algorithm " + algorithm);
      };
    }
    if (!version.since(2)) {
      return Compression.GZIP;
    }
    int level = version.since(4) ? fields.readInt() : fields.readByte();
    return level == 0 ? Compression.NONE : Compression.GZIP;
  }

  /** Out-of-range fields carry over into the next, as they do in mktime. */
  private static WallClock readClock(FieldReader fields) throws IOException {
    long seconds =
        fields.readInt()
            + 60L * fields.readInt()
            + 3600L * fields.readInt()
            + 86400L * (fields.readInt() - 1L);
    long months = fields.readInt() + 12L * fields.readInt();
    if (Math.abs(months) > 1_000_000) {
      throw fields.damaged("the creation date is impossible");
    }
    LocalDateTime time = LocalDateTime.of(1900, 1, 1, 0, 0).plusMonths(months).plusSeconds(seconds);
    return new WallClock(time, fields.readInt());
  }

  private Toc readEntries(MessageListener messages) throws IOException {
    long start = fields.position();
    int count = fields.readInt();
    if (count < 0 || count > MAX_ENTRIES) {
      throw fields.damaged("it claims " + count + " entries, and the limit is " + MAX_ENTRIES);
    }
    List<TocEntry> entries = new ArrayList<>();
    LongStream.Builder ends = LongStream.builder();
    while (entries.size() < count) {
      TocEntry entry = readEntry();
      SettingEntries.check(entry, fields);
      entries.add(entry);
      ends.add(fields.position());
    }
    if (withOids) {
      messages.report(Message.warning("restoring tables WITH OIDS is not supported anymore", null));
    }
    Toc toc =
        new Toc(header, entries, new Toc.Layout(start, ends.build().toArray(), fields.position()));
    int repeated = toc.repeatedDumpId();
    if (repeated != 0) {
      throw fields.damaged("two entries have the ID " + repeated);
    }
    return toc;
  }

  private TocEntry readEntry() throws IOException {
    Version version = header.version();
    int dumpId = fields.readInt();
    if (dumpId <= 0) {
      throw fields.damaged("entry ID " + dumpId + " is out of range");
    }
    boolean hasData = fields.readInt() != 0;
    int tableOid = version.since(8) ? number(required("table OID")) : 0;
    int oid = number(required("OID"));
    String tag = required("name");
    String description = shared.computeIfAbsent(required("type"), text -> text);
    EntryKind kind = EntryKind.of(description);
    Section section = version.since(11) ? readSection() : sectionOf(kind);
    String definition = requireNonNullElse(fields.readString(MAX_SQL_BYTES), "");
    String drop = fields.readString(MAX_SQL_BYTES);
    String copy = version.since(3) ? requireNonNullElse(fields.readString(MAX_NAME_BYTES), "") : "";
    String schema = version.since(6) ? readShared() : null;
    String tablespace = version.since(10) ? readShared() : null;
    String accessMethod = version.since(14) ? readShared() : null;
    boolean partitioned = version.since(16) && fields.readInt() == 'p';
    String owner = readShared();
    withOids |= version.since(9) && required("WITH OIDS mark").equals("true");
    return new TocEntry(
        dumpId,
        hasData,
        tableOid,
        oid,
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
        owner,
        version.since(5) ? readDependencies() : List.of(),
        readLocation());
  }

  private Section readSection() throws IOException {
    int code = fields.readInt();
    return switch (code) {
      case 1 -> Section.NONE;
      case 2 -> Section.PRE_DATA;
      case 3 -> Section.DATA;
      case 4 -> Section.POST_DATA;
      default -> throw fields.damaged("unknown section " + code);
    };
  }

  private static Section sectionOf(EntryKind kind) {
    return switch (kind) {
      case COMMENT, ACL, ACL_LANGUAGE -> Section.NONE;
      case TABLE_DATA, BLOBS, BLOB_COMMENTS -> Section.DATA;
      case CONSTRAINT, CHECK_CONSTRAINT, FK_CONSTRAINT, INDEX, RULE, TRIGGER -> Section.POST_DATA;
      default -> Section.PRE_DATA;
    };
  }

  private List<Integer> readDependencies() throws IOException {
    List<Integer> ids = new ArrayList<>();
    for (String id; (id = fields.readString(MAX_NAME_BYTES)) != null; ) {
      if (ids.size() == MAX_DEPENDENCIES) {
        throw fields.damaged("an entry has more than " + MAX_DEPENDENCIES + " dependencies");
      }
      ids.add(number(id));
    }
    return List.copyOf(ids);
  }

  private DataLocation readLocation() throws IOException {
    if (header.custom()) {
      return fields.readOffset(header.offsetSize());
    }
    String member = required("file name");
    return member.isEmpty() ? DataLocation.NONE : new DataLocation.Member(member);
  }

  private @Nullable String readShared() throws IOException {
    String text = fields.readString(MAX_NAME_BYTES);
    return text == null ? null : shared.computeIfAbsent(text, first -> first);
  }

  private String required(String field) throws IOException {
    String text = fields.readString(MAX_NAME_BYTES);
    if (text == null) {
      throw fields.damaged("an entry has no " + field);
    }
    return text;
  }

  private int number(String digits) throws IOException {
    try {
      return Integer.parseUnsignedInt(digits);
    } catch (NumberFormatException e) {
      throw fields.damaged("an OID or dependency is not a number");
    }
  }
}
