package dev.pgleap.api;

/** Receives warnings and steps, since the library prints nothing. Called from any thread. */
@FunctionalInterface
public interface MessageListener {
  /** Drops every message. */
  MessageListener NONE = message -> {};

  /**
   * Handles one message.
   *
   * @param message what happened
   */
  void report(Message message);
}
