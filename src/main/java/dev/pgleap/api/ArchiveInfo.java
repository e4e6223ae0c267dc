package dev.pgleap.api;

import java.time.LocalDateTime;
import java.util.List;
import java.util.Optional;

/** What an archive says about itself. Only pgleap implements this interface. */
public interface ArchiveInfo {
  /** {@return the container} */
  ArchiveFormat format();

  /** {@return the version of the format, such as {@code 1.16}; empty for plain SQL} */
  String formatVersion();

  /** {@return the codec of the data} */
  Compression compression();

  /** {@return PostgreSQL's name for the encoding of the names, SQL and rows} */
  String encoding();

  /** {@return the dumped database; only archives from before PostgreSQL 7.1 lack it} */
  Optional<String> database();

  /** {@return the version of the dumped server; archives from before PostgreSQL 8.0 lack it} */
  Optional<String> serverVersion();

  /** {@return the version of pg_dump; archives from before PostgreSQL 8.0 lack it} */
  Optional<String> dumpVersion();

  /** {@return when the dump began, by the dumping machine's clock, whose zone is not recorded} */
  Optional<LocalDateTime> created();

  /**
   * {@return whether the table of contents says where all data lies} It does not in a custom
   * archive that pg_dump wrote to a pipe or, since version 16, to its standard output.
   */
  boolean hasOffsets();

  /** {@return the roles that own objects or are named in grants and policies, sorted} */
  List<String> roles();

  /** {@return the extensions that a restore creates, sorted} */
  List<String> extensions();

  /** {@return the databases in the output of pg_dumpall; none for any other dump} */
  default List<String> databases() {
    return List.of();
  }
}
