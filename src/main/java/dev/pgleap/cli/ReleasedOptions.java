package dev.pgleap.cli;

import java.util.List;
import java.util.Set;

/** The long options whose prefixes people may rely on. A new option needs no entry here. */
final class ReleasedOptions {
  private static final String PG_RESTORE =
      """
      --table --schema --exclude-schema --index --function --trigger --section --use-list
      --filter --jobs --transaction-size --superuser --role --restrict-key --host --port
      --username --no-password --password --dbname --file --list --format --no-reconnect
      --data-only --schema-only --statistics-only --statistics --no-data --no-schema
      --no-statistics --clean --if-exists --create --exit-on-error --no-owner
      --no-privileges --no-acl --single-transaction --disable-triggers --enable-row-security
      --no-comments --no-data-for-failed-tables --no-policies --no-publications
      --no-security-labels --no-subscriptions --no-table-access-method --no-tablespaces
      --strict-names --use-set-session-authorization --verbose
      """;

  private static final String PG_COMBINEBACKUP =
      """
      --debug --link --dry-run --no-sync --output --tablespace-mapping --clone --copy
      --copy-file-range --manifest-checksums --no-manifest --sync-method --version --help
      """;

  private static final String READING =
      """
      --skip --skip-distance --locate --prefetch --direct-io --io-concurrency
      --io-combine-limit --offset-index --io-stats --help
      """;

  private static final String RESTORE =
      """
      --exclude-table-data --rename-table --dry-run --progress --with-dependents
      --create-roles --resume --salvage --no-verify --version
      """;

  private static final String BENCH =
      """
      --locate --skip --skip-distance --prefetch --direct-io --io-concurrency
      --io-combine-limit --jobs --cache --host --port --username --no-password --password
      --table --dbname --offset-index --runs --csv --chart --help
      """;

  private ReleasedOptions() {}

  /** A command's options by their claim to a prefix: pg_restore's, then those of 0.1.0. */
  static List<Set<String>> ranks(String command) {
    return switch (command) {
      case "pgleap" -> List.of(names(PG_RESTORE), names(READING + RESTORE));
      case "inspect", "verify" -> List.of(names(READING + "--json"));
      case "repack", "index" -> List.of(names(READING + "--output"));
      case "extract" ->
          List.of(names(READING + "--table --format --spreadsheet --salvage --output"));
      case "combine" -> List.of(names(PG_COMBINEBACKUP));
      case "probe" -> List.of(names("--json --help"));
      case "bench" -> List.of(names(BENCH));
      default -> List.of();
    };
  }

  private static Set<String> names(String list) {
    return Set.of(list.split("\\s"));
  }
}
