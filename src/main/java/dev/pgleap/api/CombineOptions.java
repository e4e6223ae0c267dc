package dev.pgleap.api;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How to combine physical backups into a data directory. Immutable. */
public final class CombineOptions {
  /** How bytes get from a local plain backup to the output. Those of any other are copied. */
  public enum CopyMethod {
    /** {@link #COPY_FILE_RANGE} within one XFS or btrfs file system, and else {@link #COPY}. */
    AUTO,
    /** Reads and writes, so that the output shares nothing with the backups. */
    COPY,
    /** Lets the kernel copy each run of blocks, which shares them where it can. */
    COPY_FILE_RANGE,
    /** Reflinks unchanged files, or fails; others are treated as by {@link #COPY_FILE_RANGE}. */
    CLONE,
    /** Hard-links unchanged files, or fails. A server started on the output damages the backups. */
    LINK
  }

  /** How the output is made durable. */
  public enum SyncMethod {
    /** Each file and folder is synced. */
    FSYNC,
    /** Each file system is synced as a whole, on Linux; elsewhere as {@link #FSYNC}. */
    SYNCFS,
    /** Not at all: a crash of the system may damage the output. */
    NONE
  }

  private final Map<Path, Path> tablespaces;
  private final @Nullable BackupChecks checks;
  private final CopyMethod copyMethod;
  private final SyncMethod syncMethod;
  private final ManifestChecksum manifestChecksum;
  private final boolean manifest;
  private final boolean dryRun;

  private CombineOptions(Builder builder) {
    tablespaces = Map.copyOf(builder.tablespaces);
    checks = builder.checks;
    copyMethod = builder.copyMethod;
    syncMethod = builder.syncMethod;
    manifestChecksum = builder.manifestChecksum;
    manifest = builder.manifest;
    dryRun = builder.dryRun;
  }

  /** {@return options that check everything, sync, and write a manifest} */
  public static CombineOptions defaults() {
    return builder().build();
  }

  /** {@return a builder that starts from the defaults} */
  public static Builder builder() {
    return new Builder();
  }

  /** {@return the new folder of each tablespace, by its old one} */
  public Map<Path, Path> tablespaces() {
    return tablespaces;
  }

  /** {@return what is checked; empty if the backups are taken on trust} */
  public Optional<BackupChecks> checks() {
    return Optional.ofNullable(checks);
  }

  /** {@return how bytes are copied} */
  public CopyMethod copyMethod() {
    return copyMethod;
  }

  /** {@return how the output is made durable} */
  public SyncMethod syncMethod() {
    return syncMethod;
  }

  /** {@return the algorithm of the new manifest} */
  public ManifestChecksum manifestChecksum() {
    return manifestChecksum;
  }

  /** {@return whether a manifest is written} */
  public boolean manifest() {
    return manifest;
  }

  /** {@return whether everything is read and checked, but nothing written} */
  public boolean dryRun() {
    return dryRun;
  }

  /** Collects options. */
  public static final class Builder {
    private final Map<Path, Path> tablespaces = new HashMap<>();
    private @Nullable BackupChecks checks = BackupChecks.all();
    private CopyMethod copyMethod = CopyMethod.AUTO;
    private SyncMethod syncMethod = SyncMethod.FSYNC;
    private ManifestChecksum manifestChecksum = ManifestChecksum.CRC32C;
    private boolean manifest = true;
    private boolean dryRun;

    private Builder() {}

    /**
     * Relocates a tablespace. Each one that lies outside the data directory needs this.
     *
     * @param from its folder according to the newest backup
     * @param to a folder that is absent or empty
     * @return this builder
     * @throws IllegalArgumentException if a path is not absolute
     */
    public Builder mapTablespace(Path from, Path to) {
      if (!from.isAbsolute() || !to.isAbsolute()) {
        throw new IllegalArgumentException(
            "%s directory is not an absolute path in tablespace mapping: %s"
                .formatted(from.isAbsolute() ? "new" : "old", from.isAbsolute() ? to : from));
      }
      tablespaces.put(from.normalize(), to.normalize());
      return this;
    }

    /**
     * Narrows the checks.
     *
     * @param checks all unless set
     * @return this builder
     */
    public Builder checks(BackupChecks checks) {
      this.checks = checks;
      return this;
    }

    /**
     * Checks only what combining cannot do without: the chain, control files and headers.
     *
     * @return this builder
     */
    public Builder noVerify() {
      checks = null;
      return this;
    }

    /**
     * Sets how bytes are copied.
     *
     * @param copyMethod {@link CopyMethod#AUTO} unless set
     * @return this builder
     */
    public Builder copyMethod(CopyMethod copyMethod) {
      this.copyMethod = copyMethod;
      return this;
    }

    /**
     * Sets how the output is made durable.
     *
     * @param syncMethod {@link SyncMethod#FSYNC} unless set
     * @return this builder
     */
    public Builder syncMethod(SyncMethod syncMethod) {
      this.syncMethod = syncMethod;
      return this;
    }

    /**
     * Sets the algorithm of the new manifest.
     *
     * @param manifestChecksum CRC-32C unless set
     * @return this builder
     */
    public Builder manifestChecksum(ManifestChecksum manifestChecksum) {
      this.manifestChecksum = manifestChecksum;
      return this;
    }

    /**
     * Says whether to write a manifest.
     *
     * @param manifest true unless set
     * @return this builder
     */
    public Builder manifest(boolean manifest) {
      this.manifest = manifest;
      return this;
    }

    /**
     * Reads and checks as usual, but writes nothing.
     *
     * @param dryRun whether to do so
     * @return this builder
     */
    public Builder dryRun(boolean dryRun) {
      this.dryRun = dryRun;
      return this;
    }

    /** {@return the options} */
    public CombineOptions build() {
      return new CombineOptions(this);
    }
  }
}
