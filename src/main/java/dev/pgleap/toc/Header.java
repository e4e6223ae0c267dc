package dev.pgleap.toc;

import dev.pgleap.api.Compression;
import org.jspecify.annotations.Nullable;

/**
 * The fields before the table of contents. Strings are raw; old versions lack the nullable ones.
 */
public record Header(
    Version version,
    int intSize,
    int offsetSize,
    boolean custom,
    Compression compression,
    @Nullable WallClock created,
    @Nullable String database,
    @Nullable String serverVersion,
    @Nullable String dumpVersion) {}
