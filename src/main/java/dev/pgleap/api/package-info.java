/** The options, results and exceptions of {@link dev.pgleap.Archive}. */
package dev.pgleap.api;
