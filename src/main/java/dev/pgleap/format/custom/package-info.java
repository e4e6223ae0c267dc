/** The format of {@code pg_dump -Fc}: one file with a block for each entry that has data. */
package dev.pgleap.format.custom;
