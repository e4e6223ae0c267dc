/**
 * Physical backups, as pg_basebackup makes them: see formats/basebackup.md. A {@link
 * dev.pgleap.basebackup.Backup} hands out its files once, and its {@link
 * dev.pgleap.basebackup.Audit} checks them as they pass, so combining and verifying share all their
 * checks. Paths within a backup are raw strings, one char per byte.
 */
package dev.pgleap.basebackup;
