package dev.pgleap.api;

/**
 * Follows an operation. Called from a thread of pgleap's, one call at a time, and once at the end.
 */
@FunctionalInterface
public interface ProgressListener {
  /**
   * Takes the latest state.
   *
   * @param progress how far the operation has come
   */
  void update(Progress progress);
}
