package dev.pgleap.db.settings;

/** A password, and where it came from. */
public record Password(String text, String origin) {
  /** The next step once the server has refused it. */
  public String hint() {
    boolean padded = !text.equals(text.strip());
    return "the password came from " + origin + (padded ? ", and starts or ends with a space" : "");
  }

  @Override
  public String toString() {
    return "password from " + origin;
  }
}
