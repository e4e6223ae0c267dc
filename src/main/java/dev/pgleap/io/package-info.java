/**
 * Gets bytes from files, pipes and remote objects, and knows nothing of archives. An {@link
 * dev.pgleap.io.IoContext} opens a {@link dev.pgleap.io.ByteSource} as an {@link
 * dev.pgleap.io.Input}, which adds read-ahead, direct I/O and counting, and is read through
 * cursors. All calls into the C library are here.
 */
package dev.pgleap.io;
