/**
 * The format of {@code pg_dump -Fd}: a file for each table and large object, in a {@link
 * dev.pgleap.store.Store}.
 */
package dev.pgleap.format.directory;
