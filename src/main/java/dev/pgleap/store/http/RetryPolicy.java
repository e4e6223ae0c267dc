package dev.pgleap.store.http;

import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Time limits and retries for requests.
 *
 * @param stall the longest silence while waiting for a response or within its body
 * @param retries in a row; any byte that arrives starts the count again
 */
record RetryPolicy(
    Duration connect, Duration stall, int retries, Duration firstPause, Duration longestPause) {
  static final RetryPolicy DEFAULT =
      new RetryPolicy(
          Duration.ofSeconds(15),
          Duration.ofSeconds(30),
          8,
          Duration.ofMillis(250),
          Duration.ofSeconds(20));

  /** Doubles with each failure, with jitter so that parallel requests do not return together. */
  Duration pause(int failures, Duration askedByServer) {
    long doubled = firstPause.toMillis() << (failures - 1);
    long jittered = doubled + ThreadLocalRandom.current().nextLong(doubled / 2 + 1);
    return Duration.ofMillis(
        Math.min(Math.max(jittered, askedByServer.toMillis()), longestPause.toMillis()));
  }
}
