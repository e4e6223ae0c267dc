/**
 * What scripts and databases share: {@link dev.pgleap.restore.EntryWriter} spells steps out as
 * pg_restore's statements, and {@link dev.pgleap.restore.ArchiveData} supplies their data.
 */
package dev.pgleap.restore;
