package dev.pgleap.format;

/** What blocks are wanted for, which decides the locators that {@code auto} may use. */
public enum ReadPurpose {
  /** A script or extracted rows, which a person sees before anything changes: {@code tail} too. */
  OUTPUT,
  /** Changing a database, or vouching for the archive: exact locators only. */
  EXACT,
  /** As {@link #EXACT}, but blocks behind damaged framing are found again. A pipe is spooled. */
  SALVAGE
}
