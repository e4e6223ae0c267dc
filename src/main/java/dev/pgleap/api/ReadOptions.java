package dev.pgleap.api;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How to open and read an archive. Immutable; the defaults suit most uses. */
public final class ReadOptions {
  private final @Nullable ArchiveFormat format;
  private final MessageListener messages;

  private ReadOptions(Builder builder) {
    format = builder.format;
    messages = builder.messages;
  }

  /** {@return options that leave every choice to pgleap} */
  public static ReadOptions defaults() {
    return builder().build();
  }

  /** {@return a builder that starts from the defaults} */
  public static Builder builder() {
    return new Builder();
  }

  /** {@return the format to insist on; empty to detect it} */
  public Optional<ArchiveFormat> format() {
    return Optional.ofNullable(format);
  }

  /** {@return the receiver of all messages about the archive and the work done with it} */
  public MessageListener messages() {
    return messages;
  }

  /** Collects options. */
  public static final class Builder {
    private @Nullable ArchiveFormat format;
    private MessageListener messages = MessageListener.NONE;

    private Builder() {}

    /**
     * Insists on a format, as {@code -F} does.
     *
     * @param format the container to expect
     * @return this builder
     */
    public Builder format(ArchiveFormat format) {
      this.format = format;
      return this;
    }

    /**
     * Sets the receiver of warnings and steps.
     *
     * @param messages the receiver
     * @return this builder
     */
    public Builder messages(MessageListener messages) {
      this.messages = messages;
      return this;
    }

    /** {@return the options} */
    public ReadOptions build() {
      return new ReadOptions(this);
    }
  }
}
