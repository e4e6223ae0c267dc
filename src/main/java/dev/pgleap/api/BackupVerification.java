package dev.pgleap.api;

import java.util.List;

/** What checking physical backups found. Only pgleap implements this interface. */
public interface BackupVerification {
  /** {@return whether no damage was found} */
  default boolean intact() {
    return damage().isEmpty();
  }

  /** {@return the damage; of very much, the first 10,000 findings} */
  List<BackupDamage> damage();

  /** {@return what could not be checked, and other findings that are not damage} */
  List<String> warnings();

  /** {@return how many files the backups hold} */
  long files();

  /** {@return the size of those files, decompressed} */
  long bytes();

  /** {@return how many data pages were checked against their own checksums} */
  long pages();

  /** {@return how many WAL records were checked} */
  long walRecords();
}
