/**
 * Turns the comments, statements and data of a plain dump into the entries that an archive of the
 * same database would have. It does no I/O. See formats/plain.md.
 */
package dev.pgleap.format.plain.entries;
