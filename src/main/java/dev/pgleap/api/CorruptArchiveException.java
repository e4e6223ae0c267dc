package dev.pgleap.api;

import java.io.Serializable;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The archive's bytes are damaged or incomplete, as opposed to unreachable. */
public final class CorruptArchiveException extends PgleapException {
  private static final long serialVersionUID = 1;

  /** The damaged file. */
  private final String file;

  /** Where the damage showed. */
  private final long offset;

  /** What is wrong there. */
  private final String problem;

  /** The entry that is hit, if the damage lies in one. */
  private @Nullable Place place;

  /** The part of an entry that is damaged. */
  public enum Kind {
    /** What the table of contents says about its data. */
    TOC_ENTRY,
    /** What holds its data: a block, a tar member or a file is missing, cut short or changed. */
    FRAMING,
    /** The data itself, which cannot be decoded or is malformed. */
    CONTENTS
  }

  /**
   * The entry that damage lies in.
   *
   * @param entryId its {@link Entry#id}
   * @param kind which part of it is damaged
   */
  public record Place(int entryId, Kind kind) implements Serializable {}

  /**
   * Reports damage, with the usual advice to copy or dump again.
   *
   * @param file the archive or its member
   * @param offset where in that file the damage showed
   * @param problem what is wrong there
   */
  public CorruptArchiveException(String file, long offset, String problem) {
    this(file, offset, problem, "compare the file with the original, then copy or dump it again");
  }

  /**
   * Reports damage.
   *
   * @param file the archive or its member
   * @param offset where in that file the damage showed
   * @param problem what is wrong there
   * @param hint the next step, or null
   */
  public CorruptArchiveException(String file, long offset, String problem, @Nullable String hint) {
    super(file + ", byte " + offset + ": " + problem, hint);
    this.file = file;
    this.offset = offset;
    this.problem = problem;
  }

  /**
   * Names the entry that the damage lies in, before the exception is thrown.
   *
   * @param entryId its {@link Entry#id}
   * @param kind which part of it is damaged
   * @return this exception
   */
  public CorruptArchiveException in(int entryId, Kind kind) {
    place = new Place(entryId, kind);
    return this;
  }

  /** {@return the entry that the damage lies in; empty if it lies in none, or that is unknown} */
  public Optional<Place> place() {
    return Optional.ofNullable(place);
  }

  /** {@return the damaged archive or member} */
  public String file() {
    return file;
  }

  /** {@return where in the file the damage showed} */
  public long offset() {
    return offset;
  }

  /** {@return what is wrong, without the place} */
  public String problem() {
    return problem;
  }
}
