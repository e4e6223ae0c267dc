package dev.pgleap.api;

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
