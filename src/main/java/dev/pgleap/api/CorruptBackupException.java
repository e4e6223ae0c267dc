package dev.pgleap.api;

import org.jspecify.annotations.Nullable;

/** A physical backup is damaged, incomplete, or does not belong in its chain. */
public final class CorruptBackupException extends PgleapException {
  private static final long serialVersionUID = 1;

  /** The place and the problem. */
  private final transient BackupDamage damage;

  /**
   * Reports damage.
   *
   * @param damage the place and the problem
   * @param hint the next step, or null
   */
  public CorruptBackupException(BackupDamage damage, @Nullable String hint) {
    super(damage.toString(), hint);
    this.damage = damage;
  }

  /** {@return the place and the problem; they do not survive serialization} */
  public BackupDamage damage() {
    return damage;
  }
}
