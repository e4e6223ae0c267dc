package dev.pgleap.api;

/** How to extract a table's rows. Immutable. */
public final class ExtractOptions {
  private final ExtractFormat format;
  private final boolean spreadsheet;
  private final boolean salvage;

  private ExtractOptions(Builder builder) {
    format = builder.format;
    spreadsheet = builder.spreadsheet;
    salvage = builder.salvage;
  }

  /** {@return options for plain CSV that stops at damage} */
  public static ExtractOptions defaults() {
    return builder().build();
  }

  /** {@return a builder that starts from the defaults} */
  public static Builder builder() {
    return new Builder();
  }

  /** {@return the output's form} */
  public ExtractFormat format() {
    return format;
  }

  /** {@return whether cells that start like a formula are marked as text} */
  public boolean spreadsheet() {
    return spreadsheet;
  }

  /** {@return whether to carry on past damage} */
  public boolean salvage() {
    return salvage;
  }

  /** Collects options. */
  public static final class Builder {
    private ExtractFormat format = ExtractFormat.CSV;
    private boolean spreadsheet;
    private boolean salvage;

    private Builder() {}

    /**
     * Sets the output's form.
     *
     * @param format CSV unless set
     * @return this builder
     */
    public Builder format(ExtractFormat format) {
      this.format = format;
      return this;
    }

    /**
     * Puts an apostrophe before each CSV cell that a spreadsheet would take for a formula.
     *
     * @param spreadsheet whether to do so
     * @return this builder
     */
    public Builder spreadsheet(boolean spreadsheet) {
      this.spreadsheet = spreadsheet;
      return this;
    }

    /**
     * Keeps the whole rows before damage and goes on with the next partition, instead of failing.
     *
     * @param salvage whether to do so
     * @return this builder
     */
    public Builder salvage(boolean salvage) {
      this.salvage = salvage;
      return this;
    }

    /**
     * {@return the options}
     *
     * @throws IllegalArgumentException if {@link #spreadsheet} is set for a format other than CSV
     */
    public ExtractOptions build() {
      if (spreadsheet && format != ExtractFormat.CSV) {
        throw new IllegalArgumentException("the spreadsheet option needs the CSV format");
      }
      return new ExtractOptions(this);
    }
  }
}
