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

  /**
   * Handles a message that tells of an error, an adaptation or a skipped object. It comes here in
   * place of {@link #report}, to which the default passes it on.
   *
   * @param finding the facts, with a stable code
   * @param message the same for people
   */
  default void found(Finding finding, Message message) {
    report(message);
  }
}
