/** Cuts a plain dump into statements, comments, psql commands and rows, as psql does. */
package dev.pgleap.format.plain.script;
