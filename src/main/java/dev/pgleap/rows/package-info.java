/**
 * A table's stored text as rows: where each ends, whether it is sound, its fields, and the whole
 * rows before damage. Rows stay bytes, and no object is made per row or field. Start at {@link
 * dev.pgleap.rows.WholeRows} and {@link dev.pgleap.rows.RowCursor}.
 */
package dev.pgleap.rows;
