package dev.pgleap.api;

import java.util.Optional;
import java.util.OptionalLong;

/**
 * One thing that is wrong with a physical backup.
 *
 * @param backup the backup's location
 * @param file the path within the data directory, or the name of a tar; empty if the whole backup
 *     is meant
 * @param block the page's number within its segment file, from 0; empty if no page can be named
 * @param problem what is wrong there
 */
public record BackupDamage(
    String backup, Optional<String> file, OptionalLong block, String problem) {
  /** {@return the place and the problem, in one line} */
  @Override
  public String toString() {
    return "backup \"%s\"%s%s: %s"
        .formatted(
            backup,
            file.map(name -> ", file \"" + name + '"').orElse(""),
            block.isPresent() ? ", block " + block.getAsLong() : "",
            problem);
  }
}
