package dev.pgleap.api;

/** What was opened as an archive is a physical backup, which {@code BackupChain} reads. */
public final class PhysicalBackupException extends PgleapException {
  private static final long serialVersionUID = 1;

  /**
   * Creates the refusal.
   *
   * @param problem what was found, and where
   * @param hint the next step
   */
  public PhysicalBackupException(String problem, String hint) {
    super(problem, hint);
  }
}
