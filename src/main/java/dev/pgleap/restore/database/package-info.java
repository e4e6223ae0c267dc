/**
 * Carries out a plan on one or more connections. Start at {@link
 * dev.pgleap.restore.database.DatabaseRestore}.
 */
package dev.pgleap.restore.database;
