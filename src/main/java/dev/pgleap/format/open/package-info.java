/**
 * Tells the formats apart by their contents. A new format gets a package beside this one and a
 * branch in {@link dev.pgleap.format.open.Opener}.
 */
package dev.pgleap.format.open;
