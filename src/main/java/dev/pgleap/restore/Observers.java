package dev.pgleap.restore;

import dev.pgleap.api.Cancellation;
import dev.pgleap.api.MessageListener;
import dev.pgleap.api.ProgressListener;
import org.jspecify.annotations.Nullable;

/** How the caller follows a restore, and stops it. */
public record Observers(
    MessageListener messages,
    @Nullable ProgressListener progress,
    @Nullable Cancellation cancellation) {}
