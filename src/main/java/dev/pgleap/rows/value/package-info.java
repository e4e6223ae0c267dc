/**
 * Parsers from the text that pg_dump writes for a value to its parts. They take only pg_dump's own
 * spellings, never guess at another, and allocate nothing per value. Start at {@link
 * dev.pgleap.rows.value.ValueText}.
 */
package dev.pgleap.rows.value;
