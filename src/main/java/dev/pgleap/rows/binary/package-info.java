/**
 * Turns rows of COPY text into COPY's binary format, which spares the server its parsing. A row is
 * converted only if it is certain to store what its text would. Start at {@link
 * dev.pgleap.rows.binary.RowEncoder}.
 */
package dev.pgleap.rows.binary;
