/**
 * How the caller follows a long operation and stops it, alike for restores, verifying, extracting,
 * repacking and indexing. Start at {@link dev.pgleap.progress.Observers}.
 */
package dev.pgleap.progress;
