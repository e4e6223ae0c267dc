package dev.pgleap.api;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** How to extract a table's rows. Immutable. */
public final class ExtractOptions {
  private final @Nullable ExtractFormat format;
  private final @Nullable Compression compression;
  private final List<String> textColumns;
  private final boolean spreadsheet;
  private final boolean salvage;

  private ExtractOptions(Builder builder) {
    format = builder.format;
    compression = builder.compression;
    textColumns = List.copyOf(builder.textColumns);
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
    return format == null ? ExtractFormat.CSV : format;
  }

  /** {@return the compression around the output} */
  public Compression compression() {
    return compression == null ? Compression.NONE : compression;
  }

  /** {@return the columns that are written as text whatever their types} */
  public List<String> textColumns() {
    return textColumns;
  }

  /**
   * Lets a file's name choose what is not set: {@code .parquet} and {@code .jsonl} the format, and
   * a last {@code .gz} or {@code .zst} the compression. Extracting to a file does this itself.
   *
   * @param file the output
   * @return the options for that file
   * @throws IllegalArgumentException as {@link Builder#build} does
   */
  public ExtractOptions forFile(Path file) {
    String name = String.valueOf(file.getFileName()).toLowerCase(Locale.ROOT);
    String inner = name.replaceFirst("\\.(gz|zst)$", "");
    Builder chosen = builder().spreadsheet(spreadsheet).salvage(salvage);
    chosen.textColumns.addAll(textColumns);
    chosen.format = format;
    chosen.compression = compression;
    if (format == null && (inner.endsWith(".parquet") || inner.endsWith(".jsonl"))) {
      chosen.format(inner.endsWith(".jsonl") ? ExtractFormat.JSONL : ExtractFormat.PARQUET);
    }
    if (compression == null && !inner.equals(name)) {
      chosen.compression(name.endsWith(".gz") ? Compression.GZIP : Compression.ZSTD);
    }
    return chosen.build();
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
    private final List<String> textColumns = new ArrayList<>();
    private @Nullable ExtractFormat format;
    private @Nullable Compression compression;
    private boolean spreadsheet;
    private boolean salvage;

    private Builder() {}

    /**
     * Sets the output's form.
     *
     * @param format unless set, what a file's name says, or else CSV
     * @return this builder
     */
    public Builder format(ExtractFormat format) {
      this.format = format;
      return this;
    }

    /**
     * Compresses the whole output. Parquet needs none, since its pages are always compressed.
     *
     * @param compression any but LZ4; unless set, what a file's name says, or else none
     * @return this builder
     */
    public Builder compression(Compression compression) {
      if (compression == Compression.LZ4) {
        throw new IllegalArgumentException("output can be compressed with gzip or zstd");
      }
      this.compression = compression;
      return this;
    }

    /**
     * Writes a column in PostgreSQL's text form, which holds any value. May be repeated.
     *
     * @param name the column's name, without quotes
     * @return this builder
     */
    public Builder textColumn(String name) {
      textColumns.add(name);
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
      if (spreadsheet && format != null && format != ExtractFormat.CSV) {
        throw new IllegalArgumentException("the spreadsheet option needs the CSV format");
      }
      return new ExtractOptions(this);
    }
  }
}
