/** The options, results, listeners and exceptions of {@link dev.pgleap.Archive}'s methods. */
package dev.pgleap.api;
