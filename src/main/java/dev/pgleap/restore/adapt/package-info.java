/** The retries of {@code --adapt}: what only the server's refusal shows to be needed. */
package dev.pgleap.restore.adapt;
