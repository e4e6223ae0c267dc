package dev.pgleap.toc;

/** An archive's format version. Only the minor number has ever changed the layout. */
public record Version(int major, int minor, int revision) {
  public static final int NEWEST_MINOR = 16;

  /** Whether the archive has what version 1.{@code wantedMinor} added. */
  public boolean since(int wantedMinor) {
    return minor >= wantedMinor;
  }
}
