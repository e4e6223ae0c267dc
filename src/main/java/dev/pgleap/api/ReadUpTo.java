package dev.pgleap.api;

/** The built-in skip strategies, which differ only in the longest gap that they read through. */
record ReadUpTo(String name, long distance) implements SkipStrategy {
  @Override
  public Move choose(long gapBytes) {
    return gapBytes <= distance ? Move.READ : Move.SEEK;
  }
}
