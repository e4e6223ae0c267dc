package dev.pgleap.store;

import org.jspecify.annotations.Nullable;

/**
 * A folder, or one file in it.
 *
 * @param file null if the folder itself is meant
 */
public record Location(Store folder, @Nullable String file) {}
