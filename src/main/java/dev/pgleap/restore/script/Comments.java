package dev.pgleap.restore.script;

import dev.pgleap.io.LocalClock;
import dev.pgleap.toc.WallClock;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TimeZone;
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
    // Servers mostly run in UTC, where loading native code would be a third of the run time. A
    // ZoneId with a name would search every jar for providers of rules.
    if (Set.of("UTC", "Etc/UTC").contains(TimeZone.getDefault().getID())) {
      return CLOCK.format(clock.in(ZoneOffset.UTC)) + "UTC";
    }
    return LocalClock.format(clock.time(), clock.daylightSaving())
        .orElseGet(
            () -> {
              ZonedDateTime local = clock.in(ZoneId.systemDefault());
              return CLOCK.format(local) + local.getOffset();
            });
  }
}
