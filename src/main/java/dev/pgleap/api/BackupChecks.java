package dev.pgleap.api;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What to check of physical backups, when verifying or combining them. Immutable. */
public final class BackupChecks {
  private final List<String> ignored;
  private final @Nullable Path manifest;
  private final @Nullable Path walDirectory;
  private final boolean wal;
  private final boolean checksums;
  private final boolean exitOnError;

  private BackupChecks(Builder builder) {
    ignored = List.copyOf(builder.ignored);
    manifest = builder.manifest;
    walDirectory = builder.walDirectory;
    wal = builder.wal;
    checksums = builder.checksums;
    exitOnError = builder.exitOnError;
  }

  /** {@return every check} */
  public static BackupChecks all() {
    return builder().build();
  }

  /** {@return a builder that starts from every check} */
  public static Builder builder() {
    return new Builder();
  }

  /** {@return the paths that are not checked} */
  public List<String> ignored() {
    return ignored;
  }

  /** {@return the newest backup's manifest, if it lies elsewhere} */
  public Optional<Path> manifest() {
    return Optional.ofNullable(manifest);
  }

  /** {@return the folder with the WAL, if it lies elsewhere} */
  public Optional<Path> walDirectory() {
    return Optional.ofNullable(walDirectory);
  }

  /** {@return whether the WAL is checked} */
  public boolean wal() {
    return wal;
  }

  /** {@return whether the checksums of files and pages are checked} */
  public boolean checksums() {
    return checksums;
  }

  /** {@return whether verifying stops at the first damage, as combining always does} */
  public boolean exitOnError() {
    return exitOnError;
  }

  /** Collects options. */
  public static final class Builder {
    private final List<String> ignored = new ArrayList<>();
    private @Nullable Path manifest;
    private @Nullable Path walDirectory;
    private boolean wal = true;
    private boolean checksums = true;
    private boolean exitOnError;

    private Builder() {}

    /**
     * Leaves a path, and all below it, unchecked. It is still combined.
     *
     * @param path relative to the data directory, or to the folder of tars
     * @return this builder
     */
    public Builder ignore(String path) {
      ignored.add(path);
      return this;
    }

    /**
     * Takes the newest backup's manifest from another place.
     *
     * @param manifest the file
     * @return this builder
     */
    public Builder manifest(Path manifest) {
      this.manifest = manifest;
      return this;
    }

    /**
     * Checks the WAL in a folder, such as an archive, instead of the backups' own.
     *
     * @param walDirectory a folder of uncompressed segments
     * @return this builder
     */
    public Builder walDirectory(Path walDirectory) {
      this.walDirectory = walDirectory;
      return this;
    }

    /**
     * Says whether to check the WAL.
     *
     * @param wal true unless set
     * @return this builder
     */
    public Builder wal(boolean wal) {
      this.wal = wal;
      return this;
    }

    /**
     * Says whether to check the checksums of files and pages.
     *
     * @param checksums true unless set
     * @return this builder
     */
    public Builder checksums(boolean checksums) {
      this.checksums = checksums;
      return this;
    }

    /**
     * Says whether verifying stops at the first damage.
     *
     * @param exitOnError false unless set
     * @return this builder
     */
    public Builder exitOnError(boolean exitOnError) {
      this.exitOnError = exitOnError;
      return this;
    }

    /** {@return the options} */
    public BackupChecks build() {
      return new BackupChecks(this);
    }
  }
}
