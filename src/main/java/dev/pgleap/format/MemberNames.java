package dev.pgleap.format;

import dev.pgleap.toc.DataLocation;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.regex.Pattern;

/** The names of the files in directory and tar archives. */
public final class MemberNames {
  public static final String TOC = "toc.dat";

  /** With no separator, drive letter or leading dot, a name cannot lead out of its folder. */
  private static final Pattern PLAIN = Pattern.compile("[\\w-][\\w.-]{0,200}");

  private MemberNames() {}

  /** The name that the table of contents gives; empty if it gives none. */
  public static String recorded(TocEntry entry) {
    return entry.location() instanceof DataLocation.Member member ? member.name() : "";
  }

  /**
   * The file with an entry's rows, or with its list of large objects. For the latter, tar archives
   * and old directories record a name that no file has.
   */
  public static String of(Toc toc, TocEntry entry) {
    if (entry.kind() != EntryKind.BLOBS) {
      return recorded(entry);
    }
    return toc.header().version().since(16) ? "blobs_" + entry.dumpId() + ".toc" : "blobs.toc";
  }

  /** Whether the recorded name of a list of large objects, which counts since 1.16, has changed. */
  public static boolean misnamesList(Toc toc, TocEntry entry) {
    return toc.header().version().since(16)
        && !recorded(entry).equals(of(toc, entry))
        && !recorded(entry).equals(entry.dumpId() + ".dat");
  }

  /** Whether pg_dump gives such a name to a file of a directory archive. */
  static boolean isMember(String name) {
    return name.matches("(?i)((toc|(blob_)?\\d+)\\.dat|blobs(_\\d+)?\\.toc)(\\.(gz|lz4|zst))?");
  }

  public static boolean isPlain(String name) {
    return PLAIN.matcher(name).matches();
  }

  /** The OID in a name such as {@code blob_123.dat}, or 0. */
  public static long oidInName(String name) {
    return name.startsWith("blob_") && name.endsWith(".dat")
        ? oid(name.substring("blob_".length(), name.length() - ".dat".length()))
        : 0;
  }

  /** The OID that these digits spell, or 0. */
  public static long oid(String digits) {
    try {
      return Integer.toUnsignedLong(Integer.parseUnsignedInt(digits));
    } catch (NumberFormatException e) {
      return 0;
    }
  }
}
