/**
 * SQL as text: encodings, quoting and tokens. Names and statements are raw strings, of one char per
 * byte, until a person reads them. Start at {@link dev.pgleap.sql.Encoding}.
 */
package dev.pgleap.sql;
