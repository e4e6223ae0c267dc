/**
 * Finds the data blocks of a custom archive, and strips their framing. {@link
 * dev.pgleap.format.custom.locate.DataArea} is the way in. Where offsets are missing, {@code
 * BlockFinder} chooses among the locators that docs/tuning.md describes.
 */
package dev.pgleap.format.custom.locate;
