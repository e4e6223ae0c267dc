/**
 * Experiments: {@code probe} measures a device and saves the best settings for it, and {@code
 * bench} times settings against each other on one archive.
 */
package dev.pgleap.tune;
