/** Writes a plan as a psql script, or entries as a listing, byte for byte as pg_restore does. */
package dev.pgleap.restore.script;
