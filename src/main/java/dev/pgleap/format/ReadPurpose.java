package dev.pgleap.format;

/** What blocks are wanted for, which decides the locators that {@code auto} may use. */
public enum ReadPurpose {
  /** A script, rows or sizes, which a person sees before anything changes: any locator. */
  OUTPUT,

  /** Changing a database: exact locators, and {@code leap}. */
  DATABASE,
  /** Vouching for the archive, or recording its offsets: exact locators only. */
  EXACT,
  /** As {@link #EXACT}, but blocks behind damaged framing are found again. A pipe is spooled. */
  SALVAGE;

  public boolean allowsLeap() {
    return this == OUTPUT || this == DATABASE;
  }
}
