/**
 * The format of {@code pg_dump -Ft}: the files of a directory archive as members of a tar, read by
 * position or from a pipe.
 */
package dev.pgleap.format.tar;
