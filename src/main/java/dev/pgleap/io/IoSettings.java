package dev.pgleap.io;

import java.nio.file.Path;
import java.util.Optional;

/**
 * How to read. What is empty is taken from a saved probe, measured, or left at its default.
 *
 * @param concurrency the most reads in flight
 * @param combineLimit the size of a sequential read
 * @param probeCache the folder of saved probes
 */
public record IoSettings(
    Optional<Boolean> prefetch,
    Optional<Boolean> directIo,
    Optional<Integer> concurrency,
    Optional<Integer> combineLimit,
    Optional<Path> probeCache) {}
