package dev.pgleap.progress;

import dev.pgleap.api.Cancellation;
import dev.pgleap.api.MessageListener;
import dev.pgleap.api.ProgressListener;
import dev.pgleap.api.ReadOptions;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** How the caller follows an operation, and stops it. */
public record Observers(
    MessageListener messages, @Nullable ProgressListener progress, BooleanSupplier cancelled) {
  public static final Observers NONE = new Observers(MessageListener.NONE, null, () -> false);

  public static Observers of(ReadOptions options) {
    return new Observers(options.messages(), null, NONE.cancelled)
        .with(options.progress(), options.cancellation());
  }

  /** One operation's own listener takes the place of this one; either cancellation stops it. */
  public Observers with(Optional<ProgressListener> listener, Optional<Cancellation> handle) {
    return new Observers(
        messages,
        listener.orElse(progress),
        () -> cancelled.getAsBoolean() || (handle.isPresent() && handle.get().isCancelled()));
  }
}
