package dev.pgleap.api;

import java.util.Optional;

/**
 * One damaged place in an archive; its {@code toString} gives file, offset and problem. Only pgleap
 * implements this interface.
 */
public interface Damage {
  /** {@return the entry whose data is affected; empty for damage outside any entry's data} */
  Optional<Entry> entry();

  /** {@return the damaged archive or member file} */
  String file();

  /** {@return where in the file the damage showed, which can be some way past its cause} */
  long offset();

  /** {@return what is wrong, naming the entry} */
  String problem();

  /** {@return how many whole rows, INSERT statements or large objects come before the damage} */
  long rowsBefore();
}
