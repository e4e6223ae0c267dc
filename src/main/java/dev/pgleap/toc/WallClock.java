package dev.pgleap.toc;

import java.time.Duration;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.zone.ZoneRules;

/**
 * The dumping machine's clock, which has no zone.
 *
 * @param daylightSaving C's {@code tm_isdst}: positive, zero, or negative for unknown
 */
public record WallClock(LocalDateTime time, int daylightSaving) {
  /** Reads the clock in a zone as glibc's mktime does, believing the flag over the calendar. */
  public ZonedDateTime in(ZoneId zone) {
    ZoneRules rules = zone.getRules();
    ZonedDateTime local = time.atZone(zone);
    if (daylightSaving == 0) {
      local = local.withLaterOffsetAtOverlap();
    }
    Duration saving = rules.getDaylightSavings(local.toInstant());
    if (daylightSaving > 0 && saving.isZero()) {
      return local.minusHours(1);
    }
    return daylightSaving == 0 ? local.plus(saving) : local;
  }
}
