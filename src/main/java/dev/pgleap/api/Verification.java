package dev.pgleap.api;

import java.util.List;

/** What reading a whole archive found. Only pgleap implements this interface. */
public interface Verification {
  /** {@return whether no damage was found} */
  default boolean intact() {
    return damage().isEmpty();
  }

  /** {@return the damage, in the order of the table of contents} */
  List<Damage> damage();

  /**
   * {@return whether checksums cover all the data} Only gzip has them: otherwise an intact archive
   * has a sound structure, but a changed value would go unnoticed.
   */
  boolean checksummed();

  /** {@return findings that are not damage, such as a second dump in the same file} */
  List<String> warnings();

  /** {@return how many tables have sound data} */
  int tables();

  /** {@return the rows of those tables; an INSERT statement counts as one} */
  long rows();

  /** {@return how many large objects are in sound entries} */
  long largeObjects();

  /** {@return the size of the sound data, decompressed} */
  long bytes();
}
