package dev.pgleap.format.custom.locate;

import dev.pgleap.api.Locator;
import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.format.ReadPurpose;
import dev.pgleap.io.Input;
import java.util.Locale;

/** Tells the user, and the counters, how blocks are being found. Thread-safe. */
final class LocatorMessages {
  private static final long SLOW_WALK_NANOS = 2_000_000_000L;

  private final Input input;
  private final MessageListener messages;
  private String locator = "";
  private long walkNanos;
  private boolean advised;

  LocatorMessages(Input input, MessageListener messages) {
    this.input = input;
    this.messages = messages;
  }

  void using(Locator named) {
    using(nameOf(named));
  }

  synchronized void using(String name) {
    if (!name.equals(locator)) {
      locator = name;
      input.context().counters().usedLocator(name);
      messages.report(Message.verbose("locating data by: " + name));
    }
  }

  /** Names the walk, unless something else has been named. */
  synchronized void usingWalkByDefault() {
    if (locator.isEmpty()) {
      using(Locator.WALK);
    }
  }

  void doesNotApply(Locator named, String reason) {
    String text = "the " + nameOf(named) + " locator does not apply, because " + reason;
    messages.report(Message.warning(text + "; using walk", null));
    using(Locator.WALK);
  }

  void indexIgnored(String index, String reason) {
    messages.report(
        Message.warning(
            "ignoring the index \"" + index + "\": " + reason,
            "make it again with \"pgleap index\", or remove it"));
  }

  synchronized void misled(String block) {
    messages.report(
        Message.warning(
            "%s: %s is not where the %s puts it; using walk"
                .formatted(input.name(), block, locator),
            locator.equals("index") ? "make the index again with \"pgleap index\"" : null));
    using(Locator.WALK);
  }

  /** Adds the time of a walk over unwanted blocks, and names a faster way once it is seconds. */
  synchronized void walkedPast(Framing framing, ReadPurpose purpose, long reached, long nanos) {
    walkNanos += nanos;
    if (advised || walkNanos < SLOW_WALK_NANOS) {
      return;
    }
    advised = true;
    String faster = "";
    if (purpose != ReadPurpose.OUTPUT
        && TailSearch.obstacle(framing).isEmpty()
        && input.size() - reached < reached / 4) {
      faster = "--locate=tail would skip most of that, if the file holds just one dump; ";
    }
    messages.report(
        new Message(
            Message.Level.NOTE,
            "finding the data took %d s, because the archive records no offsets"
                .formatted(Math.round(walkNanos / 1e9)),
            faster + "after \"pgleap index\", any table is reached at once"));
  }

  private static String nameOf(Locator locator) {
    return locator.name().toLowerCase(Locale.ROOT);
  }
}
