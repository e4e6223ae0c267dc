package dev.pgleap.restore.script;

import dev.pgleap.io.LocalClock;
import dev.pgleap.toc.WallClock;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The pieces that the comments of scripts and listings are made of. */
final class Comments {
  private static final DateTimeFormatter CLOCK =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss ", Locale.ROOT);

  private Comments() {}

  /** Keeps an archive's text on its comment line. */
  static String oneLine(@Nullable String text, String ifNull) {
    return text == null ? ifNull : text.replace('\n', ' ').replace('\r', ' ');
  }

  /** Each ID behind a space. */
  static String ids(List<Integer> dumpIds) {
    return dumpIds.stream().map(id -> " " + id).collect(Collectors.joining());
  }

  static String time(@Nullable WallClock clock) {
    if (clock == null) {
      return "[unknown]";
    }
    ZoneId zone = ZoneId.systemDefault();
    // Servers mostly run in UTC, where loading native code would be a third of the run time.
    if (Set.of("UTC", "Etc/UTC").contains(zone.getId())) {
      return CLOCK.format(clock.in(zone)) + "UTC";
    }
    return LocalClock.format(clock.time(), clock.daylightSaving())
        .orElseGet(() -> CLOCK.format(clock.in(zone)) + clock.in(zone).getOffset());
  }
}
