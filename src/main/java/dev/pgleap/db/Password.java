package dev.pgleap.db;

/** A password, and where it came from. */
record Password(String text, String origin) {
  /** The next step once the server has refused it. */
  String hint() {
    boolean padded = !text.equals(text.strip());
    return "the password came from " + origin + (padded ? ", and starts or ends with a space" : "");
  }

  @Override
  public String toString() {
    return "password from " + origin;
  }
}
