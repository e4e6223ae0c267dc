/**
 * Puts an archive's rows into live tables, by key. Start at {@link dev.pgleap.restore.merge.Merge}.
 * All SQL and names are raw text.
 */
package dev.pgleap.restore.merge;
